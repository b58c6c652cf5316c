#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// One value, repeated without memory.
Tensor full(const Shape& shape, double value, DType dtype, Backend& backend);
/// The same with x's shape, type and backend.
Tensor fullLike(const Tensor& x, double value);
/// 0, 1, … count-1.
Tensor arange(std::int64_t count, DType dtype, Backend& backend);

/// x in another type; x itself if it has that type.
Tensor cast(const Tensor& x, DType dtype);
/// x in row-major order; x itself if it is so already.
Tensor contiguous(const Tensor& x);
/// Joins tensors along an axis.
Tensor concat(const std::vector<Tensor>& parts, std::int64_t axis);
/// Adds a scalar tensor's value at both ends of each axis. Negative amounts cut.
Tensor pad(const Tensor& x, const Shape& before, const Shape& after, const Tensor& fill);
Tensor pad(const Tensor& x, const Shape& before, const Shape& after, double fill = 0);

/// result[…, i, …] = x[…, indices[…, i, …], …], as torch.gather. Off the axis, the indices may be smaller than x.
Tensor gather(const Tensor& x, const Tensor& indices, std::int64_t axis);
/// Replaces an axis by the indices' axes, as numpy.take.
Tensor take(const Tensor& x, const Tensor& indices, std::int64_t axis);
/// x with updates combined at the places that gather() would read.
Tensor scatter(const Tensor& x, const Tensor& indices, const Tensor& updates, std::int64_t axis,
    ScatterOp op = ScatterOp::Replace);
/// x with a part in the place of its elements from `start` on along an axis; `start` is one int64. It alone of all
/// operations may write into x's own buffer, so nothing else may hold that, and x is not to be used afterwards. No
/// gradient passes.
Tensor overwrite(const Tensor& x, const Tensor& part, std::int64_t axis, const Tensor& start);

} // namespace tensorscope
