#include "core/tensor/Products.h"

#include "core/tensor/Apply.h"
#include "core/tensor/Backend.h"
#include "core/tensor/Error.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Views.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

Shape spatial(const Shape& shape)
{
    if (shape.size() < 3 || shape.size() > 5)
        fail("expected a batch, channels and 1 to 3 spatial axes, but got {}", shapeText(shape));
    return {shape.begin() + 2, shape.end()};
}

/// Fills in the defaults and checks the ranges.
void complete(Window& window, std::size_t axes, std::int64_t leastPadding = 0)
{
    const auto settle = [&](Shape& numbers, std::string_view what, std::int64_t usual, std::int64_t least) {
        if (numbers.empty())
            numbers.assign(axes, usual);
        const auto outside = [&](std::int64_t number) { return number < least || number > Window::largestNumber; };
        if (numbers.size() != axes || std::ranges::any_of(numbers, outside))
            fail("[{}] cannot be the {} of a window over {} axes", fmt::join(numbers, ", "), what, axes);
    };
    settle(window.size, "size", 0, 1);
    settle(window.strides, "strides", 1, 1);
    settle(window.dilations, "dilations", 1, 1);
    settle(window.padBefore, "padding", 0, leastPadding);
    settle(window.padAfter, "padding", 0, leastPadding);
}

void completeFor(Window& window, const Tensor& x, const Tensor& weight, std::int64_t leastPadding = 0)
{
    const auto axes = spatial(x.shape()).size();
    if (weight.rank() != x.rank() || (!window.size.empty() && window.size != spatial(weight.shape())))
        fail("a weight of {} does not fit an input of {}", shapeText(weight.shape()), shapeText(x.shape()));
    window.size = spatial(weight.shape());
    complete(window, axes, leastPadding);
}

/// The shape that results from sliding a window over an input.
Shape slide(const Shape& input, std::int64_t channels, const Window& window)
{
    Shape shape{input[0], channels};
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        const auto room = input[axis + 2] + window.padBefore[axis] + window.padAfter[axis] - window.span(axis);
        if (room < 0 || input[axis + 2] == 0)
            fail("a window of {} does not fit in an input of {}", shapeText(window.size), shapeText(input));
        shape.push_back(room / window.strides[axis] + 1);
    }
    return shape;
}

DType floatingType(const Tensor& a, const Tensor& b)
{
    const auto dtype = promote(a.dtype(), b.dtype());
    return isFloating(dtype) ? dtype : DType::Float32;
}

Tensor applyConvolution(
    const Kernel& kernel, const Tensor& x, const Tensor& weight, const Tensor& bias, const TensorType& result)
{
    std::vector inputs{cast(x, result.dtype), cast(weight, result.dtype)};
    if (bias) {
        if (bias.shape() != Shape{result.shape[1]})
            fail("a bias of {} does not fit {} output channels", shapeText(bias.shape()), result.shape[1]);
        inputs.push_back(cast(bias, result.dtype));
    }
    return applyKernel(kernel, std::move(inputs), result);
}

Shape withMatrix(Shape batch, std::int64_t rows, std::int64_t columns)
{
    batch.insert(batch.end(), {rows, columns});
    return batch;
}

Tensor multiplied(primitive::MatMul kernel, const Tensor& a, const Tensor& b)
{
    if (a.rank() == 0 || b.rank() == 0 || a.size(-1) != b.size(b.rank() == 1 ? -1 : -2))
        fail("cannot multiply {} by {}", shapeText(a.shape()), shapeText(b.shape()));
    if (b.rank() == 1)
        return squeeze(multiplied(kernel, a, unsqueeze(b, {1})), {-1});
    if (a.rank() == 1)
        return squeeze(multiplied(kernel, unsqueeze(a, {0}), b), {-2});

    const auto batch =
        broadcastShapes({a.shape().begin(), a.shape().end() - 2}, {b.shape().begin(), b.shape().end() - 2});
    const auto promoted = promote(a.dtype(), b.dtype());
    const auto depth = a.size(-1);
    const TensorType result{
        promoted == DType::Bool ? DType::Int64 : promoted, withMatrix(batch, a.size(-2), b.size(-1))};
    if (depth == 0)
        return full(result.shape, 0, result.dtype, meetingPlace(a.backend(), b.backend()));
    // A batch times one matrix is one tall product, and so is its gradient.
    if (a.rank() > 2 && b.rank() == 2)
        return reshape(multiplied(kernel, reshape(a, {a.size() / depth, depth}), b), result.shape);
    return applyKernel(kernel,
        {broadcastTo(cast(a, result.dtype), withMatrix(batch, a.size(-2), depth)),
            broadcastTo(cast(b, result.dtype), withMatrix(batch, depth, b.size(-1)))},
        result);
}

/// Completes the window, and gives the type of a convolution's result.
TensorType convolvedType(const Tensor& x, const Tensor& weight, Window& window, std::int64_t groups)
{
    completeFor(window, x, weight);
    if (groups < 1 || weight.size(0) % groups != 0 || x.size(1) % groups != 0 || x.size(1) / groups != weight.size(1)) {
        fail("cannot convolve {} with a weight of {}{}: the channels do not match", shapeText(x.shape()),
            shapeText(weight.shape()), groups == 1 ? "" : fmt::format(" in {} groups", groups));
    }
    if (x.size(1) == 0)
        fail("an input of {} has no channels", shapeText(x.shape()));
    const auto promoted = promote(x.dtype(), weight.dtype());
    return {isFloating(promoted) ? promoted : DType::Int32, slide(x.shape(), weight.size(0), window)};
}

bool areBytes(const Tensor& x, const Tensor& zeroPoint)
{
    return (x.dtype() == DType::Int8 || x.dtype() == DType::UInt8) && x.size() > 0
        && (!zeroPoint || zeroPoint.dtype() == x.dtype());
}

/// A zero point, or 0, on a backend.
Tensor zeroPointOf(const Tensor& x, const Tensor& zeroPoint, Backend& backend)
{
    return zeroPoint ? zeroPoint.to(backend) : full({}, 0, x.dtype(), backend);
}

} // namespace

Tensor matmul(const Tensor& a, const Tensor& b)
{
    return multiplied({}, a, b);
}

Tensor unroundedMatmul(const Tensor& a, const Tensor& b)
{
    return multiplied({.unrounded = true}, a, b);
}

Tensor conv(const Tensor& x, const Tensor& weight, const Tensor& bias, Window window, std::int64_t groups)
{
    const auto result = convolvedType(x, weight, window, groups);
    return applyConvolution(primitive::Conv{std::move(window), groups}, x, weight, bias, result);
}

Tensor unroundedConv(const Tensor& x, const Tensor& weight, Window window, std::int64_t groups)
{
    const auto result = convolvedType(x, weight, window, groups);
    auto& backend = meetingPlace(x.backend(), weight.backend());
    const std::array inputs{
        cast(x.detached(), result.dtype).to(backend), cast(weight.detached(), result.dtype).to(backend)};
    return backend.runIn(Precision::Full, primitive::Conv{std::move(window), groups}, inputs, result);
}

Tensor byteMatmul(const Tensor& a, const Tensor& aZeroPoint, const Tensor& b, const Tensor& bZeroPoint)
{
    if (!areBytes(a, aZeroPoint) || !areBytes(b, bZeroPoint) || a.rank() < 2 || b.rank() < 2
        || a.size(-1) != b.size(-2))
        return {};
    const auto batch =
        broadcastShapes({a.shape().begin(), a.shape().end() - 2}, {b.shape().begin(), b.shape().end() - 2});
    auto& backend = meetingPlace(a.backend(), b.backend());
    const auto [rows, depth, columns] = std::array{a.size(-2), a.size(-1), b.size(-1)};
    const std::array inputs{broadcastTo(a.to(backend), withMatrix(batch, rows, depth)),
        broadcastTo(b.to(backend), withMatrix(batch, depth, columns)),
        broadcastTo(zeroPointOf(a, aZeroPoint, backend), withMatrix(batch, rows, 1)),
        broadcastTo(zeroPointOf(b, bZeroPoint, backend), withMatrix(batch, 1, columns))};
    return backend.runOnBytes(primitive::MatMul{}, inputs, {DType::Int32, withMatrix(batch, rows, columns)});
}

Tensor byteConv(const Tensor& x, const Tensor& xZeroPoint, const Tensor& weight, const Tensor& weightZeroPoint,
    Window window, std::int64_t groups)
{
    if (!areBytes(x, xZeroPoint) || !areBytes(weight, weightZeroPoint))
        return {};
    const auto result = convolvedType(x, weight, window, groups);
    auto& backend = meetingPlace(x.backend(), weight.backend());
    const std::array inputs{x.to(backend), weight.to(backend), reshape(zeroPointOf(x, xZeroPoint, backend), {}),
        broadcastTo(reshape(zeroPointOf(weight, weightZeroPoint, backend), {-1}), {weight.size(0)})};
    return backend.runOnBytes(primitive::Conv{std::move(window), groups}, inputs, result);
}

Tensor convTranspose(const Tensor& x, const Tensor& weight, const Tensor& bias, Window window, std::int64_t groups)
{
    completeFor(window, x, weight, -Window::largestNumber);
    if (groups < 1 || groups > x.size(1) || x.size(1) % groups != 0 || x.size(1) != weight.size(0)) {
        fail("cannot spread {} with a weight of {} in {} groups: the channels do not match", shapeText(x.shape()),
            shapeText(weight.shape()), groups);
    }
    Shape shape{x.size(0), weight.size(1) * groups};
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        const auto size = x.shape()[axis + 2];
        shape.push_back(elementCount(Shape{std::max<std::int64_t>(size - 1, 0), window.strides[axis]})
            + window.span(axis) - window.padBefore[axis] - window.padAfter[axis]);
        if (size == 0 || shape.back() < 1)
            fail("the padding leaves nothing of an input of {}", shapeText(x.shape()));
    }
    return applyConvolution(
        primitive::ConvTranspose{window, groups}, x, weight, bias, {floatingType(x, weight), shape});
}

Tensor convWeightGradient(const Tensor& x, const Tensor& upstream, Window window, std::int64_t groups)
{
    complete(window, spatial(x.shape()).size());
    if (upstream.rank() != x.rank() || upstream.shape() != slide(x.shape(), upstream.size(1), window) || groups < 1
        || x.size(1) % groups != 0 || upstream.size(1) % groups != 0) {
        fail("{} is not the shape of this convolution of {}", shapeText(upstream.shape()), shapeText(x.shape()));
    }
    TensorType result{floatingType(x, upstream), {upstream.size(1), x.size(1) / groups}};
    result.shape.insert(result.shape.end(), window.size.begin(), window.size.end());
    if (x.size(0) == 0)
        return full(result.shape, 0, result.dtype, meetingPlace(x.backend(), upstream.backend()));
    return applyKernel(
        primitive::ConvWeightGradient{window, groups}, {cast(x, result.dtype), cast(upstream, result.dtype)}, result);
}

Tensor pool(PoolOp op, const Tensor& x, Window window)
{
    complete(window, spatial(x.shape()).size());
    const auto input = op == PoolOp::Sum || x.dtype() == DType::Bool ? cast(x, floatingType(x, x)) : x;
    return applyKernel(primitive::Pool{window, op}, {input},
        {op == PoolOp::ArgMaximum ? DType::Int64 : input.dtype(), slide(x.shape(), x.size(1), window)});
}

Tensor poolGradient(const Tensor& upstream, const Tensor& positions, const Shape& inputShape, Window window)
{
    complete(window, spatial(inputShape).size());
    if (upstream.shape() != slide(inputShape, inputShape[1], window)
        || (positions && positions.shape() != upstream.shape()))
        fail("{} is not the shape of this pooling of {}", shapeText(upstream.shape()), shapeText(inputShape));
    std::vector inputs{cast(upstream, floatingType(upstream, upstream))};
    if (positions)
        inputs.push_back(cast(positions, DType::Int64));
    const TensorType result{inputs.front().dtype(), inputShape};
    return applyKernel(primitive::PoolGradient{window}, std::move(inputs), result);
}

} // namespace tensorscope
