#include "core/operators/tensorflow/Spatial.h"

#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Resampling.h"
#include "core/operators/tensorflow/Families.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace tensorscope::tensorflow {
namespace {

constexpr std::int64_t longestResizedAxis = std::int64_t{1} << 26;

/// […, a, b] as [b, a, …].
Tensor asWeight(const Tensor& filter, const Tensor& x)
{
    if (filter.rank() != x.rank() || filter.size() == 0)
        fail("a filter of {} does not fit an input of {}", shapeText(filter.shape()), shapeText(x.shape()));
    return moveAxis(moveAxis(filter, -2, 0), -1, 0);
}

} // namespace

Window windowOn(const Shape& extent, const Shape& size, const Sliding& sliding)
{
    const auto checked = [&](const Shape& numbers, std::string_view what, std::int64_t least) {
        const auto outside = [&](std::int64_t number) { return number < least || number > Window::largestNumber; };
        if (numbers.size() != extent.size() || std::ranges::any_of(numbers, outside))
            fail("[{}] cannot be the {} of a window over {}", fmt::join(numbers, ", "), what, shapeText(extent));
        return numbers;
    };
    const bool isStated = sliding.padding == "explicit";
    const Shape none(extent.size());
    Window window{checked(size, "size", 1), checked(sliding.strides, "strides", 1),
        checked(sliding.dilations, "dilations", 1), isStated ? checked(sliding.before, "padding", 0) : none,
        isStated ? checked(sliding.after, "padding", 0) : none};
    for (std::size_t axis = 0; axis < extent.size(); ++axis) {
        if (sliding.padding == "causal")
            window.padBefore[axis] = window.span(axis) - 1;
        if (sliding.padding != "same")
            continue;
        const auto lastStart = (extent[axis] - 1) / window.strides[axis] * window.strides[axis];
        const auto total = std::max<std::int64_t>(lastStart + window.span(axis) - extent[axis], 0);
        window.padBefore[axis] = total / 2;
        window.padAfter[axis] = total - total / 2;
    }
    return window;
}

Tensor channelsFirst(const Tensor& x, bool channelsLast)
{
    return channelsLast ? moveAxis(x, -1, 1) : x;
}

Tensor channelsBack(const Tensor& x, bool channelsLast)
{
    return channelsLast ? moveAxis(x, 1, -1) : x;
}

Shape extentOf(const Shape& shape, bool channelsLast)
{
    if (shape.size() < 3 || shape.size() > 5)
        fail("expected a batch, 1 to 3 spatial axes and channels, but got {}", shapeText(shape));
    return channelsLast ? sizesBetween(shape, 1, shape.size() - 1) : sizesBetween(shape, 2, shape.size());
}

Tensor alongChannels(const Tensor& vector, const Tensor& x, bool channelsLast)
{
    if (vector.shape() != Shape{x.size(channelsLast ? -1 : 1)})
        fail("a parameter of {} does not fit the channels of {}", shapeText(vector.shape()), shapeText(x.shape()));
    return channelsLast ? vector : alignedAt(vector, 1, x.rank());
}

Tensor convolved(const Tensor& x, const Tensor& filter, const Tensor& bias, const Sliding& sliding)
{
    const auto extent = extentOf(x.shape(), sliding.channelsLast);
    const auto weight = asWeight(filter, x);
    const auto input = channelsFirst(x, sliding.channelsLast);
    const auto groups = input.size(1) / weight.size(1);
    if (groups < 1 || input.size(1) % weight.size(1) != 0 || weight.size(0) % groups != 0) {
        fail("cannot convolve {} with a filter of {}: the channels do not match", shapeText(x.shape()),
            shapeText(filter.shape()));
    }
    const auto window = windowOn(extent, extentOf(weight.shape(), false), sliding);
    return channelsBack(conv(input, weight, bias, window, groups), sliding.channelsLast);
}

Tensor convolvedDepthwise(const Tensor& x, const Tensor& filter, const Tensor& bias, const Sliding& sliding)
{
    if (filter.size(-2) != x.size(sliding.channelsLast ? -1 : 1))
        fail("a filter of {} does not fit the channels of {}", shapeText(filter.shape()), shapeText(x.shape()));
    auto shape = sizesBetween(filter.shape(), 0, filter.rank() - 2);
    shape.insert(shape.end(), {1, filter.size(-2) * filter.size(-1)});
    return convolved(x, reshape(filter, shape), bias, sliding);
}

Tensor convolvedBack(
    const Tensor& x, const Tensor& filter, const Tensor& bias, const Sliding& sliding, const Shape& extent)
{
    const auto given = extentOf(x.shape(), sliding.channelsLast);
    const auto weight = asWeight(filter, x);
    elementCount(extent);
    auto window = windowOn(extent, extentOf(weight.shape(), false), sliding);
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        const auto covered = elementCount(Shape{std::max<std::int64_t>(given[axis] - 1, 0), window.strides[axis]});
        window.padAfter[axis] = covered + window.span(axis) - window.padBefore[axis] - extent[axis];
    }
    return channelsBack(
        convTranspose(channelsFirst(x, sliding.channelsLast), weight, bias, window), sliding.channelsLast);
}

Tensor maxPooled(const Tensor& x, const Shape& size, const Sliding& sliding)
{
    const auto window = windowOn(extentOf(x.shape(), sliding.channelsLast), size, sliding);
    return channelsBack(pool(PoolOp::Maximum, channelsFirst(x, sliding.channelsLast), window), sliding.channelsLast);
}

Tensor positionsOfMaxima(const Tensor& x, const Shape& size, const Sliding& sliding)
{
    const auto window = windowOn(extentOf(x.shape(), sliding.channelsLast), size, sliding);
    return channelsBack(pool(PoolOp::ArgMaximum, channelsFirst(x, sliding.channelsLast), window), sliding.channelsLast);
}

Tensor dilated(const Tensor& x, const Tensor& filter, const Sliding& sliding)
{
    if (x.rank() != 4 || filter.rank() != 3 || filter.size(2) != x.size(3))
        fail("a filter of {} does not fit an input of {}", shapeText(filter.shape()), shapeText(x.shape()));
    const auto window = windowOn(extentOf(x.shape(), true), {filter.size(0), filter.size(1)}, sliding);
    const auto padded = pad(asFloating(x), {0, window.padBefore[0], window.padBefore[1], 0},
        {0, window.padAfter[0], window.padAfter[1], 0}, -std::numeric_limits<double>::infinity());
    const auto tapsAlong = [&](const Tensor& from, int side, std::int64_t tap) {
        const auto room = from.size(1 + side) - window.span(side);
        if (room < 0)
            fail("a window of {} does not fit in an input of {}", shapeText(window.size), shapeText(x.shape()));
        return narrow(
            from, 1 + side, tap * window.dilations[side], room / window.strides[side] + 1, window.strides[side]);
    };
    onnx::expectFewTurns(x.backend(), filter.size(0) * filter.size(1));
    Tensor result;
    for (std::int64_t row = 0; row < filter.size(0); ++row) {
        for (std::int64_t column = 0; column < filter.size(1); ++column) {
            const auto sum =
                tapsAlong(tapsAlong(padded, 0, row), 1, column) + narrow(narrow(filter, 0, row, 1), 1, column, 1);
            result = result ? maximum(result, sum) : sum;
        }
    }
    return result;
}

Tensor averagePooled(const Tensor& x, const Shape& size, const Sliding& sliding)
{
    auto counted = extentOf(x.shape(), sliding.channelsLast);
    const auto window = windowOn(counted, size, sliding);
    const auto sums = pool(PoolOp::Sum, channelsFirst(x, sliding.channelsLast), window);
    if (const Shape none(size.size()); window.padBefore == none && window.padAfter == none)
        return channelsBack(sums / static_cast<double>(elementCount(size)), sliding.channelsLast);
    counted.insert(counted.begin(), {1, 1});
    const auto counts = pool(PoolOp::Sum, full(counted, 1, sums.dtype(), x.backend()), window);
    return channelsBack(sums / counts, sliding.channelsLast);
}

Tensor resized(const Tensor& x, const Shape& extent, bool bilinear, PixelGrid grid)
{
    const auto outside = [](std::int64_t size) { return size < 1 || size > longestResizedAxis; };
    if (x.rank() != 4 || x.size(1) * x.size(2) == 0 || extent.size() != 2 || std::ranges::any_of(extent, outside))
        fail("cannot resize {} to [{}]", shapeText(x.shape()), fmt::join(extent, ", "));
    onnx::Resampling how{bilinear ? "linear" : "nearest", "asymmetric", "floor"};
    if (grid == PixelGrid::Centres)
        how.coordinates = bilinear ? "half_pixel" : "tf_half_pixel_for_nn";
    if (grid == PixelGrid::Corners)
        how = {how.mode, "align_corners", "round_prefer_ceil"};
    auto result = bilinear ? asFloating(x) : x;
    for (const auto axis : {2, 1}) {
        const auto [from, to] = std::pair(x.size(axis), extent[axis - 1]);
        if (from != to)
            result = onnx::resample(result, how, {axis, from, to, static_cast<double>(to) / static_cast<double>(from)});
    }
    return result;
}

} // namespace tensorscope::tensorflow
