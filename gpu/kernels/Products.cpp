#include "gpu/kernels/Contraction.h"
#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Spatial.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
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

Contraction contractionOf(const primitive::MatMul& /*kernel*/, Inputs inputs, const TensorType& type)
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
    return product;
}

Contraction contractionOf(const primitive::Conv& kernel, Inputs inputs, const TensorType& type)
{
    const SpatialWindow window(kernel.window);
    auto convolution = convolutionOf(inputs, kernel.groups, 0, type.shape);
    for (std::size_t i = 0; i < 3; ++i) {
        auto& axis = convolution.spatial[i];
        axis.origin = -window.padding[i];
        axis.columnStep = window.strides[i];
        axis.termStep = window.dilations[i];
    }
    return convolution;
}

Contraction contractionOf(const primitive::ConvTranspose& kernel, Inputs inputs, const TensorType& type)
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
    return convolution;
}

Contraction contractionOf(const primitive::ConvWeightGradient& kernel, Inputs inputs, const TensorType& type)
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
    // Where a window of one tap visits every position, and one stride reaches them all, no window is needed.
    const auto isOne = [](std::int64_t number) { return number == 1; };
    if (std::ranges::all_of(window.size, isOne) && std::ranges::all_of(window.strides, isOne)
        && spatialSizes(x.shape()) == spatialSizes(y.shape())) {
        if (const auto terms = collapse(linesOf(x.shape(), 1), x.strides(), y.strides()); terms.size() == 1) {
            gradient.term = {terms[0][0], terms[0][1], terms[0][2]};
            gradient.spatial = {};
        }
    }
    return gradient;
}

/// A tensor's values in row-major order as a vector, if one stride reaches them all.
Tensor asVector(const Tensor& x)
{
    const auto axes = collapse(x.shape(), x.strides());
    return axes.size() > 1 ? Tensor() : Tensor(x.buffer(), {x.dtype(), {x.size()}}, {axes[0][1]}, x.offset());
}

/// The zero points of a product's columns, if every batch has the same.
Tensor ofEveryBatch(const Tensor& x)
{
    for (std::size_t axis = 0; axis + 1 < x.rank(); ++axis) {
        if (x.shape()[axis] > 1 && x.strides()[axis] != 0)
            return {};
    }
    return {x.buffer(), {x.dtype(), {x.size(-1)}}, {x.strides().back()}, x.offset()};
}

} // namespace

Tensor compute(Launcher& gpu, const primitive::MatMul& kernel, Inputs inputs, const TensorType& type)
{
    return contract(gpu, contractionOf(kernel, inputs, type), type);
}

Tensor compute(Launcher& gpu, const primitive::Conv& kernel, Inputs inputs, const TensorType& type)
{
    return contract(gpu, contractionOf(kernel, inputs, type), type);
}

Tensor compute(Launcher& gpu, const primitive::ConvTranspose& kernel, Inputs inputs, const TensorType& type)
{
    return contract(gpu, contractionOf(kernel, inputs, type), type);
}

Tensor compute(Launcher& gpu, const primitive::ConvWeightGradient& kernel, Inputs inputs, const TensorType& type)
{
    return contract(gpu, contractionOf(kernel, inputs, type), type);
}

Tensor multiply(Launcher& gpu, const KernelCall& call, Inputs inputs, const TensorType& type, const Epilogue* epilogue)
{
    auto contraction = std::visit(
        [&](const auto& which) -> Contraction {
            if constexpr (requires { contractionOf(which, inputs, type); })
                return contractionOf(which, inputs, type);
            else
                throw std::logic_error("the kernel is not a product");
        },
        call.kernel);
    contraction.precision = call.way == KernelCall::Way::Half ? Precision::Half : Precision::Full;
    contraction.epilogue = epilogue;
    return contract(gpu, contraction, type);
}

Tensor computeOnBytes(Launcher& gpu, const Kernel& kernel, Inputs inputs, const TensorType& type)
{
    const auto* convolution = std::get_if<primitive::Conv>(&kernel);
    const auto ofRows = asVector(inputs[convolution ? 3 : 2]);
    const auto ofColumns = convolution ? asVector(inputs[2]) : ofEveryBatch(inputs[3]);
    if (!gpu.capabilities().byteDots || !ofRows || !ofColumns)
        return {};
    auto contraction = convolution ? contractionOf(*convolution, inputs.first(2), type)
                                   : contractionOf(primitive::MatMul{}, inputs.first(2), type);
    contraction.firstZeroPoints = &ofRows;
    contraction.secondZeroPoints = &ofColumns;
    return contract(gpu, contraction, type);
}

} // namespace tensorscope::gpu
