#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

/// The functions that networks apply most. Their float forms have no branches or calls, so loops over them
/// vectorise, and are right to a few units in the last place. Their double forms are the C library's.
namespace tensorscope::cpu::functions {

/// c0 + c1 x + c2 x² + …
template <typename... Rest>
float polynomial(float x, float first, Rest... rest)
{
    if constexpr (sizeof...(rest) == 0)
        return first;
    else
        return first + x * polynomial(x, rest...);
}

/// e^x as 2^exponent * (1 + fraction).
struct SplitExp {
    std::int32_t exponent;
    float fraction;
};

inline SplitExp splitExp(float x)
{
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    constexpr float rounder = 12582912.0F;
    constexpr float ln2High = 0.693359375F;
    constexpr auto ln2Low = static_cast<float>(std::numbers::ln2 - ln2High);
    const float shifted = x * std::numbers::log2e_v<float> + rounder;
    const float n = shifted - rounder;
    const float r = x - n * ln2High - n * ln2Low;
    return {static_cast<std::int32_t>(std::bit_cast<std::uint32_t>(shifted) - std::bit_cast<std::uint32_t>(rounder)),
        r + r * r * polynomial(r, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040)};
}

inline float powerOfTwo(std::int32_t exponent)
{
    return std::bit_cast<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
}

inline float exp(float x)
{
    // What would underflow is never computed, since that is slow and attention masks ask for it all the time.
    const bool vanishes = x < -104.0F;
    const auto [exponent, fraction] = splitExp(vanishes ? 0.0F : (x > 89.0F ? 89.0F : x));
    // Two factors reach the denormal numbers and infinity.
    const float result = (1 + fraction) * powerOfTwo(exponent >> 1) * powerOfTwo(exponent - (exponent >> 1));
    return vanishes ? 0.0F : result;
}

inline float tanh(float x)
{
    const float twice = 2 * std::abs(x);
    const auto [exponent, fraction] = splitExp(twice > 20.0F ? 20.0F : twice);
    const float scale = powerOfTwo(exponent);
    const float expMinusOne = scale * fraction + (scale - 1);
    return std::copysign(expMinusOne / (expMinusOne + 2), x);
}

/// erfc(x) for x >= 0. The polynomial is a least-squares fit of the relative error on 0…10.5.
inline float erfcOfPositive(float x)
{
    const float t = 2 / (2 + x);
    return t * exp(-x * x)
        * polynomial(t, 0.282066375F, 0.282820314F, 0.238942534F, 0.224216342F, -0.0947391167F, 0.415187091F,
            -0.663489401F, 0.424662262F, -0.121719837F, 0.0120534208F);
}

inline float erf(float x)
{
    const float size = std::abs(x);
    // Likewise a fit, on 0…1.
    const float near = size
        * polynomial(size * size, 1.12837911F, -0.37612626F, 0.112835824F, -0.0268536918F, 0.00518810051F,
            -0.000800819718F, 7.84726581e-05F);
    const float far = 1 - erfcOfPositive(size > 4.0F ? 4.0F : size);
    return std::copysign(size < 1.0F ? near : far, x);
}

inline float gelu(float x)
{
    // Further out the result would be subnormal, which makes the product that reads it ten times as slow. Other engines
    // round 1 + erf to 0 long before, so the slowness would be ours and not the model's.
    const bool isFar = std::abs(x) > 13.14625F;
    const float near = 0.5F * erfcOfPositive(isFar ? 0.0F : std::abs(x) * (std::numbers::sqrt2_v<float> / 2));
    const float tail = isFar ? 0.0F : near;
    return x * (x < 0 ? tail : 1 - tail);
}

inline double exp(double x)
{
    return std::exp(x);
}

inline double tanh(double x)
{
    return std::tanh(x);
}

inline double erf(double x)
{
    return std::erf(x);
}

inline double gelu(double x)
{
    return x * 0.5 * std::erfc(-x / std::numbers::sqrt2);
}

/// As other engines compute it, which gives 0 and no subnormal number once the power overflows.
inline float sigmoid(float x)
{
    const float low = x < -89.0F ? -89.0F : x;
    const auto [exponent, fraction] = splitExp(low > 30.0F ? -30.0F : -low);
    const float scale = powerOfTwo(exponent - 1);
    return 1 / (1 + 2 * (scale + scale * fraction));
}

inline double sigmoid(double x)
{
    return 1 / (1 + std::exp(-x));
}

template <typename T>
T softplus(T x)
{
    return std::max(x, T{0}) + std::log1p(std::exp(-std::abs(x)));
}

} // namespace tensorscope::cpu::functions
