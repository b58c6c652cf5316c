#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// numpy.matmul: leading axes broadcast, and a vector counts as a row or a column.
Tensor matmul(const Tensor& a, const Tensor& b);
/// The same without Precision::Half, nor has its gradient: for coordinates, and for whole numbers held as floats.
Tensor unroundedMatmul(const Tensor& a, const Tensor& b);

// In a Window given to these functions, empty members mean stride 1, dilation 1, no padding and, for the
// convolutions, the weight's size. Tensors are [N, C, 1 to 3 spatial axes].

/// Cross-correlation with a weight [M, C/groups, …]. The bias may be left out.
Tensor conv(const Tensor& x, const Tensor& weight, const Tensor& bias, Window window = {}, std::int64_t groups = 1);
/// The same without Precision::Half, a bias or a gradient: for whole numbers held as floats.
Tensor unroundedConv(const Tensor& x, const Tensor& weight, Window window = {}, std::int64_t groups = 1);
/// The adjoint of conv(), with a weight [C, M/groups, …]. Each axis of the result has
/// (size - 1) * stride + (window - 1) * dilation + 1 - padBefore - padAfter elements; padding may be negative.
Tensor convTranspose(
    const Tensor& x, const Tensor& weight, const Tensor& bias, Window window = {}, std::int64_t groups = 1);
/// The gradient of conv()'s weight, given its input and its result's gradient. The window needs its size.
Tensor convWeightGradient(const Tensor& x, const Tensor& upstream, Window window, std::int64_t groups = 1);
/// Pools over each position at which the window fits the padded input. An average is a Sum times a factor.
Tensor pool(PoolOp op, const Tensor& x, Window window);
/// The gradient of a Sum pool's input or, given ArgMaximum's positions, of a Maximum pool's.
Tensor poolGradient(const Tensor& upstream, const Tensor& positions, const Shape& inputShape, Window window);

// The exact int32 products of int8 or uint8 tensors, each less a zero point of its own type, which may be left out.
// They are empty for other tensors, and where the backend has no kernel for bytes.

/// Of matrices. The zero points broadcast to them: a's is the same along a row, and b's along a column.
Tensor byteMatmul(const Tensor& a, const Tensor& aZeroPoint, const Tensor& b, const Tensor& bZeroPoint);
/// x has one zero point, which is also its padding. The weight has one, or one for each filter.
Tensor byteConv(const Tensor& x, const Tensor& xZeroPoint, const Tensor& weight, const Tensor& weightZeroPoint,
    Window window = {}, std::int64_t groups = 1);

} // namespace tensorscope
