#include "gpu/kernels/Contraction.h"
#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Spatial.h"

#include <numeric>
#include <utility>

namespace tensorscope::gpu {

namespace {

/// The sizes and strides of a contraction's spatial axes, from its operands and its result.
std::array<Contraction::SpatialAxis, 3> spatialAxesOf(const Tensor& first, const Tensor& second, const Shape& result)
{
    const auto resultStrides = spatialStrides(contiguousStrides(result));
    std::array<Contraction::SpatialAxis, 3> axes{};
    for (std::size_t i = 0; i < 3; ++i) {
        axes[i] = {.secondSize = spatialSizes(second.shape())[i],
            .secondStride = spatialStrides(second.strides())[i],
            .resultSize = spatialSizes(result)[i],
            .resultStride = resultStrides[i],
            .taps = spatialSizes(first.shape())[i],
            .tapStride = spatialStrides(first.strides())[i]};
    }
    return axes;
}

/// What Conv and ConvTranspose share. They differ in which axis of the weight is the result's channel.
Contraction convolutionOf(Inputs inputs, std::int64_t groups, std::size_t rowAxis, const Shape& shape)
{
    const auto& x = inputs[0];
    const auto& weight = inputs[1];
    const auto strides = contiguousStrides(shape);
    const auto rows = shape[1] / groups;
    const auto channels = x.shape()[1] / groups;
    return {.first = &weight,
        .second = &x,
        .bias = optionalInput(inputs, 2),
        .batches = {axisOf(
            groups, weight.shape()[0] / groups * weight.strides()[0], channels * x.strides()[1], rows * strides[1])},
        .rows = rows,
        .rowStride = weight.strides()[rowAxis],
        .resultRowStride = strides[1],
        .column = {shape[0], x.strides()[0], strides[0]},
        .term = {channels, x.strides()[1], weight.strides()[1 - rowAxis]},
        .spatial = spatialAxesOf(weight, x, shape)};
}

} // namespace

Tensor compute(Launcher& gpu, const primitive::MatMul& /*kernel*/, Inputs inputs, const TensorType& type)
{
    const auto& a = inputs[0];
    const auto& b = inputs[1];
    const auto row = a.rank() - 2;
    const auto column = a.rank() - 1;
    const auto strides = contiguousStrides(type.shape);
    Contraction product{.first = &a,
        .second = &b,
        .batches = collapse({type.shape.begin(), type.shape.end() - 2}, a.strides(), b.strides(), strides),
        .rows = type.shape[row],
        .rowStride = a.strides()[row],
        .resultRowStride = strides[row],
        .column = {type.shape[column], b.strides()[column], 1},
        .term = {a.shape()[column], b.strides()[row], a.strides()[column]}};
    // A stack of matrices times one matrix is one taller product, which fills its tiles better.
    if (auto& last = product.batches.back();
        last[2] == 0 && (product.rows == 1 || last[1] == product.rows * product.rowStride)) {
        if (product.rows == 1)
            product.rowStride = last[1];
        product.rows *= std::exchange(last[0], 1);
    }
    return contract(gpu, product, type);
}

Tensor compute(Launcher& gpu, const primitive::Conv& kernel, Inputs inputs, const TensorType& type)
{
    const SpatialWindow window(kernel.window);
    auto convolution = convolutionOf(inputs, kernel.groups, 0, type.shape);
    for (std::size_t i = 0; i < 3; ++i) {
        auto& axis = convolution.spatial[i];
        axis.origin = -window.padding[i];
        axis.columnStep = window.strides[i];
        axis.termStep = window.dilations[i];
    }
    return contract(gpu, convolution, type);
}

Tensor compute(Launcher& gpu, const primitive::ConvTranspose& kernel, Inputs inputs, const TensorType& type)
{
    const SpatialWindow window(kernel.window);
    auto convolution = convolutionOf(inputs, kernel.groups, 1, type.shape);
    for (std::size_t i = 0; i < 3; ++i) {
        const auto stride = window.strides[i];
        const auto padding = window.padding[i];
        const auto common = std::gcd(stride, window.dilations[i]);
        auto& axis = convolution.spatial[i];
        // padding = origin × stride − shift, with a shift from 0 to below the stride.
        axis.origin = padding > 0 ? divideUp(padding, stride) : padding / stride;
        axis.shift = axis.origin * stride - padding;
        axis.columnStep = 1;
        axis.termStep = -window.dilations[i] / common;
        axis.phases = stride;
        axis.tapGap = stride / common;
        axis.dilation = window.dilations[i];
    }
    return contract(gpu, convolution, type);
}

Tensor compute(Launcher& gpu, const primitive::ConvWeightGradient& kernel, Inputs inputs, const TensorType& type)
{
    const auto& x = inputs[0];
    const auto& y = inputs[1];
    const SpatialWindow window(kernel.window);
    const auto strides = contiguousStrides(type.shape);
    const auto rows = type.shape[0] / kernel.groups;
    const auto channels = type.shape[1];
    Contraction gradient{.first = &y,
        .second = &x,
        .batches = {axisOf(kernel.groups, rows * y.strides()[1], channels * x.strides()[1], rows * strides[0])},
        .rows = rows,
        .rowStride = y.strides()[1],
        .resultRowStride = strides[0],
        .column = {channels, x.strides()[1], strides[1]},
        .term = {x.shape()[0], x.strides()[0], y.strides()[0]},
        .spatial = spatialAxesOf(y, x, type.shape)};
    for (std::size_t i = 0; i < 3; ++i) {
        auto& axis = gradient.spatial[i];
        axis.origin = -window.padding[i];
        axis.columnStep = window.dilations[i];
        axis.termStep = window.strides[i];
    }
    return contract(gpu, gradient, type);
}

} // namespace tensorscope::gpu
