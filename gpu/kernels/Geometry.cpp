#include "gpu/kernels/Geometry.h"

namespace tensorscope::gpu {

Axis axisOf(std::int64_t size, std::int64_t first, std::int64_t second, std::int64_t third)
{
    return {static_cast<std::int32_t>(size), static_cast<std::int32_t>(first), static_cast<std::int32_t>(second),
        static_cast<std::int32_t>(third)};
}

Geometry collapse(const Shape& shape, const Strides& first, const Strides& second, const Strides& third)
{
    Geometry axes;
    for (std::size_t i = 0; i < shape.size(); ++i) {
        if (shape[i] == 1)
            continue;
        auto axis = axisOf(shape[i], first[i], second.empty() ? 0 : second[i], third.empty() ? 0 : third[i]);
        const auto continues = [&](std::size_t operand) { return axes.back()[operand] == shape[i] * axis[operand]; };
        if (!axes.empty() && continues(1) && continues(2) && continues(3)) {
            axis[0] *= axes.back()[0];
            axes.pop_back();
        }
        axes.push_back(axis);
    }
    if (axes.empty())
        axes.push_back({1, 0, 0, 0});
    return axes;
}

Shape linesOf(Shape shape, std::size_t axis)
{
    shape[axis] = 1;
    return shape;
}

} // namespace tensorscope::gpu
