#include "core/backward/ReceptiveField.h"

#include "core/autodiff/Rules.h"
#include "core/autodiff/Tape.h"
#include "core/operators/Meanings.h"
#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope {

namespace {

template <typename... Kernels>
bool isAnyOf(const Kernel* kernel)
{
    return kernel != nullptr && (std::holds_alternative<Kernels>(*kernel) || ...);
}

/// The axes along which each cell of a result depends on the whole input; nothing if that is not how it works.
std::optional<Axes> mixedAxes(const Node& node)
{
    const auto* kernel = std::get_if<Kernel>(&*node.primitive);
    if (const auto* softmax = std::get_if<primitive::Softmax>(kernel))
        return Axes{static_cast<std::int64_t>(softmax->axis)};
    if (const auto* normalize = std::get_if<primitive::Normalize>(kernel)) {
        const auto axes = allAxes(node.value);
        return Axes(axes.begin() + static_cast<std::ptrdiff_t>(normalize->firstAxis), axes.end());
    }
    const bool isAligned = isAnyOf<primitive::Unary, primitive::Binary, primitive::Ternary, primitive::Reduce>(kernel);
    return isAligned ? std::optional(Axes()) : std::nullopt;
}

/// Positive in the cells of one input that the marked cells of a primitive's result are made of.
Tensor marksOn(const Node& node, std::size_t slot, const Tensor& marks, bool rulesAreLocal)
{
    const auto& x = node.inputs[slot];
    if (node.rule)
        return rulesAreLocal && x.shape() == marks.shape() ? marks : fullLike(x, 1);
    if (const auto axes = mixedAxes(node))
        return broadcastTo(sum(marks, *axes, true), x.shape());
    // What is left moves or adds cells, so its gradient says which, once the values are all one.
    auto primitive = *node.primitive;
    if (auto* pooling = std::get_if<primitive::Pool>(std::get_if<Kernel>(&primitive)))
        pooling->op = PoolOp::Sum;
    auto inputs = node.inputs;
    for (auto& input : inputs)
        input = isFloating(input.dtype()) ? fullLike(input.detached(), 1) : input;
    return Contributions(std::make_shared<const Node>(primitive, inputs, fullLike(node.value, 1)), marks, false)
        .to(slot);
}

void mark(Tensor& marks, const Tensor& more)
{
    marks = minimum(marks ? marks + more.to(marks.backend()) : more, 1);
}

/// The marks on each operand of a layer, from those on its results.
std::vector<Tensor> marksThrough(
    const LayerTrace& trace, std::span<const Tensor> given, std::span<const Tensor> wanted, bool rulesAreLocal)
{
    const Tape tape(trace.outputs, wanted);
    std::vector<Tensor> marks(tape.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
        const auto& result = trace.outputs[i];
        if (const auto position = given[i] ? tape.positionOf(result) : Tape::absent; position != Tape::absent)
            mark(marks[position], cast(given[i], result.dtype()).to(result.backend()));
    }
    for (std::size_t position = 0; position < tape.size(); ++position) {
        const auto& node = *tape[position];
        for (std::size_t slot = 0; marks[position] && slot < node.inputs.size(); ++slot) {
            if (const auto parent = tape.positionOf(node.inputs[slot]); parent != Tape::absent)
                mark(marks[parent], marksOn(node, slot, marks[position], rulesAreLocal));
        }
    }
    std::vector<Tensor> found;
    for (const auto& input : wanted)
        found.push_back(tape.positionOf(input) == Tape::absent ? Tensor() : marks[tape.positionOf(input)]);
    return found;
}

void findBox(ReceptiveField& field)
{
    const auto cells = field.reach.values<float>();
    for (std::int64_t position = 0; position < std::ssize(cells); ++position) {
        if (cells[position] == 0)
            continue;
        const auto index = indexOf(position, field.reach.shape());
        field.from.resize(index.size(), maximumElements);
        field.to.resize(index.size());
        for (std::size_t axis = 0; axis < index.size(); ++axis) {
            field.from[axis] = std::min(field.from[axis], index[axis]);
            field.to[axis] = std::max(field.to[axis], index[axis] + 1);
        }
    }
}

} // namespace

ReceptiveField receptiveField(Run& run, ValueId value, std::int64_t cell, ValueId input)
{
    const auto& graph = run.program().graph();
    const auto& types = run.recordSoFar().values;
    if (!types[value].type || !types[input].type || cell < 0 || cell >= elementCount(types[value].type->shape))
        fail("the run has no such cell of {}", graph.value(value).name);
    std::vector<bool> follows(graph.values.size());
    follows[input] = true;
    for (const auto& layer : graph.layers) {
        const bool reads = std::ranges::any_of(valuesReadBy(layer), [&](ValueId id) { return follows[id]; });
        for (const auto id : layer.writes()) {
            if (!run.isFed(id))
                follows[id] = reads;
        }
    }

    std::vector<float> start(elementCount(types[value].type->shape));
    start[cell] = 1;
    std::vector<Tensor> marks(graph.values.size());
    marks[value] = Tensor::from(Data::of(start, types[value].type->shape), run.program().backend());
    ReceptiveField field;
    for (auto id = graph.value(value).producer; id > graph.value(input).producer; --id) {
        const auto& layer = graph.layer(id);
        std::vector<Tensor> given;
        for (const auto output : layer.outputs)
            given.push_back(output != noValue && follows[output] ? std::exchange(marks[output], {}) : Tensor());
        if (std::ranges::none_of(given, [](const Tensor& each) { return static_cast<bool>(each); }))
            continue;
        const auto trace = run.trace(id);
        std::vector<ValueId> ids;
        std::vector<Tensor> wanted;
        for (std::size_t slot = 0; const auto operand : layer.operands()) {
            if (operand != noValue && follows[operand]) {
                ids.push_back(operand);
                wanted.push_back(trace.inputs[slot]);
            }
            ++slot;
        }
        const auto found = marksThrough(trace, given, wanted, traitsOf(layer).worksCellByCell());
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if (found[i])
                mark(marks[ids[i]], cast(found[i], DType::Float32));
            else if (traitsOf(layer).worksCellByCell() && given[0] && given[0].shape() == wanted[i].shape())
                mark(marks[ids[i]], given[0]);
            else if (!isFloating(wanted[i].dtype()) && field.obstacle == noLayer)
                field.obstacle = id;
        }
    }
    const auto reach =
        marks[input] ? marks[input] : full(types[input].type->shape, 0, DType::Float32, run.program().backend());
    field.reach = cast(greater(reach, 0), DType::Float32).toData();
    findBox(field);
    return field;
}

} // namespace tensorscope
