#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace tensorscope {

/// The type of a tensor's elements. Bool takes one byte, which is 0 or 1.
enum class DType : std::uint8_t {
    Bool,
    UInt8,
    Int8,
    UInt16,
    Int16,
    UInt32,
    Int32,
    UInt64,
    Int64,
    Float16,
    BFloat16,
    Float32,
    Float64
};

/// Bytes per element.
std::size_t sizeOf(DType type);
/// NumPy's name for the type, such as "float32".
std::string_view nameOf(DType type);
/// The inverse of nameOf().
std::optional<DType> dtypeNamed(std::string_view name);
/// The type in which two types meet, by PyTorch's rules: floating beats integer, and wider beats narrower.
DType promote(DType a, DType b);

constexpr bool isFloating(DType type)
{
    return type >= DType::Float16;
}
constexpr bool isInteger(DType type)
{
    return type != DType::Bool && !isFloating(type);
}
constexpr bool isSigned(DType type)
{
    return isFloating(type) || type == DType::Int8 || type == DType::Int16 || type == DType::Int32
        || type == DType::Int64;
}

/// The DType of a built-in C++ type.
template <typename T>
constexpr DType dtypeOf()
{
    static_assert(std::is_arithmetic_v<T>);
    if constexpr (std::is_same_v<T, bool>) {
        return DType::Bool;
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? DType::Float32 : DType::Float64;
    } else if constexpr (sizeof(T) == 1) {
        return std::is_signed_v<T> ? DType::Int8 : DType::UInt8;
    } else if constexpr (sizeof(T) == 2) {
        return std::is_signed_v<T> ? DType::Int16 : DType::UInt16;
    } else if constexpr (sizeof(T) == 4) {
        return std::is_signed_v<T> ? DType::Int32 : DType::UInt32;
    } else {
        return std::is_signed_v<T> ? DType::Int64 : DType::UInt64;
    }
}

} // namespace tensorscope
