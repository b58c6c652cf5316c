#pragma once

#include "core/tensor/Tensor.h"

#include <algorithm>
#include <array>

namespace tensorscope::gpu {

/// Shaders see three spatial axes; those that a tensor lacks come first and have size 1.
using Spatial = std::array<std::int64_t, 3>;

inline Spatial spatial(std::span<const std::int64_t> values, std::int64_t missing)
{
    Spatial all{missing, missing, missing};
    std::ranges::copy_backward(values, all.end());
    return all;
}

/// The spatial part of a shape [N, C, …].
inline Spatial spatialSizes(const Shape& shape)
{
    return spatial(std::span(shape).subspan(2), 1);
}

inline Spatial spatialStrides(const Strides& strides)
{
    return spatial(std::span(strides).subspan(2), 0);
}

/// A Window over three axes.
struct SpatialWindow {
    explicit SpatialWindow(const Window& window)
        : size(spatial(window.size, 1)), strides(spatial(window.strides, 1)), dilations(spatial(window.dilations, 1)),
          padding(spatial(window.padBefore, 0))
    {
    }

    Spatial size;
    Spatial strides;
    Spatial dilations;
    Spatial padding;
};

/// At most how often the pooling shaders' three loops turn.
inline double turnsFor(const Window& window, bool gradient)
{
    double turns = 0;
    double outer = 1;
    for (auto i = window.size.size(); i < 3; ++i)
        turns += 2;
    for (std::size_t i = 0; i < window.size.size(); ++i) {
        const auto count =
            gradient ? (window.size[i] - 1) * window.dilations[i] / window.strides[i] + 1 : window.size[i];
        turns += outer * static_cast<double>(count + 1);
        outer *= static_cast<double>(count);
    }
    return turns;
}

} // namespace tensorscope::gpu
