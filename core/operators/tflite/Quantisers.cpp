#include "core/operators/onnx/Quantised.h"
#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Scales.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::tflite {
namespace {

Tensor quantise(const Call& call)
{
    const auto& x = call.input(0);
    if (isFloating(x.dtype())) {
        const auto [scale, zeroPoint] = spreadScales(call, QuantisedSlot::output(0), x);
        // A cast from a floating type saturates.
        return cast(roundedAway(x.detached() / scale) + zeroPoint, outputType(call));
    }
    const auto from = inputEncoding(call);
    const auto to = outputEncoding(call);
    const Multiplier multiplier(from.over(to));
    return mapped(call, [&](const Tensor& all) { return to.stored(scaled(from.steps(all), multiplier)); });
}

Tensor dequantise(const Call& call)
{
    return onnx::widened(realInput(call, 0));
}

/// One that widens float16 has no scale.
void tellCastFromDequantisation(const Layer& layer, Traits& traits)
{
    if (!hasScales(layer, "input0")) {
        traits.kind = OpKind::Cast;
        traits.formula = "Cast";
        traits.quantises = false;
        traits.mapsFloats = true;
    }
}

Tensor fakeQuantise(const Call& call)
{
    const auto bits = call.attribute("num_bits", 0);
    const auto low = static_cast<float>(call.attribute("min", 0.0));
    const auto high = static_cast<float>(call.attribute("max", 0.0));
    if (bits < 2 || bits > 16 || !(low < high))
        fail("it cannot round to {} bits from {} to {}", bits, low, high);
    const auto last = std::ldexp(1.0F, static_cast<int>(bits)) - 1;
    const auto scale = (high - low) / last;
    const auto zeroPoint = std::round(std::clamp(-low / scale, 0.0F, last));
    const auto first = -zeroPoint * scale;
    return roundedAway((clip(call.input(0), first, (last - zeroPoint) * scale) - first) * (1 / scale)) * scale + first;
}

} // namespace

void addQuantisers(Table& table)
{
    table.add("DEQUANTIZE", dequantise,
        {.kind = OpKind::Dequantisation, .mapsFloats = false, .refine = tellCastFromDequantisation}, dequantise);
    table.add("FAKE_QUANT", fakeQuantise, {.kind = OpKind::Elementwise, .withoutGradient = isRounded});
    table.add(
        "QUANTIZE", quantise, {.kind = OpKind::Quantisation, .withoutGradient = onnx::roundedToIntegers}, quantise);
}

} // namespace tensorscope::tflite
