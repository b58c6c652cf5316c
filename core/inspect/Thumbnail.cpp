#include "core/inspect/Thumbnail.h"

#include "core/tensor/Operations.h"

namespace tensorscope {
namespace {

constexpr std::int64_t longestSide = 64;

std::int64_t shrinkFactor(std::int64_t size, std::int64_t limit)
{
    return (size + limit - 1) / limit;
}

} // namespace

Tensor thumbnail(const Tensor& tensor, const AxisList& known)
{
    const auto axes = guessAxes(tensor.shape(), known);
    const auto stack = stackOfPlanes(tensor, axes);
    const auto& shape = stack.shape();
    auto plane = mean(cast(stack, DType::Float32), {0});

    const bool isLine = axes.rows == PlaneAxes::none;
    const Shape factors{
        shrinkFactor(shape[1], longestSide), shrinkFactor(shape[2], isLine ? longestSide * longestSide : longestSide)};
    if (const auto area = static_cast<double>(elementCount(factors)); area > 1)
        plane =
            squeeze(pool(PoolOp::Sum, unsqueeze(plane, {0, 1}), {.size = factors, .strides = factors}) / area, {0, 1});
    return isLine ? reshape(plane, {-1}) : plane;
}

} // namespace tensorscope
