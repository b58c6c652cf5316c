#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope::cpu {

/// Axes in the order in which they lie in memory, outermost first.
using Order = std::vector<std::size_t>;

Order rowMajor(std::size_t rank);
/// Axis 1 innermost, as the window kernels want it.
Order channelsLast(std::size_t rank);
/// The order of these strides. Axes of size 1 and repeated ones, which have no say, keep their places.
Order orderOf(const Shape& shape, const Strides& strides);
inline Order orderOf(const Tensor& tensor)
{
    return orderOf(tensor.shape(), tensor.strides());
}
/// The order in which a result is best written, given inputs of its shape: that of the one with the most elements.
Order preferredOrder(std::span<const Tensor> inputs);

/// The strides that leave no gaps.
Strides denseStrides(const Shape& shape, const Order& order);
bool isDense(const Tensor& tensor, const Order& order);
/// Whether it is one element, repeated.
bool isUniform(const Tensor& tensor);
/// The part of a tensor that begins at a position.
Tensor region(const Tensor& tensor, const Shape& start, Shape shape);

} // namespace tensorscope::cpu
