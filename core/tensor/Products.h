#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// numpy.matmul: leading axes broadcast, and a vector counts as a row or a column.
Tensor matmul(const Tensor& a, const Tensor& b);

// In a Window given to these functions, empty members mean stride 1, dilation 1, no padding and, for the
// convolutions, the weight's size. Tensors are [N, C, 1 to 3 spatial axes].

/// Cross-correlation with a weight [M, C/groups, …]. The bias may be left out.
Tensor conv(const Tensor& x, const Tensor& weight, const Tensor& bias, Window window = {}, std::int64_t groups = 1);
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

} // namespace tensorscope
