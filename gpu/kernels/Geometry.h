#pragma once

#include "core/tensor/Shape.h"

#include <array>

namespace tensorscope::gpu {

/// A row of the shaders' `axes`: as a rule, a size and the strides of up to three operands.
using Axis = std::array<std::int32_t, 4>;
using Geometry = std::vector<Axis>;

/// Narrows to 32 bits. Only the stride of an axis of size 1, which is never used, may not fit.
Axis axisOf(std::int64_t size, std::int64_t first, std::int64_t second = 0, std::int64_t third = 0);

/// The fewest axes, but at least one, that visit the same offsets in the same row-major order.
Geometry collapse(const Shape& shape, const Strides& first, const Strides& second = {}, const Strides& third = {});

/// The shape with size 1 along an axis: one element for each line along it.
Shape linesOf(Shape shape, std::size_t axis);

} // namespace tensorscope::gpu
