#include "core/operators/onnx/LowBitRounding.h"

#include "core/graph/OnnxTypes.h"
#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

#include <bit>
#include <cmath>
#include <limits>

namespace tensorscope::onnx {
namespace {

constexpr auto lowBitNan = std::numeric_limits<double>::quiet_NaN();

/// The greatest power of two that is at most the magnitude, among those from 2^least to at least 2^most. A search by
/// halves is exact on every device, which a logarithm is not.
Tensor binadeOf(const Tensor& magnitude, int least, int most)
{
    auto power = fullLike(magnitude, std::ldexp(1, least));
    for (auto step = std::bit_floor(static_cast<unsigned>(most - least)); step > 0; step /= 2) {
        // 2^128 is no float32.
        const auto higher = step < 128 ? power * std::exp2(step) : power * 0x1p64 * 0x1p64;
        power = where(greaterEqual(magnitude, higher), higher, power);
    }
    return power;
}

Tensor wrappedToBits(const Tensor& x, const LowBitType& type)
{
    const auto whole = cast(x, DType::Int64) - type.lowest();
    return binary(BinaryOp::And, whole, type.greatest() - type.lowest()) + type.lowest();
}

Tensor roundedToPower(const Call& call, const Tensor& x, const LowBitType& type)
{
    const auto mode = choice(call, "round_mode", {"up", "down", "nearest"});
    const auto magnitude = abs(x);
    // The lowest value is subnormal in float32, and a device may take it for zero in a product.
    const auto leastNormal = 2 * type.lowest();
    const auto below = binadeOf(magnitude, std::ilogb(leastNormal), std::ilogb(type.greatest()));
    const auto risesFrom = [&](const Operand& power, const Operand& midpoint) {
        return mode == "up" ? greater(magnitude, power) : greaterEqual(magnitude, midpoint);
    };
    auto power = below;
    auto lowest = fullLike(x, type.lowest());
    if (mode != "down") {
        power = where(risesFrom(below, below * 1.5), below * 2, below);
        lowest = where(binary(BinaryOp::And, greater(magnitude, 0), risesFrom(type.lowest(), 1.5 * type.lowest())),
            leastNormal, lowest);
    }
    power = where(less(magnitude, leastNormal), lowest, power);
    const bool saturates = call.attribute("saturate", true);
    power = where(greater(power, type.greatest()), saturates ? type.greatest() : lowBitNan, power);
    if (!saturates)
        power = where(binary(BinaryOp::Or, equal(magnitude, 0), less(magnitude, type.lowest())), lowBitNan, power);
    return where(equal(x, x), power, x);
}

Tensor roundedToSmallFloat(const Call& call, const Tensor& x, const LowBitType& type)
{
    using enum LowBitType::Specials;
    const auto step = binadeOf(abs(x), 1 - type.bias, std::ilogb(type.greatest())) * std::ldexp(1, -type.mantissaBits);
    auto rounded = unary(UnaryOp::Round, x / step) * step;
    const auto beyond = type.specials == None || call.attribute("saturate", true) ? type.greatest()
        : type.specials == Ieee ? std::numeric_limits<double>::infinity()
                                : lowBitNan;
    rounded = where(greater(abs(rounded), type.greatest()), sign(x) * beyond, rounded);
    if (type.specials == NegativeZeroIsNan)
        return where(equal(rounded, 0), 0, rounded);
    return type.specials == None ? where(equal(x, x), rounded, 0) : rounded;
}

} // namespace

const LowBitType* lowBitTarget(const Call& call, std::string_view attribute)
{
    const auto* stated = lowBitTypeNamed(elementTypeName(call.attribute(attribute, 0)));
    return stated != nullptr ? stated : lowBitTypeOf(call.layer());
}

Tensor castToLowBits(const Call& call, const Tensor& x, const LowBitType& type)
{
    if (!isFloating(type.holder))
        return cast(wrappedToBits(x, type), type.holder);
    const auto wide = cast(x.detached(), promote(x.dtype(), DType::Float32));
    return cast(
        type.isPowerOfTwo() ? roundedToPower(call, wide, type) : roundedToSmallFloat(call, wide, type), type.holder);
}

} // namespace tensorscope::onnx
