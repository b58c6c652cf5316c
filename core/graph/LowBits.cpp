#include "core/graph/LowBits.h"

#include "core/tensor/Error.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tensorscope {
namespace {

using Specials = LowBitType::Specials;

constexpr LowBitType lowBitTypes[]{{"int2", DType::Int8, 2}, {"uint2", DType::UInt8, 2}, {"int4", DType::Int8, 4},
    {"uint4", DType::UInt8, 4}, {"float4e2m1", DType::BFloat16, 4, 1, 1},
    {"float8e4m3fn", DType::BFloat16, 8, 3, 7, Specials::LastIsNan},
    {"float8e4m3fnuz", DType::BFloat16, 8, 3, 8, Specials::NegativeZeroIsNan},
    {"float8e5m2", DType::BFloat16, 8, 2, 15, Specials::Ieee},
    {"float8e5m2fnuz", DType::BFloat16, 8, 2, 16, Specials::NegativeZeroIsNan},
    {"float8e8m0", DType::Float32, 8, 0, 127, Specials::LastIsNan}};

unsigned codeCount(const LowBitType& type)
{
    return 1U << static_cast<unsigned>(type.bits);
}

/// Finds a number's code.
class CodeBook {
public:
    explicit CodeBook(const LowBitType& type)
    {
        for (unsigned code = 0; code < codeCount(type); ++code) {
            if (const auto value = type.valueOf(code); std::isnan(value))
                m_nan = m_nan.value_or(code);
            else if (value == 0 && std::signbit(value))
                m_negativeZero = code;
            else
                m_codes.emplace(value, code);
        }
    }

    /// Of two that are equally near, the even one. A finite number never gets an infinity's.
    unsigned nearest(double value) const
    {
        if (std::isnan(value))
            return m_nan.value_or(0);
        auto found = m_codes.lower_bound(value);
        if (found == m_codes.end()) {
            --found;
        } else if (found != m_codes.begin() && found->first != value) {
            const auto below = std::prev(found);
            const auto [down, up] = std::pair(value - below->first, found->first - value);
            found = down < up || (down == up && below->second % 2 == 0) ? below : found;
        }
        return found->first == 0 && std::signbit(value) ? m_negativeZero.value_or(found->second) : found->second;
    }

private:
    std::map<double, unsigned> m_codes;
    std::optional<unsigned> m_nan;
    std::optional<unsigned> m_negativeZero;
};

/// `codeAt` is given each row-major position.
template <typename CodeAt>
Data decodedCodes(const LowBitType& type, const Shape& shape, const CodeAt& codeAt)
{
    std::vector<double> values;
    for (unsigned code = 0; code < codeCount(type); ++code)
        values.push_back(type.valueOf(code));
    const auto table = Data::of(values).converted(type.holder);
    const auto width = sizeOf(type.holder);
    Data data(type.holder, shape);
    const auto from = table.bytes();
    const auto to = data.writableBytes();
    for (std::int64_t i = 0; i < data.size(); ++i)
        std::copy_n(&from[codeAt(i) * width], width, &to[i * width]);
    return data;
}

} // namespace

double LowBitType::valueOf(unsigned code) const
{
    constexpr auto nan = std::numeric_limits<double>::quiet_NaN();
    const auto half = codeCount(*this) / 2;
    if (!isFloating(holder))
        return isSigned(holder) && code >= half ? code - 2.0 * half : code;
    if (isPowerOfTwo())
        return code + 1 == 2 * half ? nan : std::ldexp(1, static_cast<int>(code) - bias);
    const auto steps = 1U << static_cast<unsigned>(mantissaBits);
    const auto magnitude = code % half;
    const auto exponent = static_cast<int>(magnitude / steps);
    const double sign = code < half ? 1 : -1;
    if (specials == Specials::Ieee && magnitude >= half - steps)
        return magnitude == half - steps ? sign * std::numeric_limits<double>::infinity() : nan;
    if ((specials == Specials::LastIsNan && magnitude == half - 1)
        || (specials == Specials::NegativeZeroIsNan && code == half))
        return nan;
    return sign
        * std::ldexp(magnitude % steps + (exponent > 0 ? steps : 0), std::max(exponent, 1) - bias - mantissaBits);
}

double LowBitType::lowest() const
{
    return isPowerOfTwo() ? valueOf(0) : isFloating(holder) ? -greatest() : isSigned(holder) ? -greatest() - 1 : 0;
}

double LowBitType::greatest() const
{
    auto code = codeCount(*this) / (isSigned(holder) && !isPowerOfTwo() ? 2 : 1) - 1;
    while (!std::isfinite(valueOf(code)))
        --code;
    return valueOf(code);
}

Data LowBitType::unpacked(std::span<const std::byte> bytes, const Shape& shape) const
{
    return decodedCodes(*this, shape, [&, mask = codeCount(*this) - 1](std::int64_t i) {
        return std::to_integer<unsigned>(bytes[i * bits / 8] >> (i * bits % 8)) & mask;
    });
}

std::string LowBitType::packed(const Data& values) const
{
    const CodeBook book(*this);
    std::string bytes(bytesFor(values.size()), '\0');
    for (std::int64_t i = 0; i < values.size(); ++i) {
        const auto value = values.at(i);
        const auto code = book.nearest(value);
        if (const auto kept = valueOf(code); kept != value && !(std::isnan(kept) && std::isnan(value)))
            fail("{} cannot hold the value {}", name, value);
        auto& byte = bytes[i * bits / 8];
        byte = static_cast<char>(static_cast<unsigned char>(byte) | code << static_cast<unsigned>(i * bits % 8));
    }
    return bytes;
}

Data LowBitType::nearestTo(const Data& values) const
{
    const CodeBook book(*this);
    return decodedCodes(*this, values.shape(), [&](std::int64_t i) { return book.nearest(values.at(i)); });
}

const LowBitType* lowBitTypeNamed(std::string_view name)
{
    const auto* found = std::ranges::find(lowBitTypes, name, &LowBitType::name);
    return found == std::end(lowBitTypes) ? nullptr : found;
}

const LowBitType* lowBitTypeOf(const Layer& layer)
{
    return lowBitTypeNamed(attributeIn<std::string>(layer.attributes, lowBitAttribute).value_or(""));
}

} // namespace tensorscope
