#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// The same elements under another shape, in which one size may be -1. Copies only if the strides need it.
Tensor reshape(const Tensor& x, Shape shape);
/// Axis i of the result is axis order[i] of x.
Tensor permute(const Tensor& x, const Axes& order);
/// Swaps two axes.
Tensor transpose(const Tensor& x, std::int64_t first = -2, std::int64_t second = -1);
/// Moves one axis, keeping the order of the others.
Tensor moveAxis(const Tensor& x, std::int64_t from, std::int64_t to);
/// Repeats x to exactly this shape.
Tensor broadcastTo(const Tensor& x, const Shape& shape);
/// Takes `sizes` elements along each axis, from `starts` on, `steps` apart. All must lie within x.
Tensor slice(const Tensor& x, const Shape& starts, const Shape& sizes, const Shape& steps);
/// The same along one axis.
Tensor narrow(const Tensor& x, std::int64_t axis, std::int64_t start, std::int64_t size, std::int64_t step = 1);
/// Reverses an axis.
Tensor flip(const Tensor& x, std::int64_t axis);
/// Removes axes of size 1.
Tensor squeeze(const Tensor& x, const Axes& axes);
/// Adds axes of size 1, at positions that count in the result.
Tensor unsqueeze(const Tensor& x, const Axes& axes);

} // namespace tensorscope
