#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::onnx {
namespace {

/// A reader folds every constant that holds numbers, so few get here.
Tensor constant(const Call& call)
{
    for (const auto& [name, attribute] : call.layer().attributes) {
        if (const auto* stored = std::get_if<Constant>(&attribute))
            return Tensor::from(stored->load(), call.backend());
    }
    throw Unsupported("a constant of this type is not supported");
}

Tensor constantOfShape(const Call& call)
{
    const auto value =
        call.hasAttribute("value") ? call.required<Constant>("value").load() : Data::scalar(0, DType::Float32);
    return broadcastTo(reshape(Tensor::from(value, call.backend()), {}), call.integers(0));
}

double integerRangeLength(std::int64_t start, std::int64_t limit, std::int64_t step)
{
    if (step > 0 ? limit <= start : limit >= start)
        return 0;
    const auto distance = static_cast<std::uint64_t>(std::max(start, limit)) - std::min(start, limit);
    const std::uint64_t steps = (distance - 1) / (step > 0 ? step : 0 - static_cast<std::uint64_t>(step));
    return static_cast<double>(steps) + 1;
}

Tensor range(const Call& call)
{
    const auto dtype = call.input(0).dtype();
    const auto step = numberInput(call, 2);
    if (isFloating(dtype) ? step == 0 : integerInput(call, 2) == 0)
        fail("a step cannot be 0");
    const double length = isFloating(dtype)
        ? std::ceil((numberInput(call, 1) - numberInput(call, 0)) / step)
        : integerRangeLength(integerInput(call, 0), integerInput(call, 1), integerInput(call, 2));
    if (std::isnan(length) || length > maximumElements)
        fail("a range cannot have {} elements", length);
    const auto start = widened(reshape(call.input(0), {}));
    const auto counts = arange(static_cast<std::int64_t>(std::max(length, 0.0)), start.dtype(), call.backend());
    return cast(multiplyAdd(counts, reshape(call.input(2), {}), start), dtype);
}

Tensor eyeLike(const Call& call)
{
    const auto& x = call.input(0);
    if (x.rank() != 2)
        fail("expected a matrix, but got {}", shapeText(x.shape()));
    const auto rows = unsqueeze(arange(x.size(0), DType::Int64, call.backend()), {1});
    const auto ones = equal(arange(x.size(1), DType::Int64, call.backend()) - rows, call.attribute("k", 0.0));
    return cast(ones, typeAttribute(call, "dtype", x.dtype()));
}

Tensor oneHot(const Call& call)
{
    const auto depth = integerInput(call, 1);
    const auto axis = call.attribute("axis", -1);
    auto indices = unsqueeze(cast(call.input(0), DType::Int64), {axis});
    if (call.version() >= 11)
        indices = where(less(indices, 0), indices + static_cast<double>(depth), indices);
    const auto classes =
        alignedAt(arange(depth, DType::Int64, call.backend()), resolveAxis(axis, indices.rank()), indices.rank());
    const auto values = reshape(call.input(2), {2});
    return where(equal(indices, classes), narrow(values, 0, 1, 1), narrow(values, 0, 0, 1));
}

} // namespace

void addGenerators(Table& table)
{
    table.add("Constant", constant, {.mapsFloats = false});
    table.add("ConstantOfShape", constantOfShape, {.hostInputs = {0}, .mapsFloats = false, .placesValues = true});
    table.add("EyeLike", eyeLike, {.withoutGradient = onlyShapeCounts});
    table.add("OneHot", oneHot, {.hostInputs = {1}});
    table.add("Range", range, {.hostInputs = {0, 1, 2}, .mapsFloats = false});
}

} // namespace tensorscope::onnx
