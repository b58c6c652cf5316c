#pragma once

#include "core/tensor/DType.h"

#include <bit>
#include <cmath>
#include <limits>

namespace tensorscope {

/// IEEE binary16 as it is stored. Arithmetic goes through float.
struct Float16 {
    std::uint16_t bits = 0;

    Float16() = default;
    explicit Float16(float value)
    {
        const auto word = std::bit_cast<std::uint32_t>(value);
        const auto magnitude = word & 0x7FFFFFFFU;
        std::uint32_t result = 0;
        if (magnitude > 0x7F800000U) {
            result = 0x7E00U;
        } else if (magnitude >= 0x47800000U) {
            result = 0x7C00U;
        } else if (magnitude < 0x38800000U) {
            // Adding 0.5 leaves a subnormal's bits, rounded to even, at the bottom of the sum.
            result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3F000000U;
        } else {
            result = (magnitude - 0x38000000U + 0xFFFU + ((magnitude >> 13U) & 1U)) >> 13U;
        }
        bits = static_cast<std::uint16_t>(result | ((word >> 16U) & 0x8000U));
    }
    explicit operator float() const
    {
        const std::uint32_t magnitude = bits & 0x7FFFU;
        std::uint32_t word = (magnitude << 13U) + 0x38000000U;
        if (magnitude >= 0x7C00U)
            word += 0x38000000U;
        else if (magnitude < 0x400U)
            word = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
        return std::bit_cast<float>(word | ((bits & 0x8000U) << 16U));
    }
};

/// The upper half of a float, as it is stored.
struct BFloat16 {
    std::uint16_t bits = 0;

    BFloat16() = default;
    explicit BFloat16(float value)
    {
        const auto word = std::bit_cast<std::uint32_t>(value);
        bits = static_cast<std::uint16_t>(std::isnan(value) ? 0x7FC0U : (word + 0x7FFFU + ((word >> 16U) & 1U)) >> 16U);
    }
    explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

template <typename T>
constexpr bool isHalf = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// Converts one element. Floats round to nearest even; they truncate to integers, saturating, with NaN as 0.
/// Integers wrap round. Anything but zero is true.
template <typename To, typename From>
To convertElement(From value)
{
    if constexpr (std::is_same_v<To, From>) {
        return value;
    } else if constexpr (isHalf<From>) {
        return convertElement<To>(static_cast<float>(value));
    } else if constexpr (isHalf<To>) {
        return To(static_cast<float>(value));
    } else if constexpr (std::is_same_v<To, bool>) {
        return value != 0;
    } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
        if (value >= static_cast<From>(std::numeric_limits<To>::max()))
            return std::numeric_limits<To>::max();
        if (value <= static_cast<From>(std::numeric_limits<To>::lowest()))
            return std::numeric_limits<To>::lowest();
        return std::isnan(value) ? To{0} : static_cast<To>(value);
    } else {
        return static_cast<To>(value);
    }
}

/// Calls `function.template operator()<T>()` with the C++ type that stores a dtype.
template <typename Function>
decltype(auto) withElementType(DType type, Function&& function)
{
    // clang-format off
    switch (type) {
    case DType::Bool: return function.template operator()<bool>();
    case DType::UInt8: return function.template operator()<std::uint8_t>();
    case DType::Int8: return function.template operator()<std::int8_t>();
    case DType::UInt16: return function.template operator()<std::uint16_t>();
    case DType::Int16: return function.template operator()<std::int16_t>();
    case DType::UInt32: return function.template operator()<std::uint32_t>();
    case DType::Int32: return function.template operator()<std::int32_t>();
    case DType::UInt64: return function.template operator()<std::uint64_t>();
    case DType::Int64: return function.template operator()<std::int64_t>();
    case DType::Float16: return function.template operator()<Float16>();
    case DType::BFloat16: return function.template operator()<BFloat16>();
    case DType::Float64: return function.template operator()<double>();
    case DType::Float32: break;
    }
    // clang-format on
    return function.template operator()<float>();
}

} // namespace tensorscope
