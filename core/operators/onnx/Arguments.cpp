#include "core/operators/onnx/Arguments.h"

#include "core/graph/OnnxTypes.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Splitting.h"

#include <algorithm>

namespace tensorscope::onnx {

std::vector<Tensor> inputsBetween(const Call& call, std::size_t first, std::size_t end)
{
    std::vector<Tensor> inputs;
    for (auto i = first; i < end; ++i)
        inputs.push_back(call.input(i));
    return inputs;
}

std::vector<Tensor> allInputs(const Call& call)
{
    return inputsBetween(call, 0, call.inputs().size());
}

void expectOneValue(const Call& call, std::size_t input)
{
    if (call.input(input).size() != 1)
        fail("input {} must be one value, but is {}", input, shapeText(call.input(input).shape()));
}

Integers listArgument(const Call& call, std::string_view attribute, std::size_t input)
{
    return call.hasInput(input) ? call.integers(input) : call.attribute(attribute, Integers{});
}

std::int64_t integerInput(const Call& call, std::size_t input)
{
    expectOneValue(call, input);
    return call.integers(input)[0];
}

double numberInput(const Call& call, std::size_t input)
{
    expectOneValue(call, input);
    return call.numbers(input)[0];
}

std::string choice(const Call& call, std::string_view attribute, std::initializer_list<std::string_view> choices)
{
    auto chosen = call.attribute(attribute, std::string());
    if (chosen.empty())
        return std::string(*choices.begin());
    if (std::ranges::find(choices, chosen) == choices.end())
        throw Unsupported(fmt::format("the {} '{}' is not supported", attribute, chosen));
    return chosen;
}

DType typeAttribute(const Call& call, std::string_view attribute)
{
    const auto name = elementTypeName(call.required<std::int64_t>(attribute));
    if (const auto dtype = dtypeNamed(name))
        return *dtype;
    throw Unsupported(fmt::format("the type {} is not supported", name));
}

DType typeAttribute(const Call& call, std::string_view attribute, DType usual)
{
    return call.hasAttribute(attribute) ? typeAttribute(call, attribute) : usual;
}

void expectRank(const Call& call, std::size_t input, std::size_t rank)
{
    if (call.input(input).rank() != rank)
        fail("input {} must have {} axes, but is {}", input, rank, shapeText(call.input(input).shape()));
}

void expectShape(const Call& call, std::size_t input, const Shape& shape)
{
    if (call.hasInput(input) && call.input(input).shape() != shape)
        fail("input {} must be {}, but is {}", input, shapeText(shape), shapeText(call.input(input).shape()));
}

bool wantsOnlyShapes(const Call& call)
{
    return call.backend().info().kind == DeviceKind::Meta;
}

void expectFewTurns(Backend& backend, std::int64_t turns)
{
    constexpr std::int64_t mostTurns = 1'000'000;
    constexpr std::int64_t numbersInATurn = 64;
    if (turns > mostTurns)
        fail("it would take {} turns, and the limit is {}", turns, mostTurns);
    expectRoomForTable(backend, {turns, numbersInATurn});
}

void expectRoomForTable(Backend& backend, const Shape& shape)
{
    backend.host().expectRoomFor({DType::Float64, shape});
}

Axes resolveAxes(const Axes& axes, std::size_t rank)
{
    Axes resolved;
    for (const auto axis : axes) {
        const auto index = static_cast<std::int64_t>(resolveAxis(axis, rank));
        if (std::ranges::count(resolved, index) > 0)
            fail("axis {} is named twice", index);
        resolved.push_back(index);
    }
    return resolved;
}

Shape sizesBetween(const Shape& shape, std::size_t first, std::size_t end)
{
    if (first > end || end > shape.size())
        fail("an input of {} has too few axes", shapeText(shape));
    return {shape.data() + first, shape.data() + end};
}

std::int64_t countBetween(const Shape& shape, std::size_t first, std::size_t end)
{
    return elementCount(sizesBetween(shape, first, end));
}

Tensor flattened(const Tensor& x, std::size_t axis)
{
    return reshape(x, {countBetween(x.shape(), 0, axis), countBetween(x.shape(), axis, x.rank())});
}

Tensor alignedAt(const Tensor& x, std::size_t axis, std::size_t rank)
{
    if (axis + x.rank() > rank)
        fail("{} does not fit from axis {} on in {} axes", shapeText(x.shape()), axis, rank);
    auto shape = x.shape();
    shape.resize(rank - axis, 1);
    return reshape(x, shape);
}

Tensor widened(const Tensor& x)
{
    return x.dtype() == DType::Float16 || x.dtype() == DType::BFloat16 ? cast(x, DType::Float32) : x;
}

Tensor asFloating(const Tensor& x)
{
    return x.dtype() == DType::Float64 ? x : cast(x, DType::Float32);
}

Tensor checkedIndices(const Tensor& indices, std::int64_t count)
{
    // A gather checks the range. It would count a negative index from the end, so those are moved beyond the start.
    const auto wide = isInteger(indices.dtype()) ? cast(indices, DType::Int64) : indices;
    const auto moved = where(less(wide, 0), wide - static_cast<double>(count), wide);
    return take(arange(count, DType::Int64, indices.backend()), moved, 0);
}

std::vector<Tensor> unstacked(const Tensor& x)
{
    expectFewTurns(x.backend(), x.size(0));
    auto slices = splitInto(x, 0, Shape(x.size(0), 1));
    for (auto& slice : slices)
        slice = squeeze(slice, {0});
    return slices;
}

Tensor stacked(std::vector<Tensor> slices, const Tensor& like)
{
    for (auto& each : slices)
        each = unsqueeze(each, {0});
    return slices.empty() ? narrow(unsqueeze(like, {0}), 0, 0, 0) : concat(slices, 0);
}

} // namespace tensorscope::onnx
