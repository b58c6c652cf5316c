#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Spatial.h"

#include <cmath>

namespace tensorscope::gpu {

namespace {

/// As shaders/include/window.glsl reads it.
Geometry geometryOf(
    const SpatialWindow& window, const Shape& large, const Shape& small, const Tensor& read, const Tensor& positions)
{
    Geometry axes;
    for (std::size_t i = 0; i < 2; ++i)
        axes.push_back(axisOf(large[i], read.strides()[i], positions.strides()[i]));
    for (std::size_t i = 0; i < 3; ++i) {
        axes.push_back(axisOf(spatialSizes(large)[i], spatialSizes(small)[i], spatialStrides(read.strides())[i],
            spatialStrides(positions.strides())[i]));
    }
    for (std::size_t i = 0; i < 3; ++i)
        axes.push_back(axisOf(window.size[i], window.strides[i], window.dilations[i], window.padding[i]));
    return axes;
}

} // namespace

Tensor compute(Launcher& gpu, const primitive::Pool& kernel, Inputs inputs, const TensorType& type)
{
    const auto& x = inputs[0];
    auto result = gpu.allocate(type);
    gpu.launch({programFor("pool", x.dtype(), x.dtype()), divideUp(result.size(), groupSize), &result, {&x},
        geometryOf(SpatialWindow(kernel.window), x.shape(), type.shape, x, x),
        {result.size(), static_cast<std::int64_t>(kernel.op)}, effortOf(std::llround(turnsFor(kernel.window, false)))});
    return result;
}

Tensor compute(Launcher& gpu, const primitive::PoolGradient& kernel, Inputs inputs, const TensorType& type)
{
    const auto& y = inputs[0];
    const auto* positions = optionalInput(inputs, 1);
    auto result = gpu.allocate(type);
    gpu.launch({programFor("pool_gradient", y.dtype(), y.dtype()), divideUp(result.size(), groupSize), &result,
        {&y, positions}, geometryOf(SpatialWindow(kernel.window), type.shape, y.shape(), y, positions ? *positions : y),
        {result.size()}, effortOf(std::llround(turnsFor(kernel.window, true)))});
    return result;
}

} // namespace tensorscope::gpu
