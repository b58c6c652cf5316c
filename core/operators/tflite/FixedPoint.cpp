#include "core/operators/tflite/FixedPoint.h"

#include "core/tensor/Backend.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tensorscope::tflite {
namespace {

/// A constant in a format. Those of 16 bits are rounded from those of 32.
double rawOf(double real, FixedFormat format)
{
    const auto raw = std::round(std::ldexp(std::round(std::ldexp(real, 31 - format.whole)), format.bits - 32));
    return std::min(raw, std::ldexp(1, format.bits - 1) - 1);
}

Tensor doubled(const Tensor& x, int times, int bits)
{
    return saturated(shiftedLeft(x, times), bits);
}

/// For -1/4 ≤ x < 0, by Taylor's series about -1/8.
Tensor expNearZero(const Tensor& x, int bits)
{
    const auto times = [&](const Tensor& a, Operand b) { return highProduct(a, b, bits); };
    const auto centre = rawOf(std::exp(-0.125), {bits});
    const auto d = x + rawOf(0.125, {bits});
    const auto square = times(d, d);
    const auto higher = times(roundedShift(times(square, square), 2) + times(square, d), rawOf(1.0 / 3, {bits}));
    return saturated(times(d + roundedShift(higher + square, 1), centre) + centre, bits);
}

/// 2 / (1 + x) for 0 ≤ x < 1, with two bits before the point, by three of Newton's steps.
Tensor twoOverOnePlus(const Tensor& x, int bits)
{
    const FixedFormat format{bits, 2};
    const auto half = shiftedRight(x + std::ldexp(1, bits - 1), 1);
    auto estimate = highProduct(half, rawOf(-32.0 / 17, format), bits) + rawOf(48.0 / 17, format);
    for (int step = 0; step < 3; ++step) {
        const auto error = rawOf(1, format) - highProduct(half, estimate, bits);
        estimate = estimate + highProduct(estimate, error, bits) * 4;
    }
    return estimate;
}

} // namespace

Multiplier::Multiplier(double factor)
{
    if (!(std::abs(factor) < 0x1p30))
        fail("its scales ask for a factor of {}, which is out of range", factor);
    int power = 0;
    fraction = std::llround(std::ldexp(std::frexp(factor, &power), 31));
    exponent = power;
    if (fraction == std::int64_t{1} << 31) {
        fraction /= 2;
        ++exponent;
    }
    if (exponent < -31)
        fraction = exponent = 0;
}

std::int64_t Multiplier::shortFraction() const
{
    return std::min<std::int64_t>((fraction + (1 << 15)) >> 16, INT16_MAX);
}

Tensor shiftedLeft(Operand x, Operand count)
{
    return binary(BinaryOp::ShiftLeft, x, count);
}

Tensor shiftedRight(const Tensor& x, Operand count)
{
    return binary(BinaryOp::ShiftRight, x, count);
}

Tensor roundedShift(const Tensor& x, Operand count)
{
    if (count.tensor() == nullptr && count.number() == 0)
        return x;
    const auto places = count.tensor() != nullptr ? *count.tensor() : full({}, count.number(), x.dtype(), x.backend());
    return sign(x) * shiftedRight(abs(x) + shiftedRight(shiftedLeft(1, places), 1), places);
}

Tensor highProduct(const Tensor& a, Operand b, int bits)
{
    return shiftedRight(a * b + std::ldexp(1, bits - 2), bits - 1);
}

Tensor saturated(const Tensor& x, int bits)
{
    return clip(x, -std::ldexp(1, bits - 1), std::ldexp(1, bits - 1) - 1);
}

Tensor bitLength(const Tensor& x)
{
    const auto powers = shiftedLeft(1, arange(32, DType::Int64, x.backend()));
    return sum(cast(greaterEqual(unsqueeze(x, {-1}), powers), DType::Int64), {-1});
}

Tensor roundedAway(const Tensor& x)
{
    // With the greatest number below 1/2, the sum reaches the next whole number only from a half on.
    const auto nearlyHalf = x.dtype() == DType::Float64 ? std::nextafter(0.5, 0.0) : std::nextafter(0.5F, 0.0F);
    return sign(x) * floor(abs(x) + nearlyHalf);
}

Tensor scaled(const Tensor& x, const Multiplier& multiplier)
{
    const auto [fraction, exponent] =
        std::pair(static_cast<double>(multiplier.fraction), static_cast<double>(multiplier.exponent));
    return exponent > 0 ? highProduct(shiftedLeft(x, exponent), fraction)
                        : roundedShift(highProduct(x, fraction), -exponent);
}

Tensor scaled(const Tensor& x, const Tensor& fraction, const Tensor& exponent)
{
    return roundedShift(highProduct(x, shiftedLeft(fraction, relu(exponent))), relu(-exponent));
}

Tensor fixedExp(const Tensor& x, FixedFormat format)
{
    const auto [bits, whole] = format;
    const auto fractional = bits - 1 - whole;
    const auto quarter = std::ldexp(1, fractional - 2);
    const auto near = binary(BinaryOp::And, x, quarter - 1) - quarter;
    const auto rest = near - x;
    auto result = expNearZero(shiftedLeft(near, whole), bits);
    for (int power = -2; power < std::min(whole, 5); ++power) {
        result = where(binary(BinaryOp::And, rest, std::ldexp(1, fractional + power)),
            highProduct(result, rawOf(std::exp(-std::ldexp(1, power)), {bits}), bits), result);
    }
    if (whole > 5)
        result = where(less(x, rawOf(-32, format)), 0, result);
    return where(equal(x, 0), rawOf(1, {bits}), result);
}

Tensor fixedSigmoid(const Tensor& x, FixedFormat format)
{
    const auto bits = format.bits;
    const auto above = doubled(twoOverOnePlus(fixedExp(-abs(x), format), bits), 1, bits);
    return where(equal(x, 0), rawOf(0.5, {bits}), where(greater(x, 0), above, rawOf(1, {bits}) - above));
}

Tensor fixedTanh(const Tensor& x, FixedFormat format)
{
    const auto bits = format.bits;
    const auto power = fixedExp(-abs(x), {bits, format.whole + 1});
    return sign(x) * doubled(twoOverOnePlus(power, bits) - rawOf(1, {bits, 2}), 2, bits);
}

Multipliers fixedReciprocal(const Tensor& x, int whole)
{
    const auto spare = 32 - bitLength(x);
    return {doubled(twoOverOnePlus(shiftedLeft(x, spare) - 0x1p31, 32), 1, 32), spare - whole};
}

Multipliers fixedInverseRoot(const Tensor& x)
{
    // An even shift brings it to between 2²⁷ and 2²⁹.
    const auto pairs = shiftedRight(31 - bitLength(x), 1) - 1;
    const auto normal = shiftedRight(shiftedLeft(x, relu(pairs) * 2), relu(-pairs) * 2);
    const auto half = roundedShift(shiftedRight(normal, 1), 1);
    const FixedFormat format{32, 3};
    auto root = fullLike(x, rawOf(1, format));
    for (int step = 0; step < 5; ++step) {
        const auto cube = doubled(highProduct(highProduct(root, root), root), 6, 32);
        root = doubled(highProduct(root, rawOf(1.5, format)) - highProduct(half, cube), 3, 32);
    }
    const auto exponent = pairs - 11;
    const auto fraction = shiftedLeft(highProduct(root, rawOf(std::numbers::sqrt2 / 2, {})), relu(exponent));
    const auto isOne = lessEqual(x, 1);
    return {where(isOne, INT32_MAX, fraction), where(isOne, 0, minimum(exponent, 0))};
}

template <typename Real>
Tensor Polyline<Real>::at(const Tensor& x) const
{
    constexpr int pieces = 512;
    const auto step = (last - first) / pieces;
    const auto perUnit = 65536 / span;
    const auto sample = [&](Real place) { return function(place) * perUnit; };
    Data knots(dtypeOf<Real>(), {pieces + 1});
    const auto values = knots.writableValues<Real>();
    for (int piece = 0; piece < pieces; ++piece) {
        // Each knot takes on half of the error in the middle of its piece.
        const auto place = first + static_cast<Real>(piece) * step;
        const auto own = std::round(sample(place));
        const auto middle = std::round((sample(first + static_cast<Real>(piece + 1) * step) + own) / 2);
        values[piece] = own - std::round((middle - std::round(sample(place + step / 2))) / 2);
    }
    values[pieces] = std::round(sample(last));
    const auto table = Tensor::from(knots.converted(DType::Int16).converted(DType::Int64), x.backend());
    const auto piece = shiftedRight(x, 7) + 256;
    const auto base = take(table, piece, 0);
    return base + shiftedRight((take(table, piece + 1, 0) - base) * binary(BinaryOp::And, x, 127) + 64, 7);
}

template struct Polyline<float>;
template struct Polyline<double>;

} // namespace tensorscope::tflite
