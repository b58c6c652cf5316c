#include "core/operators/tensorflow/Families.h"

#include "core/tensor/Splitting.h"

#include <algorithm>

namespace tensorscope::tensorflow {
namespace {

/// The widths of the masks of StridedSlice.
constexpr std::size_t mostSliceEntries = 32;

Tensor joinedBeforeAxis(const Call& call)
{
    const auto last = std::max<std::size_t>(call.inputs().size(), 1) - 1;
    return concat(inputsBetween(call, 0, last), integerInput(call, last));
}

Tensor packed(const Call& call)
{
    const auto axis = call.attribute("axis", 0);
    auto parts = allInputs(call);
    for (auto& part : parts)
        part = unsqueeze(part, {axis});
    return concat(parts, axis);
}

Results unpacked(const Call& call)
{
    const auto x = moveAxis(call.input(0), call.attribute("axis", 0), 0);
    // Keras does not always say how many parts there are, and its layer then has only those that are read.
    if (const auto count = static_cast<std::int64_t>(call.outputCount());
        call.attribute("num", -1) < 0 ? x.size(0) != count : x.size(0) < count)
        fail("cannot unpack {} into {} parts", shapeText(call.input(0).shape()), count);
    return onnx::unstacked(x);
}

/// One of the sizes may be -1, for the rest.
Results partsOf(const Tensor& x, std::int64_t axis, Integers sizes)
{
    auto rest = x.size(axis);
    for (const auto size : sizes)
        rest -= std::clamp<std::int64_t>(size, 0, maximumElements);
    if (const auto open = std::ranges::find(sizes, -1); open != sizes.end())
        *open = std::exchange(rest, 0);
    return splitInto(x, axis, sizes);
}

Results splitEvenly(const Call& call)
{
    const auto axis = integerInput(call, 0);
    const auto count = std::max<std::int64_t>(static_cast<std::int64_t>(call.outputCount()), 1);
    return partsOf(call.input(1), axis, Integers(count, call.input(1).size(axis) / count));
}

Tensor block(const Call& call)
{
    const auto& x = call.input(0);
    const auto starts = call.integers(1);
    auto sizes = call.integers(2);
    if (starts.size() != x.rank() || sizes.size() != x.rank())
        fail("a slice of {} needs a start and a size for each axis", shapeText(x.shape()));
    for (std::size_t axis = 0; axis < x.rank(); ++axis)
        sizes[axis] = sizes[axis] == -1 && starts[axis] >= 0 ? x.shape()[axis] - starts[axis] : sizes[axis];
    return slice(x, starts, sizes, Shape(x.rank(), 1));
}

/// Python's x[begin:end:step] along an axis.
Tensor stepped(const Tensor& x, std::int64_t axis, std::optional<std::int64_t> begin, std::optional<std::int64_t> end,
    std::int64_t step)
{
    const auto size = x.size(axis);
    if (step == 0)
        fail("a stride cannot be 0");
    if (size == 0)
        return x;
    step = std::clamp(step, -size, size);
    const std::int64_t least = step > 0 ? 0 : -1;
    const auto within = [&](std::int64_t place) {
        return std::clamp(place < 0 ? place + size : place, least, least + size);
    };
    const auto first = begin ? within(*begin) : step > 0 ? 0 : size - 1;
    const auto stop = end ? within(*end) : step > 0 ? size : -1;
    const auto count = std::max<std::int64_t>((stop - first + step + (step > 0 ? -1 : 1)) / step, 0);
    return narrow(x, axis, count > 0 ? first : 0, count, step);
}

Tensor stridedSlice(const Call& call)
{
    auto x = call.input(0);
    const auto [begins, ends, strides] = std::array{call.integers(1), call.integers(2), call.integers(3)};
    const auto count = begins.size();
    if (ends.size() != count || strides.size() != count || count > mostSliceEntries)
        fail("the begins, ends and strides must be equally many, and at most {}", mostSliceEntries);
    const auto has = [&](std::string_view mask, std::size_t entry) {
        return ((static_cast<std::uint64_t>(call.attribute(mask, 0)) >> entry) & 1U) != 0;
    };
    std::int64_t axis = 0;
    for (std::size_t entry = 0; entry < count; ++entry) {
        if (has("ellipsis_mask", entry)) {
            auto resumed = std::ssize(x.shape());
            for (auto later = entry + 1; later < count; ++later)
                resumed -= has("new_axis_mask", later) ? 0 : 1;
            axis = std::max(axis, resumed);
        } else if (has("new_axis_mask", entry)) {
            x = unsqueeze(x, {axis++});
        } else if (has("shrink_axis_mask", entry)) {
            const auto place = begins[entry];
            if (place < -x.size(axis) || place >= x.size(axis))
                fail("there is no position {} along an axis of {}", place, x.size(axis));
            x = squeeze(narrow(x, axis, place < 0 ? place + x.size(axis) : place, 1), {axis});
        } else {
            x = stepped(x, axis++, has("begin_mask", entry) ? std::nullopt : std::optional(begins[entry]),
                has("end_mask", entry) ? std::nullopt : std::optional(ends[entry]), strides[entry]);
        }
    }
    return x;
}

/// The amounts before and after each axis.
std::pair<Shape, Shape> paddingOf(const Call& call)
{
    const auto rank = std::ssize(call.input(0).shape());
    expectShape(call, 1, {rank, 2});
    std::pair<Shape, Shape> amounts;
    for (const auto amount : call.integers(1)) {
        if (amount < 0 || amount > maximumElements)
            fail("it cannot pad by {}", amount);
        (amounts.first.size() == amounts.second.size() ? amounts.first : amounts.second).push_back(amount);
    }
    return amounts;
}

Tensor padded(const Call& call)
{
    const auto [before, after] = paddingOf(call);
    return call.hasInput(2) ? pad(call.input(0), before, after, call.input(2)) : pad(call.input(0), before, after);
}

Tensor mirrored(const Call& call)
{
    const auto [before, after] = paddingOf(call);
    const auto edge = choice(call, "mode", {"REFLECT", "SYMMETRIC"}) == "REFLECT" ? 1 : 0;
    auto x = call.input(0);
    for (std::int64_t axis = 0; axis < std::ssize(before); ++axis) {
        const auto most = std::max(before[axis], after[axis]);
        if (most == 0)
            continue;
        if (most > x.size(axis) - edge)
            fail("axis {} of {} is too short to mirror {}", axis, shapeText(call.input(0).shape()), most);
        const auto backwards = flip(x, axis);
        x = concat({narrow(backwards, axis, x.size(axis) - edge - before[axis], before[axis]), x,
                       narrow(backwards, axis, edge, after[axis])},
            axis);
    }
    return x;
}

Tensor reversed(const Call& call)
{
    auto x = call.input(0);
    for (const auto axis : onnx::resolveAxes(call.integers(1), x.rank()))
        x = flip(x, axis);
    return x;
}

Tensor band(const Call& call)
{
    const auto& x = call.input(0);
    const auto rows = unsqueeze(arange(x.size(-2), DType::Int64, call.backend()), {1});
    const auto diagonals = arange(x.size(-1), DType::Int64, call.backend()) - rows;
    const auto reach = [&](std::size_t input) {
        const auto count = numberInput(call, input);
        return count < 0 ? static_cast<double>(maximumElements) : count;
    };
    return where(binary(BinaryOp::And, greaterEqual(diagonals, -reach(1)), lessEqual(diagonals, reach(2))), x, 0);
}

} // namespace

void addSlicing(Table& table)
{
    const auto joinedAfterAxis = [](const Call& call) {
        return concat(inputsBetween(call, 1, call.inputs().size()), integerInput(call, 0));
    };
    table.add(
        "Concat", joinedAfterAxis, {.kind = OpKind::Concatenation, .formula = &formulas::chainRule, .hostInputs = {0}});
    table.add("ConcatV2", joinedBeforeAxis, {.kind = OpKind::Concatenation});
    table.add("MatrixBandPart", band, {.hostInputs = {1, 2}});
    table.add("MirrorPad", mirrored, {.formula = &formulas::pad, .hostInputs = {1}});
    table.add("Pack", packed, {.formula = "Concat"});
    table.add(
        "Pad", padded, {.formula = &formulas::pad, .hostInputs = {1}, .takesSettings = true, .placesValues = true});
    table.add(
        "PadV2", padded, {.formula = &formulas::pad, .hostInputs = {1}, .takesSettings = true, .placesValues = true});
    table.add("ReverseV2", reversed, {.hostInputs = {1}});
    table.add("Slice", block, {.hostInputs = {1, 2}, .placesValues = true});
    table.add("Split", splitEvenly, {.formula = &formulas::splitAfterAxis, .hostInputs = {0}});
    table.add("SplitV",
        [](const Call& call) { return partsOf(call.input(0), integerInput(call, 2), call.integers(1)); },
        {.formula = &formulas::split, .hostInputs = {1, 2}});
    table.add("StridedSlice", stridedSlice, {.formula = "Slice", .hostInputs = {1, 2, 3}, .placesValues = true});
    table.add("Unpack", unpacked, {.formula = &formulas::split});
}

} // namespace tensorscope::tensorflow
