#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

/// The boxes of non-maximum suppression.
namespace tensorscope::onnx {

/// In float32, as ties with the threshold are decided in the boxes' own type.
struct DetectionBox {
    std::array<float, 2> low;
    std::array<float, 2> high;

    float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

/// From two opposite corners, or from the centre and the sides.
inline DetectionBox detectionBox(std::span<const float> numbers, bool byCentre)
{
    DetectionBox box{};
    for (const auto axis : {0, 1}) {
        const auto [first, second] = std::pair(numbers[axis], numbers[axis + 2]);
        box.low[axis] = byCentre ? first - second / 2 : std::min(first, second);
        box.high[axis] = byCentre ? first + second / 2 : std::max(first, second);
    }
    return box;
}

inline float intersectionOverUnion(const DetectionBox& a, const DetectionBox& b)
{
    float shared = 1;
    for (const auto axis : {0, 1})
        shared *= std::max(std::min(a.high[axis], b.high[axis]) - std::max(a.low[axis], b.low[axis]), 0.0F);
    return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

} // namespace tensorscope::onnx
