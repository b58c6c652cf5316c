#include "core/operators/onnx/Windows.h"

#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope::onnx {
namespace {

bool liesWithin(const Shape& numbers, std::int64_t least)
{
    return std::ranges::all_of(
        numbers, [&](std::int64_t number) { return number >= least && number <= Window::largestNumber; });
}

} // namespace

Shape perAxis(const Call& call, std::string_view attribute, std::size_t axes, std::int64_t usual)
{
    auto numbers = call.attribute(attribute, Shape{});
    if (numbers.empty())
        numbers.assign(axes, usual);
    if (numbers.size() != axes || !liesWithin(numbers, usual))
        fail("the attribute {} must be {} numbers from {} to {}", attribute, axes, usual, Window::largestNumber);
    return numbers;
}

Window windowOver(const Call& call, Shape size)
{
    const auto axes = size.size();
    if (!liesWithin(size, 1))
        fail("a window cannot be {}", shapeText(size));
    const auto pads = autoPad(call) == "NOTSET" ? perAxis(call, "pads", 2 * axes, 0) : Shape(2 * axes);
    return {std::move(size), perAxis(call, "strides", axes, 1), perAxis(call, "dilations", axes, 1),
        sizesBetween(pads, 0, axes), sizesBetween(pads, axes, 2 * axes)};
}

Window statedWindow(const Call& call, Shape size)
{
    const auto& input = call.input(0).shape();
    const auto axes = size.size();
    if (axes + 2 != input.size() || !liesWithin(size, 1))
        fail("a window of {} does not fit an input of {}", shapeText(size), shapeText(input));
    if (axes > 3)
        throw Unsupported("a window over more than 3 axes is not supported");
    return windowOver(call, std::move(size));
}

Window paddedWindow(const Call& call, Shape size)
{
    auto window = statedWindow(call, std::move(size));
    const auto mode = autoPad(call);
    for (std::size_t axis = 0; axis < window.size.size() && mode.starts_with("SAME"); ++axis) {
        const auto input = call.input(0).shape()[axis + 2];
        const auto lastStart = (input - 1) / window.strides[axis] * window.strides[axis];
        const auto total = std::max<std::int64_t>(lastStart + extent(window, axis) - input, 0);
        window.padBefore[axis] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
        window.padAfter[axis] = total - window.padBefore[axis];
    }
    return window;
}

std::string autoPad(const Call& call)
{
    return choice(call, "auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
}

std::int64_t extent(const Window& window, std::size_t axis)
{
    return window.span(axis);
}

Shape windowCounts(const Window& window, const Shape& sizes)
{
    Shape counts;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const auto room = sizes[axis] + window.padBefore[axis] + window.padAfter[axis] - extent(window, axis);
        if (room < 0)
            fail("a window of {} does not fit in {}", shapeText(window.size), shapeText(sizes));
        counts.push_back(room / window.strides[axis] + 1);
    }
    return counts;
}

Window withCeiling(Window window, const Shape& input)
{
    for (std::size_t axis = 0; axis < window.size.size(); ++axis) {
        const auto end = window.padBefore[axis] + input[axis + 2];
        const auto stride = window.strides[axis];
        const auto room = end + window.padAfter[axis] - extent(window, axis);
        auto lastStart = (room + stride - 1) / stride * stride;
        lastStart -= lastStart >= end ? stride : 0;
        window.padAfter[axis] = std::max<std::int64_t>(lastStart + extent(window, axis) - end, 0);
    }
    return window;
}

Tensor meanOverWindows(const Tensor& x, const Window& stated, Window window, bool countsPadding)
{
    const auto sums = pool(PoolOp::Sum, x, window);
    // The divisor is the same pool over ones, which cover the stated padding if that counts.
    auto counted = x.shape();
    counted[0] = counted[1] = 1;
    for (std::size_t axis = 0; axis < window.size.size() && countsPadding; ++axis) {
        const auto after = std::min(stated.padAfter[axis], window.padAfter[axis]);
        counted[axis + 2] += std::exchange(window.padBefore[axis], 0) + after;
        window.padAfter[axis] -= after;
    }
    const Shape none(window.size.size());
    if (window.padBefore == none && window.padAfter == none)
        return sums / static_cast<double>(elementCount(window.size));
    return sums / maximum(pool(PoolOp::Sum, full(counted, 1, sums.dtype(), x.backend()), window), 1);
}

Tensor tapPositions(const Window& window, const Shape& counts, std::size_t axis, Backend& backend)
{
    const auto along = [&](const Shape& sizes, std::int64_t step) {
        const auto line = arange(sizes[axis], DType::Int64, backend) * static_cast<double>(step);
        return reshape(broadcastTo(alignedAt(line, axis, sizes.size()), sizes), {elementCount(sizes)});
    };
    const auto taps = along(window.size, window.dilations[axis]) - static_cast<double>(window.padBefore[axis]);
    return unsqueeze(taps, {1}) + along(counts, window.strides[axis]);
}

} // namespace tensorscope::onnx
