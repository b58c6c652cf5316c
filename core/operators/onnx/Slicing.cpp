#include "core/operators/onnx/Slicing.h"

#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/tensor/Splitting.h"

#include <algorithm>
#include <numeric>

namespace tensorscope::onnx {
namespace {

Tensor concatenate(const Call& call)
{
    auto parts = allInputs(call);
    // PyTorch joins an empty vector with anything, and exports that as it is.
    const auto isEmptyVector = [](const Tensor& part) { return part.shape() == Shape{0}; };
    if (!std::ranges::all_of(parts, isEmptyVector))
        std::erase_if(parts, isEmptyVector);
    return concat(parts, call.version() < 4 ? call.attribute("axis", 1) : call.required<std::int64_t>("axis"));
}

Results split(const Call& call)
{
    const auto& x = call.input(0);
    const auto axis = call.attribute("axis", 0);
    const auto length = x.size(axis);
    const auto count = static_cast<std::int64_t>(call.outputCount());
    auto sizes = listArgument(call, "split", 1);
    if (sizes.empty() && count > 0 && (call.version() >= 18 || length % count == 0)) {
        const auto each = (length + count - 1) / count;
        for (std::int64_t i = 0; i < count; ++i)
            sizes.push_back(std::clamp<std::int64_t>(length - i * each, 0, each));
    }
    if (std::ssize(sizes) != count)
        fail("cannot split axis {} of {} into these {} parts", axis, shapeText(x.shape()), count);
    return splitInto(x, axis, sizes);
}

/// The axes that are given, or else the first so many.
Axes axesOrFirst(Axes axes, std::size_t count, std::size_t rank)
{
    if (axes.empty()) {
        axes.resize(count);
        std::iota(axes.begin(), axes.end(), 0);
    }
    return resolveAxes(axes, rank);
}

Tensor sliced(const Call& call)
{
    auto x = call.input(0);
    const auto starts = listArgument(call, "starts", 1);
    const auto ends = listArgument(call, "ends", 2);
    const auto axes = axesOrFirst(listArgument(call, "axes", 3), starts.size(), x.rank());
    const auto steps = call.hasInput(4) ? call.integers(4) : Integers(starts.size(), 1);
    if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size())
        fail("the starts, ends, axes and steps must be equally many");
    for (std::size_t i = 0; i < axes.size(); ++i)
        x = sliceAxis(x, axes[i], starts[i], ends[i], steps[i]);
    return x;
}

Tensor padded(const Call& call)
{
    auto x = call.input(0);
    const auto pads = listArgument(call, call.version() < 2 ? "paddings" : "pads", 1);
    const auto axes = axesOrFirst(listArgument(call, "axes", 3), x.rank(), x.rank());
    if (pads.size() != 2 * axes.size())
        fail("{} amounts of padding do not fit {} axes", pads.size(), axes.size());
    Shape before(x.rank());
    Shape after(x.rank());
    for (std::size_t i = 0; i < axes.size(); ++i) {
        before[axes[i]] = pads[i];
        after[axes[i]] = pads[i + axes.size()];
    }
    const auto mode = choice(call, "mode", {"constant", "reflect", "edge", "wrap"});
    if (mode == "constant") {
        return call.hasInput(2) && call.input(2).size() > 0 ? pad(x, before, after, call.input(2))
                                                            : pad(x, before, after, call.attribute("value", 0.0));
    }
    const auto cuts = [](Shape amounts) {
        for (auto& amount : amounts)
            amount = std::min<std::int64_t>(amount, 0);
        return amounts;
    };
    x = pad(x, cuts(before), cuts(after));
    for (const auto axis : axes) {
        if (before[axis] > 0 || after[axis] > 0)
            x = extend(x, axis, std::max<std::int64_t>(before[axis], 0), std::max<std::int64_t>(after[axis], 0), mode);
    }
    return x;
}

Tensor centerCropPad(const Call& call)
{
    const auto& x = call.input(0);
    const auto sizes = call.integers(1);
    const auto axes = axesOrFirst(call.attribute("axes", Axes{}), x.rank(), x.rank());
    if (sizes.size() != axes.size() || std::ranges::any_of(sizes, [](auto size) { return size < 0; }))
        fail("the sizes {} do not fit {} axes", shapeText(sizes), axes.size());
    Shape before(x.rank());
    Shape after(x.rank());
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const auto growth = sizes[i] - x.size(axes[i]);
        before[axes[i]] = growth / 2;
        after[axes[i]] = growth - growth / 2;
    }
    return pad(x, before, after);
}

} // namespace

Tensor sliceAxis(const Tensor& x, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step)
{
    const auto size = x.size(axis);
    if (step == 0)
        fail("a step cannot be 0");
    if (size == 0)
        return x;
    step = std::clamp(step, -size, size);
    const auto last = step > 0 ? size : size - 1;
    start = std::clamp<std::int64_t>(start < 0 ? start + size : start, 0, last);
    end = std::clamp<std::int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1, last);
    return narrow(x, axis, start, std::max<std::int64_t>((end - start + step + (step > 0 ? -1 : 1)) / step, 0), step);
}

Tensor extend(const Tensor& x, std::int64_t axis, std::int64_t before, std::int64_t after, std::string_view mode)
{
    const auto size = x.size(axis);
    if (size == 0 || before > maximumElements || after > maximumElements)
        fail("cannot pad axis {} of {} by {} and {} of its own elements", axis, shapeText(x.shape()), before, after);
    const auto exactly = [](std::int64_t number) { return static_cast<double>(number); };
    auto places = arange(before + size + after, DType::Int64, x.backend()) - exactly(before);
    if (mode == "edge" || size == 1) {
        places = clip(places, 0, exactly(size - 1));
    } else if (mode == "wrap") {
        places = binary(BinaryOp::Modulo, places, exactly(size));
    } else {
        const auto period = exactly(2 * size - 2);
        places = binary(BinaryOp::Modulo, places, period);
        places = minimum(places, period - places);
    }
    return take(x, places, axis);
}

void addSlicing(Table& table)
{
    table.add("CenterCropPad", centerCropPad, {.hostInputs = {1}});
    table.add("Concat", concatenate, {.kind = OpKind::Concatenation});
    table.add("Pad", padded,
        {.formula = &formulas::pad,
            .hostInputs = {1, 3},
            .takesSettings = true,
            .keepsScale = true,
            .placesValues = true});
    table.add("Slice", sliced, {.hostInputs = {1, 2, 3, 4}, .keepsScale = true, .placesValues = true});
    table.add("Split", split, {.formula = &formulas::split, .hostInputs = {1}, .keepsScale = true});
}

} // namespace tensorscope::onnx
