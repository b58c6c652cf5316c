#pragma once

#include "core/graph/Graph.h"

/// The element types of 8 bits or fewer that no backend stores. Their values are held exactly in a wider DType, so a
/// value of such a type has both: a `dtype`, and the type's name as its `foreignType`.
namespace tensorscope {

struct LowBitType {
    /// What the codes mean that are no ordinary numbers.
    enum class Specials : std::uint8_t {
        None,
        Ieee, ///< the greatest exponent is for infinities and NaN
        LastIsNan, ///< the code whose exponent and mantissa are all ones
        NegativeZeroIsNan
    };

    std::string_view name; ///< ONNX's
    DType holder;
    int bits;
    int mantissaBits = 0;
    int bias = 0;
    Specials specials = Specials::None;

    /// Whether it has only an exponent, and neither a sign nor a zero.
    bool isPowerOfTwo() const { return isFloating(holder) && mantissaBits == 0; }
    double valueOf(unsigned code) const;
    /// Its extremes, among the finite values.
    double lowest() const;
    double greatest() const;
    /// What so many values take, packed.
    std::uint64_t bytesFor(std::int64_t count) const { return (static_cast<std::uint64_t>(count) * bits + 7) / 8; }

    /// From bytesFor() bytes, in which the first value has the lowest bits.
    Data unpacked(std::span<const std::byte> bytes, const Shape& shape) const;
    /// The inverse. Fails for a value that the type does not have.
    std::string packed(const Data& values) const;
    /// The nearest values that it has, in the holder.
    Data nearestTo(const Data& values) const;
};

/// Null for any other type.
const LowBitType* lowBitTypeNamed(std::string_view name);
inline const LowBitType* lowBitTypeOf(const Value& value)
{
    return value.dtype ? lowBitTypeNamed(value.foreignType) : nullptr;
}

/// An operator sees only tensors. So where an input's low-bit type bears on what a layer does, the reader states that
/// type's name in this attribute, which no file has.
constexpr auto lowBitAttribute = "low_bit_type";
/// Null if the layer has no such attribute.
const LowBitType* lowBitTypeOf(const Layer& layer);

} // namespace tensorscope
