#include "core/operators/tflite/Families.h"

#include <cmath>

namespace tensorscope::tflite {
namespace {

/// How far each cell lies below the greatest in its row.
Tensor distancesFromTop(const Tensor& x)
{
    const auto wide = cast(x, DType::Int64);
    return reduce(ReduceOp::Maximum, wide, {-1}, true) - wide;
}

Tensor softmaxOfBytes(const Call& call)
{
    const auto y = outputEncoding(call);
    constexpr int whole = 5;
    constexpr int wholeInSum = 12;
    const auto factor = call.attribute("beta", 0.0) * inputEncoding(call).scale * std::ldexp(1, 31 - whole);
    // Halved twice, as this factor alone may be as large as 2³¹.
    Multiplier multiplier(std::min(factor, 0x1p31 - 1) / 4);
    multiplier.exponent += 2;
    const auto reach = std::floor(std::ldexp((1 << whole) - 1, 31 - whole - static_cast<int>(multiplier.exponent)));
    const auto powers = [&](const Tensor& distances) {
        return where(
            greater(distances, reach), 0, fixedExp(scaled(-minimum(distances, reach), multiplier), {32, whole}));
    };
    const auto table = tableOf(DType::UInt8, powers, call.backend());

    const auto places = distancesFromTop(call.input(0));
    const auto inverse = fixedReciprocal(sum(take(roundedShift(table, wholeInSum), places, 0), {-1}, true), wholeInSum);
    const auto bits = static_cast<double>(8 * sizeOf(y.dtype));
    const auto shares =
        roundedShift(highProduct(take(table, places, 0), inverse.fraction), 31 - bits - inverse.exponent);
    return cast(minimum(shares + y.least(), y.most()), y.dtype);
}

Tensor softmaxOfShorts(const Call& call)
{
    const Polyline<double> exponential{[](double x) { return std::exp(x); }, -10, 0, 2};
    const Polyline<double> overOnePlus{[](double x) { return 1 / (1 + x); }, 0, 1, 2};
    const Multiplier multiplier(inputEncoding(call).scale * call.attribute("beta", 0.0) / (10.0 / 65535));

    const auto powers = exponential.at(saturated(scaled(-distancesFromTop(call.input(0)), multiplier) + 32767, 16));
    const auto total = sum(powers, {-1}, true);
    const auto length = bitLength(total);
    const auto excess = roundedShift(shiftedLeft(total, 31 - length), 14) - 3 * 32768;
    return cast(clip(roundedShift(powers * overOnePlus.at(saturated(excess, 16)), length - 1), 0, 32767), DType::Int16);
}

Tensor integerSoftmax(const Call& call)
{
    if (wantsOnlyShapes(call) || call.input(0).size() == 0)
        return cast(softmax(cast(call.input(0), DType::Float32), -1), outputType(call));
    return call.input(0).dtype() == DType::Int16 ? softmaxOfShorts(call) : softmaxOfBytes(call);
}

Tensor softmaxWithBeta(const Call& call)
{
    const auto beta = call.attribute("beta", 0.0);
    return softmax(beta == 1 ? call.input(0) : call.input(0) * beta, -1);
}

} // namespace

void addSoftmax(Table& table)
{
    table.add("SOFTMAX", softmaxWithBeta, table.inTensorFlow("Softmax"), integerSoftmax);
    table.adopt("LOG_SOFTMAX", "LogSoftmax");
}

} // namespace tensorscope::tflite
