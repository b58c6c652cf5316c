#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/operators/onnx/IntegerProducts.h"
#include "core/operators/onnx/LowBitRounding.h"
#include "core/operators/onnx/Quantised.h"
#include "core/operators/onnx/Windows.h"

namespace tensorscope::onnx {
namespace {

/// The scale or the zero point of QuantizeLinear or DequantizeLinear.
Tensor spreadParameter(const Call& call, const Tensor& parameter)
{
    return spreadOver(call.input(0), parameter, call.attribute("axis", 1), call.attribute("block_size", 0));
}

DType statedTypeOr(const Call& call, std::string_view attribute, DType usual)
{
    return call.attribute(attribute, 0) != 0 ? typeAttribute(call, attribute) : usual;
}

Tensor quantizeLinear(const Call& call)
{
    const auto precision = statedTypeOr(call, "precision", DType::Float32);
    const auto steps = cast(call.input(0), precision) / cast(spreadParameter(call, call.input(1)), precision);
    const auto zeroPoint = spreadParameter(call, call.optionalInput(2));
    const auto* lowBits = lowBitTarget(call, "output_dtype");
    if (lowBits == nullptr)
        return roundedTo(
            zeroPoint ? zeroPoint.dtype() : statedTypeOr(call, "output_dtype", DType::UInt8), steps, zeroPoint);
    if (isFloating(lowBits->holder))
        return castToLowBits(call, zeroPoint ? widened(steps) + zeroPoint : steps, *lowBits);
    return clip(roundedTo(lowBits->holder, steps, zeroPoint), lowBits->lowest(), lowBits->greatest());
}

Tensor dequantizeLinear(const Call& call)
{
    const auto& x = call.input(0);
    const auto scale = spreadParameter(call, call.input(1));
    const auto zeroPoint = spreadParameter(call, call.optionalInput(2));
    const auto dtype = statedTypeOr(call, "output_dtype", scale.dtype());
    // The only floats that are quantised are the low-bit ones, which bfloat16 holds.
    if (x.dtype() == DType::BFloat16)
        return cast((zeroPoint ? widened(x) - zeroPoint : widened(x)).detached() * widened(scale), dtype);
    return cast(dequantised(x, scale, zeroPoint), dtype);
}

Tensor matMulInteger(const Call& call)
{
    return integerProduct(call.input(0), call.optionalInput(2), call.input(1), call.optionalInput(3));
}

Tensor qLinearMatMul(const Call& call)
{
    const auto& a = call.input(0);
    const auto& b = call.input(3);
    const auto sums = integerProduct(a, call.optionalInput(2), b, call.optionalInput(5));
    const auto factor = widened(perRow(a, call.input(1))) * perColumn(b, call.input(4)) / requiredScalar(call, 6);
    return roundedTo(call.input(7).dtype(), sums * broadcastTo(factor, sums.shape()), scalarInput(call, 7));
}

Tensor convolvedIntegers(const Call& call, const Tensor& weight, const Tensor& weightZeroPoint)
{
    const auto size = call.attribute("kernel_shape", sizesBetween(weight.shape(), 2, weight.rank()));
    return integerConvolution(call.input(0), scalarInput(call, 2), weight, weightZeroPoint, paddedWindow(call, size),
        call.attribute("group", 1));
}

Tensor convInteger(const Call& call)
{
    return convolvedIntegers(call, call.input(1), call.optionalInput(3));
}

Tensor qLinearConv(const Call& call)
{
    auto sums = convolvedIntegers(call, call.input(3), call.optionalInput(5));
    if (call.hasInput(8))
        sums = sums + broadcastTo(alignedAt(call.input(8), 1, sums.rank()), sums.shape());
    const auto factor = widened(requiredScalar(call, 1)) * spreadOver(sums, call.input(4), 1) / requiredScalar(call, 6);
    return roundedTo(call.input(7).dtype(), sums * factor, scalarInput(call, 7));
}

void findAxisOfScales(const Layer& layer, Traits& traits)
{
    traits.quantised[0].axis = attributeIn<std::int64_t>(layer.attributes, "axis").value_or(1);
    traits.quantised[0].blockSize = attributeIn<std::int64_t>(layer.attributes, "block_size").value_or(0);
}

} // namespace

void addQuantisers(Table& table)
{
    constexpr auto y = QuantisedSlot::output(0);
    constexpr auto absent = QuantisedSlot::absent;
    table.add("ConvInteger", convInteger,
        {.kind = OpKind::Convolution, .quantised = {{1, absent, 3, 0}, {y, absent, absent, 1}}, .mapsFloats = false});
    table.add("DequantizeLinear", dequantizeLinear,
        {.kind = OpKind::Dequantisation, .quantised = {{0, 1, 2}}, .refine = findAxisOfScales});
    table.add("DynamicQuantizeLinear", [](const Call& call) { return dynamicallyQuantised(call.input(0)); },
        {.kind = OpKind::Elementwise,
            .quantised = {{y, QuantisedSlot::output(1), QuantisedSlot::output(2)}},
            .quantises = true});
    table.add("MatMulInteger", matMulInteger,
        {.kind = OpKind::MatrixProduct, .quantised = {{1, absent, 3}, {y}}, .mapsFloats = false});
    table.add("QLinearConv", qLinearConv,
        {.kind = OpKind::Convolution,
            .quantised = {{0, 1, 2}, {3, 4, 5, 0}, {8, 4, absent, 0, 1}, {y, 6, 7}},
            .withoutGradient = roundedToIntegers});
    table.add("QLinearMatMul", qLinearMatMul,
        {.kind = OpKind::MatrixProduct,
            .quantised = {{0, 1, 2, -2}, {3, 4, 5}, {y, 6, 7}},
            .withoutGradient = roundedToIntegers});
    table.add("QuantizeLinear", quantizeLinear,
        {.kind = OpKind::Quantisation,
            .quantised = {{y, 1, 2}},
            .withoutGradient = roundedToIntegers,
            .refine = findAxisOfScales});
}

} // namespace tensorscope::onnx
