#include "core/backward/Objective.h"

#include "core/autodiff/Walker.h"
#include "core/formats/Text.h"
#include "core/inspect/Prediction.h"
#include "core/operators/Meanings.h"
#include "core/tensor/Operations.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope {
namespace {

/// One position, or a range whose ends may be open.
struct AxisChoice {
    std::optional<std::int64_t> start;
    std::optional<std::int64_t> end;
    bool isRange = false;
};

std::optional<std::int64_t> parsePosition(std::string_view text)
{
    const auto digits = trimmed(text, " ");
    const auto position = spelledNumber<std::int64_t>(digits);
    if (!position && !digits.empty())
        fail("“{}” is no position; write cells as in logits[0, 3] or features[0, 5, :, :]", digits);
    return position;
}

std::vector<AxisChoice> parseIndex(std::string_view text)
{
    std::vector<AxisChoice> choices;
    for (std::size_t start = 0; start < text.size();) {
        const auto item = text.substr(start, text.find(',', start) - start);
        start += item.size() + 1;
        const auto colon = item.find(':');
        const bool isRange = colon != std::string_view::npos;
        choices.push_back({parsePosition(item.substr(0, colon)),
            isRange ? parsePosition(item.substr(colon + 1)) : std::nullopt, isRange});
        if (!isRange && !choices.back().start)
            fail("a position is missing in [{}]", text);
    }
    return choices;
}

Tensor meanOfCells(const Tensor& x, const std::vector<AxisChoice>& choices)
{
    if (choices.size() > x.rank())
        fail("{} positions are too many for a tensor of {}", choices.size(), shapeText(x.shape()));
    auto part = x;
    for (std::int64_t axis = 0; axis < std::ssize(choices); ++axis) {
        const auto size = x.size(axis);
        const auto resolve = [&](std::int64_t position) { return position < 0 ? position + size : position; };
        const auto start = resolve(choices[axis].start.value_or(0));
        const auto end = choices[axis].isRange ? resolve(choices[axis].end.value_or(size)) : std::min(start, size) + 1;
        if (start < 0 || end > size || start >= end)
            fail("axis {} of a tensor of {} has no such cells", axis, shapeText(x.shape()));
        part = narrow(part, axis, start, end - start);
    }
    return mean(part, allAxes(part));
}

/// A file's array in a tensor's shape and type. Only axes of size 1 may differ.
Tensor matching(const Tensor& x, const Data& data, std::string_view role)
{
    if (withoutOnes(x.shape()) != withoutOnes(data.shape()))
        fail("the {} is {}, but the tensor is {}", role, shapeText(data.shape()), shapeText(x.shape()));
    return Tensor::from(data.converted(x.dtype()).reshaped(x.shape()), x.backend());
}

/// Calls use(leaf, score) for each term.
template <typename Use>
void scoreTerms(const Objective& objective, Run& run, Use use)
{
    for (const auto& [value, score] : objective.terms) {
        const auto tensor = run.tensor(value);
        if (const auto& failures = run.recordSoFar().failures; !tensor && !failures.empty())
            throw Error(failures.front().message);
        try {
            if (!tensor)
                fail("the run has not computed it");
            const auto leaf = tensor.requiringGradient();
            use(value, leaf, score(leaf));
        } catch (const DeferredError&) {
            throw;
        } catch (const Error& error) {
            fail("cannot differentiate {}: {}", run.program().graph().value(value).name, error.what());
        }
    }
}

} // namespace

double Objective::valueIn(Run& run) const
{
    double total = 0;
    scoreTerms(*this, run, [&](ValueId, const Tensor&, const Tensor& score) { total += score.toData().at(0); });
    return total;
}

std::map<ValueId, Tensor> Objective::seedsIn(Run& run) const
{
    std::map<ValueId, Tensor> seeds;
    scoreTerms(*this, run, [&](ValueId value, const Tensor& leaf, const Tensor& score) {
        const auto gradient = backward(score).wrt(leaf);
        seeds[value] = seeds[value] ? seeds[value] + gradient : gradient;
    });
    return seeds;
}

ValueId tensorNamed(const Graph& graph, std::string_view name)
{
    if (const auto value = graph.findValue(name); value != noValue)
        return value;
    const auto layer = graph.findLayer(name);
    if (layer == noLayer || graph.layer(layer).outputs.empty() || graph.layer(layer).outputs.front() == noValue)
        fail("the model has no tensor or layer called {}", name);
    return graph.layer(layer).outputs.front();
}

Objective objectiveOfCells(const Graph& graph, std::string_view text)
{
    const auto bracket = text.rfind('[');
    if (!text.ends_with(']') || bracket == std::string_view::npos || graph.findValue(text) != noValue)
        return objectiveOfCells(graph, tensorNamed(graph, text), "");
    return objectiveOfCells(
        graph, tensorNamed(graph, text.substr(0, bracket)), text.substr(bracket + 1, text.size() - bracket - 2));
}

Objective objectiveOfCells(const Graph& graph, ValueId value, std::string_view index)
{
    const auto choices = parseIndex(index);
    const auto& name = graph.value(value).name;
    const bool several = choices.empty() || std::ranges::any_of(choices, &AxisChoice::isRange);
    return {{{value, [choices](const Tensor& x) { return meanOfCells(x, choices); }}},
        (several ? "mean of " : "") + (choices.empty() ? name : fmt::format("{}[{}]", name, index))};
}

Objective classScore(Run& run, ValueId scores, std::int64_t index)
{
    const auto cell = indexOf(index, run.tensor(scores).shape());
    auto objective = objectiveOfCells(run.program().graph(), scores, fmt::format("{}", fmt::join(cell, ", ")));
    objective.ofClass = index;
    return objective;
}

Tensor binaryCrossEntropy(const Tensor& scores, const Tensor& targets, bool areProbabilities)
{
    if (!areProbabilities)
        return unary(UnaryOp::Softplus, scores) - scores * targets;
    return -(
        targets * log(maximum(scores, leastProbability)) + (1 - targets) * log(maximum(1 - scores, leastProbability)));
}

Objective crossEntropy(const Graph& graph, ValueId scores, std::int64_t label)
{
    using enum Activation;
    const auto score = [label, madeBy = finalActivationOf(graph, scores).kind](const Tensor& x) {
        const auto rows = reshape(x, {x.rank() > 1 ? x.size(0) : 1, -1});
        // One score alone is a yes or no.
        const auto classes = std::max<std::int64_t>(rows.size(1), 2);
        if (label < 0 || label >= classes)
            fail("there is no class {} among its {}", label, classes);
        if (madeBy == Sigmoid || rows.size(1) == 1) {
            const auto named =
                arange(rows.size(1), DType::Int32, x.backend()) + static_cast<double>(classes - rows.size(1));
            const auto isWanted = cast(equal(named, static_cast<double>(label)), x.dtype());
            return mean(binaryCrossEntropy(rows, isWanted, madeBy == Sigmoid), {0, 1});
        }
        const auto chosen = narrow(madeBy == Softmax ? rows : logSoftmax(rows, 1), 1, label, 1);
        return -mean(madeBy == Softmax ? log(chosen) : chosen, {0, 1});
    };
    return {{{scores, score}}, fmt::format("cross-entropy of {} for class {}", graph.value(scores).name, label), label};
}

Objective meanSquaredError(const Graph& graph, ValueId value, const Data& target)
{
    const auto score = [target](const Tensor& x) {
        const auto error = x - matching(x, target, "target");
        return mean(error * error, allAxes(x));
    };
    return {{{value, score}}, "mean squared error of " + graph.value(value).name};
}

Objective sumOf(const Graph& graph, ValueId value, bool isScalar)
{
    const auto& name = graph.value(value).name;
    return {{{value, [](const Tensor& x) { return sum(x, allAxes(x)); }}}, isScalar ? name : "sum(" + name + ")"};
}

Objective seeded(const Graph& graph, const std::map<ValueId, Data>& seeds)
{
    Objective objective;
    for (const auto& [value, data] : seeds) {
        objective.terms.push_back(
            {value, [seed = data](const Tensor& x) { return sum(x * matching(x, seed, "seed"), allAxes(x)); }});
        objective.text += (objective.text.empty() ? "seed · " : " + seed · ") + graph.value(value).name;
    }
    return objective;
}

Objective usualObjective(Run& run)
{
    const auto& graph = run.program().graph();
    const auto& record = run.record();
    if (const auto output = classifierOutput(graph, record, 0);
        output != noValue && isFloating(record.values[output].type->dtype)) {
        const auto best = topClasses(run.tensor(output).toData(), 1);
        return classScore(run, output, best.empty() ? 0 : best[0].index);
    }
    for (const auto output : graph.outputs) {
        if (const auto tensor = run.tensor(output); tensor && isFloating(tensor.dtype()))
            return objectiveOfCells(graph, output, "");
    }
    if (!record.failures.empty())
        throw Error(record.failures.front().message);
    fail("no output is floating, so none has a gradient; choose an inner tensor to differentiate");
}

} // namespace tensorscope
