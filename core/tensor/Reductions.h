#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// 0, 1, … rank-1.
Axes allAxes(const Tensor& x);

/// Reduces over these axes; over none if the list is empty. No values give the operation's identity, or a NaN mean.
Tensor reduce(ReduceOp op, const Tensor& x, const Axes& axes, bool keepAxes = false);

inline Tensor sum(const Tensor& x, const Axes& axes, bool keepAxes = false)
{
    return reduce(ReduceOp::Sum, x, axes, keepAxes);
}
inline Tensor mean(const Tensor& x, const Axes& axes, bool keepAxes = false)
{
    return reduce(ReduceOp::Mean, x, axes, keepAxes);
}

/// The int64 position of the first, or last, extreme along an axis.
Tensor argMaximum(const Tensor& x, std::int64_t axis, bool keepAxis = false, bool last = false);
Tensor argMinimum(const Tensor& x, std::int64_t axis, bool keepAxis = false, bool last = false);
/// The inclusive running Sum or Product.
Tensor scan(ReduceOp op, const Tensor& x, std::int64_t axis);
/// The int64 positions that sort each line, stably.
Tensor argSort(const Tensor& x, std::int64_t axis, bool descending = false);
Tensor softmax(const Tensor& x, std::int64_t axis);
Tensor logSoftmax(const Tensor& x, std::int64_t axis);
/// (x - mean) / sqrt(variance + epsilon) over all axes from firstAxis on; x / sqrt(mean(x²) + epsilon) if not centred.
Tensor normalize(const Tensor& x, std::int64_t firstAxis, double epsilon, bool centred = true);

} // namespace tensorscope
