#pragma once

#include "core/operators/Registry.h"

/// The arithmetic of integers that stand for real values: real = (integer - zero point) × scale.
/// Everywhere an empty zero point means 0.
namespace tensorscope::onnx {

/// Why the operators that give such integers have no gradient.
constexpr std::string_view roundedToIntegers = "it is quantised: rounding to integers is flat wherever it has a slope";

/// A scale or a zero point that broadcasts to x: one value, one for each position along the axis or, with a block
/// size, one for each run of so many positions. An empty one stays so.
Tensor spreadOver(const Tensor& x, const Tensor& parameter, std::int64_t axis, std::int64_t blockSize = 0);
/// An input that must be one value, as a scalar.
Tensor requiredScalar(const Call& call, std::size_t input);
/// The same; empty if it is left out.
Tensor scalarInput(const Call& call, std::size_t input);
/// A parameter of a product's left or right matrix: one value, or one for each row or column.
Tensor perRow(const Tensor& matrix, const Tensor& parameter);
Tensor perColumn(const Tensor& matrix, const Tensor& parameter);

/// Integers less their zero point, as int32 or float32.
Tensor centred(const Tensor& integers, const Tensor& zeroPoint, DType dtype);
/// The real values, as float32 unless the scale is wider.
Tensor dequantised(const Tensor& integers, const Tensor& scale, const Tensor& zeroPoint);
/// Rounds a number of steps, halves to even, adds the zero point, and saturates.
Tensor roundedTo(DType dtype, const Tensor& steps, const Tensor& zeroPoint);
/// x as uint8, with the scale and the zero point that span its values and 0.
Results dynamicallyQuantised(const Tensor& x);

} // namespace tensorscope::onnx
