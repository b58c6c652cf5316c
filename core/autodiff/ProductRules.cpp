#include "core/autodiff/RuleFamilies.h"

#include <algorithm>

namespace tensorscope::autodiff {
namespace {

Tensor biasGradient(const Tensor& g)
{
    auto axes = allAxes(g);
    std::erase(axes, 1);
    return sum(g, axes);
}

/// Spreads y back over a convolution's input, of which strides may have left the end unread.
Tensor spreadOver(const Shape& input, const Tensor& y, const Tensor& weight, Window window, std::int64_t groups)
{
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        window.padAfter[axis] = (y.shape()[axis + 2] - 1) * window.strides[axis] + window.span(axis)
            - window.padBefore[axis] - input[axis + 2];
    }
    return convTranspose(y, weight, {}, window, groups);
}

} // namespace

Tensor rule(const primitive::MatMul& product, const Site& at)
{
    const auto times = product.unrounded ? unroundedMatmul : matmul;
    if (at.slot == 0)
        return times(at.g, transpose(at.inputs[1]));
    // A weight that was read transposed gets its gradient in its own layout.
    const auto& strides = at.x().strides();
    return strides.back() > strides[strides.size() - 2] ? transpose(times(transpose(at.g), at.inputs[0]))
                                                        : times(transpose(at.inputs[0]), at.g);
}

Tensor rule(const primitive::Conv& convolution, const Site& at)
{
    const auto& [window, groups] = convolution;
    if (at.slot == 0)
        return spreadOver(at.x().shape(), at.g, at.inputs[1], window, groups);
    return at.slot == 1 ? convWeightGradient(at.inputs[0], at.g, window, groups) : biasGradient(at.g);
}

Tensor rule(const primitive::ConvTranspose& convolution, const Site& at)
{
    if (at.slot == 2)
        return biasGradient(at.g);
    // Negative padding added a rim that no input reaches.
    auto window = convolution.window;
    const auto takeRim = [](Shape& padding) {
        Shape cut{0, 0};
        for (auto& amount : padding)
            amount -= cut.emplace_back(std::min<std::int64_t>(amount, 0));
        return cut;
    };
    const auto g = pad(at.g, takeRim(window.padBefore), takeRim(window.padAfter));
    return at.slot == 0 ? conv(g, at.inputs[1], {}, window, convolution.groups)
                        : convWeightGradient(g, at.inputs[0], window, convolution.groups);
}

Tensor rule(const primitive::ConvWeightGradient& convolution, const Site& at)
{
    const auto& [window, groups] = convolution;
    return at.slot == 0 ? spreadOver(at.x().shape(), at.inputs[1], at.g, window, groups)
                        : conv(at.inputs[0], at.g, {}, window, groups);
}

Tensor rule(const primitive::Pool& pooled, const Site& at)
{
    const auto positions = pooled.op == PoolOp::Sum ? Tensor() : pool(PoolOp::ArgMaximum, at.x(), pooled.window);
    return poolGradient(at.g, positions, at.x().shape(), pooled.window);
}

Tensor rule(const primitive::PoolGradient& pooled, const Site& at)
{
    if (at.inputs.size() == 1)
        return pool(PoolOp::Sum, at.g, pooled.window);
    const auto& positions = at.inputs[1];
    const Shape lines{at.g.size(0), at.g.size(1), -1};
    const auto picked = gather(reshape(at.g, lines), reshape(positions, lines), 2);
    return where(less(positions, 0), 0, reshape(picked, positions.shape()));
}

} // namespace tensorscope::autodiff
