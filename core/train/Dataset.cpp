#include "core/train/Dataset.h"

#include "core/debug/Inputs.h"
#include "core/formats/Files.h"
#include "core/tensor/Random.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace tensorscope {
namespace {

Data rowsOf(const Data& array, std::span<const std::int64_t> positions)
{
    if (array.shape().empty())
        return array;
    auto shape = array.shape();
    const auto rowBytes = array.byteCount() / static_cast<std::size_t>(std::exchange(shape[0], std::ssize(positions)));
    Data rows(array.dtype(), shape);
    for (std::size_t i = 0; i < positions.size(); ++i)
        std::ranges::copy(
            array.bytes().subspan(positions[i] * rowBytes, rowBytes), &rows.writableBytes()[i * rowBytes]);
    return rows;
}

/// The input as declared, but for any number of examples.
Value withAnyBatch(Value input)
{
    if (input.shape && !input.shape->empty())
        input.shape->front() = {-1, "examples"};
    if (!input.ranges.empty())
        input.ranges.front() = {};
    return input;
}

/// Grey pictures are often stored without their axis of one channel.
Data withAxesOfOne(const Data& array, const Value& input)
{
    if (!input.shape || input.shape->size() <= array.shape().size() || array.shape().empty())
        return array;
    Shape shape;
    auto stored = array.shape().begin();
    for (const auto& axis : *input.shape) {
        if (axis.size == 1 && (stored == array.shape().end() || *stored != 1))
            shape.push_back(1);
        else if (stored != array.shape().end())
            shape.push_back(*stored++);
    }
    return stored == array.shape().end() ? array.reshaped(shape) : array;
}

std::string namesOf(std::span<const NamedArray> arrays)
{
    std::vector<std::string_view> names;
    for (const auto& array : arrays)
        names.emplace_back(array.name);
    return fmt::format("{}", fmt::join(names, ", "));
}

Batch allExamples(const Graph& graph, std::span<const NamedArray> arrays)
{
    const auto* target = targetAmong(arrays);
    if (target == nullptr)
        fail("it has no array called target, only {}", namesOf(arrays));
    if (target->data.shape().empty() || target->data.size() == 0)
        fail("its array {} is {}, so it has no examples", target->name, shapeText(target->data.shape()));
    Batch all{.target = target->data};
    for (const auto id : graph.inputs) {
        const auto input = withAnyBatch(graph.value(id));
        auto array = std::ranges::find(arrays, input.name, &NamedArray::name);
        if (array == arrays.end() && graph.inputs.size() == 1 && arrays.size() == 2)
            array = arrays.begin() + (target == arrays.data() ? 1 : 0);
        if (array == arrays.end())
            fail("it has no array for the input {}, only {}", input.name, namesOf(arrays));
        const auto& data = all.inputs[id] = withAxesOfOne(array->data, input);
        checkShape(input, data.shape());
        if (!data.shape().empty() && data.shape()[0] != all.size())
            fail("{} has {} examples, but {} has {}", array->name, data.shape()[0], target->name, all.size());
    }
    return all;
}

} // namespace

Batch Batch::take(std::span<const std::int64_t> positions) const
{
    Batch part{.target = rowsOf(target, positions)};
    for (const auto& [id, array] : inputs)
        part.inputs[id] = rowsOf(array, positions);
    return part;
}

const NamedArray* targetAmong(std::span<const NamedArray> arrays)
{
    for (const auto* name : {"target", "targets", "labels", "label", "y"}) {
        if (const auto found = std::ranges::find(arrays, name, &NamedArray::name); found != arrays.end())
            return &*found;
    }
    return nullptr;
}

Dataset datasetOf(const Graph& graph, std::span<const NamedArray> arrays, const std::string& name)
{
    const auto all = naming(name, [&] { return allExamples(graph, arrays); });
    std::map<ValueId, Value> inputs;
    for (const auto id : graph.inputs)
        inputs[id] = withAnyBatch(graph.value(id));
    // Each batch is converted as it is needed, as pictures stored in bytes would take four times the memory.
    const auto take = [all, inputs, name](std::span<const std::int64_t> positions) {
        auto batch = all.take(positions);
        naming(name, [&] {
            for (auto& [id, array] : batch.inputs)
                array = conform(array, inputs.at(id));
        });
        return batch;
    };
    return {name, all.size(), take, all.target};
}

Sampler::Sampler(std::int64_t examples, std::int64_t batch, std::optional<std::uint64_t> seed)
    : m_examples(examples), m_batch(std::min(batch, examples)), m_seed(seed)
{
    if (m_batch < 1)
        fail("a batch needs at least one example");
}

std::vector<std::int64_t> Sampler::positions(std::int64_t step)
{
    if (const auto epoch = step / stepsPerEpoch(); std::exchange(m_epoch, epoch) != epoch) {
        m_order.resize(m_examples);
        std::iota(m_order.begin(), m_order.end(), 0);
        // Not std::shuffle, whose result differs between standard libraries.
        Random random(m_seed.value_or(0) * 1'000'003 + epoch);
        for (auto left = m_examples; m_seed && left > 1; --left) {
            const auto pick = static_cast<std::int64_t>(random.uniform() * static_cast<double>(left));
            std::swap(m_order[left - 1], m_order[std::min(pick, left - 1)]);
        }
    }
    const auto first = step % stepsPerEpoch() * m_batch;
    return {m_order.begin() + first, m_order.begin() + std::min(first + m_batch, m_examples)};
}

} // namespace tensorscope
