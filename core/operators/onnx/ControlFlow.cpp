#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/tensor/MetaBackend.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Sequences.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

using Tensors = std::vector<Tensor>;

bool holds(const Tensor& condition)
{
    if (condition.size() != 1)
        fail("a condition must be one value, not {}", shapeText(condition.shape()));
    return condition.toData().at(0) != 0;
}

const Graph& bodyOf(const Call& call)
{
    return *call.required<std::shared_ptr<const Graph>>("body");
}

Tensors inputsFrom(const Call& call, std::size_t first)
{
    return inputsBetween(call, first, call.inputs().size());
}

/// Each iteration's value of one of the body's outputs, along a new axis. Without any, the declared type must serve.
Tensor stackedIterations(const Call& call, Tensors values, std::size_t output, std::int64_t axis)
{
    for (auto& value : values)
        value = unsqueeze(value, {axis});
    if (!values.empty())
        return concat(values, axis);
    const auto& declared = bodyOf(call).value(bodyOf(call).outputs[output]);
    Shape shape{0};
    for (const auto& dimension : declared.shape.value_or(std::vector<Dimension>()))
        shape.push_back(std::max<std::int64_t>(dimension.size, 0));
    return moveAxis(Tensor::from(Data(declared.dtype.value_or(DType::Float32), shape), call.backend()), 0, axis);
}

/// Where only shapes are wanted and the condition is unknown, they are known if both branches give the same.
Results eitherBranch(const Call& call)
{
    try {
        auto results = call.runBody("then_branch", {});
        if (std::ranges::equal(results, call.runBody("else_branch", {}), {}, &Tensor::type, &Tensor::type)) {
            for (auto& result : results)
                result = placeholder(result.type(), call.backend()).holding(result.container());
            return results;
        }
    } catch (const Error&) {
        // A run may never take the branch that fails.
        throw ValuesUnknown();
    }
    throw ValuesUnknown();
}

Results conditional(const Call& call)
{
    const auto& condition = call.input(0);
    if (condition.backend().info().kind == DeviceKind::Meta && !condition.buffer()->hostCopy())
        return eitherBranch(call);
    return call.runBody(holds(condition) ? "then_branch" : "else_branch", {});
}

Results loop(const Call& call)
{
    if (!call.hasInput(0) && !call.hasInput(1))
        fail("it has neither a trip count nor a condition, so it would never end");
    auto& host = call.backend().host();
    const auto trips = call.hasInput(0) ? integerInput(call, 0) : INT64_MAX;
    auto condition = call.hasInput(1) ? call.input(1) : full({}, 1, DType::Bool, host);
    auto carried = inputsFrom(call, 2);
    const auto outputs = bodyOf(call).outputs.size();
    if (outputs < 1 + carried.size())
        fail("its body gives {} values, too few for a condition and {} that are carried", outputs, carried.size());

    std::vector<Tensors> collected(outputs - 1 - carried.size());
    for (std::int64_t trip = 0; trip < trips && holds(condition); ++trip) {
        Tensors inputs{full({}, static_cast<double>(trip), DType::Int64, host), condition};
        inputs.insert(inputs.end(), carried.begin(), carried.end());
        const auto results = call.runBody("body", inputs);
        condition = results[0].to(host);
        std::copy_n(results.begin() + 1, carried.size(), carried.begin());
        for (std::size_t i = 0; i < collected.size(); ++i)
            collected[i].push_back(results[1 + carried.size() + i]);
    }
    Results results = carried;
    for (auto& values : collected)
        results.push_back(stackedIterations(call, std::move(values), 1 + results.size(), 0));
    return results;
}

/// A list with one entry for each of so many tensors; zeros if it is not given.
Integers perTensor(const Call& call, std::string_view attribute, std::size_t count)
{
    auto list = call.attribute(attribute, Integers(count));
    if (list.size() != count)
        fail("{} has {} entries, not {}", attribute, list.size(), count);
    return list;
}

Results scanOnce(const Call& call, Tensors inputs)
{
    const auto count = static_cast<std::size_t>(call.required<std::int64_t>("num_scan_inputs"));
    const auto outputs = bodyOf(call).outputs.size();
    if (count < 1 || count > inputs.size() || outputs < inputs.size() - count)
        fail("{} scanned inputs do not fit its {} inputs and its body's {} outputs", count, inputs.size(), outputs);
    const auto states = inputs.size() - count;
    const auto axes = perTensor(call, "scan_input_axes", count);
    const auto backwards = perTensor(call, call.version() < 9 ? "directions" : "scan_input_directions", count);
    std::vector<Tensors> scanned;
    for (std::size_t i = 0; i < count; ++i) {
        const auto lines = moveAxis(inputs[states + i], axes[i], 0);
        scanned.push_back(unstacked(backwards[i] != 0 ? flip(lines, 0) : lines));
        if (lines.size(0) != std::ssize(scanned.front()))
            fail("its scanned inputs have {} and {} steps", scanned.front().size(), lines.size(0));
    }

    std::vector<Tensors> collected(outputs - states);
    for (std::size_t step = 0; step < scanned.front().size(); ++step) {
        for (std::size_t i = 0; i < count; ++i)
            inputs[states + i] = scanned[i][step];
        const auto results = call.runBody("body", inputs);
        std::copy_n(results.begin(), states, inputs.begin());
        for (std::size_t i = 0; i < collected.size(); ++i)
            collected[i].push_back(results[states + i]);
    }
    inputs.resize(states);
    const auto outputAxes = perTensor(call, "scan_output_axes", collected.size());
    const auto prepends = perTensor(call, "scan_output_directions", collected.size());
    for (std::size_t i = 0; i < collected.size(); ++i) {
        if (prepends[i] != 0)
            std::ranges::reverse(collected[i]);
        inputs.push_back(stackedIterations(call, std::move(collected[i]), states + i, outputAxes[i]));
    }
    return inputs;
}

/// Version 8 has a batch axis, and first an optional length for each of its items.
Results batchedScan(const Call& call)
{
    const auto inputs = inputsFrom(call, 1);
    const auto states = std::ssize(inputs)
        - std::clamp<std::int64_t>(call.required<std::int64_t>("num_scan_inputs"), 0, std::ssize(inputs));
    const auto steps = call.input(inputs.size()).size(1);
    expectFewTurns(call.backend(), call.input(1).size(0));
    const auto lengths = call.hasInput(0) ? call.integers(0) : Integers(call.input(1).size(0), steps);
    std::vector<Tensors> collected(bodyOf(call).outputs.size());
    for (std::int64_t item = 0; item < std::ssize(lengths); ++item) {
        Tensors own;
        for (const auto& input : inputs) {
            const auto part = squeeze(narrow(input, 0, item, 1), {0});
            own.push_back(std::ssize(own) < states ? part : narrow(part, 0, 0, lengths[item]));
        }
        const auto results = scanOnce(call, own);
        for (std::int64_t i = 0; i < std::ssize(results); ++i) {
            Shape after(results[i].rank());
            if (i >= states)
                after[0] = steps - lengths[item];
            collected[i].push_back(pad(results[i], Shape(after.size()), after));
        }
    }
    Results results;
    for (auto& values : collected)
        results.push_back(stackedIterations(call, std::move(values), results.size(), 0));
    return results;
}

Results sequenceMap(const Call& call)
{
    const auto length = lengthOf(call.input(0));
    std::vector<Tensors> given;
    for (const auto& input : allInputs(call)) {
        given.push_back(input.container() ? itemsOf(input) : Tensors(length, input));
        if (std::ssize(given.back()) != length)
            fail("its sequences have {} and {} items", length, given.back().size());
    }
    std::vector<Tensors> collected(bodyOf(call).outputs.size());
    for (std::int64_t item = 0; item < length; ++item) {
        Tensors inputs;
        for (const auto& items : given)
            inputs.push_back(items[item]);
        const auto results = call.runBody("body", inputs);
        for (std::size_t i = 0; i < results.size(); ++i)
            collected[i].push_back(results[i]);
    }
    Results results;
    for (const auto& items : collected)
        results.push_back(sequenceOf(items, items.empty() ? DType::Float32 : items.front().dtype(), call.backend()));
    return results;
}

} // namespace

void addControlFlow(Table& table)
{
    table.add("If", conditional, {.kind = OpKind::Branch});
    table.add("Loop", loop, {.hostInputs = {0, 1}});
    table.add("Scan",
        [](const Call& call) { return call.version() < 9 ? batchedScan(call) : scanOnce(call, allInputs(call)); });
    table.add("SequenceMap", sequenceMap);
}

} // namespace tensorscope::onnx
