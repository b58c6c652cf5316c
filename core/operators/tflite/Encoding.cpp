#include "core/cpu/CpuBackend.h"
#include "core/operators/onnx/Quantised.h"
#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Scales.h"
#include "core/tensor/Requantising.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::tflite {
namespace {

/// Fewer cells are computed sooner than their table, even where a plan keeps that.
constexpr std::int64_t fewestTabulated = 512;

double leastOf(DType dtype)
{
    return Data::scalar(-HUGE_VAL, dtype).at(0);
}

Scales requiredScales(const Call& call, std::string_view slot)
{
    auto found = scalesIn(call.layer(), slot);
    if (!found)
        fail("its {} has no scale, although others of its tensors are quantised", slot);
    return *std::move(found);
}

} // namespace

double Encoding::least() const
{
    return leastOf(dtype);
}

double Encoding::most() const
{
    return Data::scalar(HUGE_VAL, dtype).at(0);
}

double Encoding::integerFor(float real) const
{
    return std::clamp(zeroPoint + std::round(real / scale), least(), most());
}

Tensor Encoding::stored(const Tensor& steps) const
{
    return cast(clip(steps + zeroPoint, least(), most()), dtype);
}

Tensor Encoding::steps(const Tensor& integers) const
{
    return cast(integers, DType::Int64) - zeroPoint;
}

Encoding encodingNamed(const Call& call, std::string_view slot, DType dtype)
{
    if (dtype != DType::Int8 && dtype != DType::UInt8 && dtype != DType::Int16)
        throw Unsupported(
            fmt::format("its {} is {}, which is not supported beside quantised ones", slot, nameOf(dtype)));
    const auto [scales, zeroPoints, axis] = requiredScales(call, slot);
    if (scales.size() > 1 || zeroPoints.size() > 1)
        throw Unsupported(fmt::format("its {} has a scale for each channel, which only a weight may have", slot));
    const Encoding encoding{dtype, static_cast<float>(scales[0]), static_cast<double>(zeroPoints[0])};
    if (!(encoding.scale > 0) || std::isinf(encoding.scale) || encoding.zeroPoint < encoding.least()
        || encoding.zeroPoint > encoding.most())
        fail("its {} cannot have the scale {} and the zero point {}", slot, encoding.scale, encoding.zeroPoint);
    return encoding;
}

Encoding inputEncoding(const Call& call, int input)
{
    return encodingNamed(call, slotName(input), call.input(input).dtype());
}

Encoding outputEncoding(const Call& call)
{
    return encodingNamed(call, "output0", outputType(call));
}

std::pair<double, double> outputBounds(const Call& call)
{
    const auto y = outputEncoding(call);
    const auto name = choice(call, "fused_activation_function", {"NONE", "RELU", "RELU6", "RELU_N1_TO_1"});
    if (name == "RELU_N1_TO_1")
        return {y.integerFor(-1), y.integerFor(1)};
    return {name == "NONE" ? y.least() : y.zeroPoint, name == "RELU6" ? y.integerFor(6) : y.most()};
}

Tensor storedOutput(const Call& call, const Tensor& steps)
{
    const auto y = outputEncoding(call);
    const auto [least, most] = outputBounds(call);
    return cast(clip(steps + y.zeroPoint, least, most), y.dtype);
}

std::pair<Tensor, Tensor> spreadScales(const Call& call, int slot, const Tensor& x)
{
    const auto [scales, zeroPoints, axis] = requiredScales(call, slotName(slot));
    const auto spread = [&, axis = axis](const Data& numbers) {
        // Old converters give a depthwise bias its filter's axis.
        return onnx::spreadOver(
            x, Tensor::from(numbers.converted(DType::Float32), x.backend()), x.rank() == 1 ? 0 : axis);
    };
    return {spread(Data::of(scales)), spread(Data::of(zeroPoints))};
}

Tensor realInput(const Call& call, int input)
{
    const auto& x = call.input(input);
    if (!isInteger(x.dtype()) || !hasScales(call.layer(), slotName(input)))
        return x;
    const auto [scale, zeroPoint] = spreadScales(call, input, x);
    return onnx::dequantised(x, scale, zeroPoint);
}

Tensor dynamicallyRounded(const Tensor& x, std::size_t firstAxis, bool isAsymmetric)
{
    if (x.size() == 0)
        return x;
    const auto axes = sizesBetween(allAxes(x), firstAxis, x.rank());
    const auto plain = x.detached();
    if (!isAsymmetric) {
        const auto range = reduce(ReduceOp::Maximum, abs(plain), axes, true);
        return roundedAway(plain * (127 / where(equal(range, 0), 1, range))) * (range / 127);
    }
    const auto low = minimum(reduce(ReduceOp::Minimum, plain, axes, true), 0);
    const auto high = maximum(reduce(ReduceOp::Maximum, plain, axes, true), 0);
    const auto scale = where(equal(high, low), 1, (high - low) / 255);
    const auto zeroPoint = roundedAway(-128 - low / scale);
    return (clip(roundedAway(zeroPoint + plain * reciprocal(scale)), -128, 127) - zeroPoint) * scale;
}

Tensor tableOf(DType dtype, const IntegerFunction& function, Backend& backend)
{
    const auto values =
        arange(sizeOf(dtype) == 1 ? 1 << 8 : 1 << 16, DType::Int64, *makeCpuBackend(1)) + leastOf(dtype);
    return Tensor::from(function(values).toData(), backend);
}

Tensor lookedUp(const Tensor& table, const Tensor& x)
{
    if (auto found = byteLookup(table, x))
        return found;
    return take(table, cast(x, DType::Int32) - leastOf(x.dtype()), 0);
}

Tensor mapped(const Call& call, const IntegerFunction& function)
{
    const auto& x = call.input(0);
    const auto dtype = inputEncoding(call).dtype;
    if (wantsOnlyShapes(call))
        return cast(abs(x), outputType(call));
    const auto entries = [&](const Tensor& all) { return cast(function(all), outputType(call)); };
    return lookedUp(tableOf(dtype, entries, call.backend()), x);
}

Tensor combined(const Call& call, const IntegerOperation& operation)
{
    const auto [a, b] = std::tie(call.input(0), call.input(1));
    if (a.dtype() != b.dtype())
        fail("its inputs are {} and {}, but must have one type", nameOf(a.dtype()), nameOf(b.dtype()));
    if (wantsOnlyShapes(call))
        return cast(a + b, outputType(call));
    if (sizeOf(a.dtype()) > 1 || std::max(a.size(), b.size()) < fewestTabulated)
        return cast(operation(cast(a, DType::Int64), cast(b, DType::Int64)), outputType(call));
    const auto entries = [&](const Tensor& all) {
        return reshape(cast(operation(unsqueeze(all, {1}), all), outputType(call)), {-1});
    };
    const auto table = tableOf(a.dtype(), entries, call.backend());
    if (auto found = byteLookup(table, a, b))
        return found;
    return take(table, cast(a, DType::Int32) * 256 + (cast(b, DType::Int32) - 257 * leastOf(a.dtype())), 0);
}

} // namespace tensorscope::tflite
