#pragma once

#include "core/tensor/DType.h"

#include <cmath>
#include <limits>

/// Kernels are compiled for four types only. The others are widened on the way in and narrowed on the way out,
/// which rounds the halves once and wraps the integers round.
namespace tensorscope::cpu {

constexpr DType computeType(DType type)
{
    if (isFloating(type))
        return type == DType::Float64 ? type : DType::Float32;
    return type == DType::UInt64 ? type : DType::Int64;
}

/// Calls function(T{}) with the type in which a floating type is computed.
template <typename Function>
auto withFloatingType(DType type, Function function)
{
    return type == DType::Float64 ? function(double{}) : function(float{});
}

/// The same for any type.
template <typename Function>
auto withComputeType(DType type, Function function)
{
    if (isFloating(type))
        return withFloatingType(type, function);
    return type == DType::UInt64 ? function(std::uint64_t{}) : function(std::int64_t{});
}

/// The type in which T's sums and products overflow without undefined behaviour.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

template <typename T>
bool isNan(T x)
{
    if constexpr (std::is_floating_point_v<T>)
        return std::isnan(x);
    else
        return false;
}

/// The value that is below, or above, every other.
template <typename T>
constexpr T bottom = std::is_integral_v<T> ? std::numeric_limits<T>::lowest() : -std::numeric_limits<T>::infinity();
template <typename T>
constexpr T top = std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

inline constexpr auto plus = []<typename T>(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); };
inline constexpr auto minus = []<typename T>(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); };
inline constexpr auto times = []<typename T>(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); };
/// NaN wins.
inline constexpr auto larger = []<typename T>(T a, T b) { return isNan(b) ? b : (b > a ? b : a); };
inline constexpr auto smaller = []<typename T>(T a, T b) { return isNan(b) ? b : (b < a ? b : a); };

/// An order in which NaN is the largest value.
template <typename T>
bool isAbove(T a, T b)
{
    return a > b || (isNan(a) && !isNan(b));
}

} // namespace tensorscope::cpu
