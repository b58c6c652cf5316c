#pragma once

#include "core/tensor/Elementwise.h"

#include <numbers>

/// The activations that several vocabularies have.
namespace tensorscope::onnx {

constexpr double seluAlpha = 1.6732632423543772;
constexpr double seluScale = 1.0507009873554805;

/// x where it is positive, else slope × x.
inline Tensor leakyUnit(const Tensor& x, const Operand& slope)
{
    return where(greater(x, 0), x, x * slope);
}

/// x where it is positive, else alpha × (exp(exponent) − 1).
inline Tensor exponentialUnit(const Tensor& x, double alpha, const Tensor& exponent)
{
    // The branch that is not taken must stay finite, or its gradient would be NaN.
    const auto positive = greater(x, 0);
    return where(positive, x, (exp(where(positive, 0, exponent)) - 1) * alpha);
}

/// From 0 at −3 to 1 at 3.
inline Tensor ramp(const Tensor& x)
{
    return clip(multiplyAdd(x, 1.0 / 6, 0.5), 0, 1);
}

inline Tensor approximateGelu(const Tensor& x)
{
    // (1 + tanh(u)) / 2 is sigmoid(2u).
    constexpr double scale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return x * sigmoid(x * multiplyAdd(x * x, 0.044715 * scale, scale));
}

} // namespace tensorscope::onnx
