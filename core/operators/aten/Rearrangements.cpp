#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/operators/onnx/Slicing.h"

#include <algorithm>

namespace tensorscope::aten {
namespace {

Tensor joined(const Arguments& a)
{
    auto parts = a.wholeList("tensors");
    auto dtype = parts.front().dtype();
    for (const auto& part : parts)
        dtype = promote(dtype, part.dtype());
    // An empty vector goes with anything.
    const auto first = parts.front();
    std::erase_if(parts, [](const Tensor& part) { return part.shape() == Shape{0}; });
    return cast(parts.empty() ? first : concat(parts, a.integer("dim", 0)), dtype);
}

Tensor piled(const Arguments& a)
{
    auto parts = a.wholeList("tensors");
    for (auto& part : parts)
        part = unsqueeze(part, {a.integer("dim", 0)});
    return concat(parts, a.integer("dim", 0));
}

Results ofOneShape(std::vector<Tensor> tensors)
{
    Shape shape;
    for (const auto& each : tensors)
        shape = broadcastShapes(shape, each.shape());
    for (auto& each : tensors)
        each = broadcastTo(each, shape);
    return tensors;
}

Results grids(const Arguments& a)
{
    auto lines = a.wholeList("tensors");
    const bool swaps = a.choice("indexing", {"ij", "xy"}) == "xy" && lines.size() > 1;
    for (std::size_t i = 0; i < lines.size(); ++i)
        lines[i] = alignedAt(withAnAxis(lines[i]), swaps && i < 2 ? 1 - i : i, lines.size());
    return ofOneShape(lines);
}

/// Puts copies of an axis one after the other, or else copies of each of its elements.
Tensor repeatedAlong(const Tensor& x, std::int64_t axis, std::int64_t times, bool eachElement)
{
    if (times == 1)
        return x;
    const auto along = resolveAxis(axis, x.rank());
    auto shape = x.shape();
    shape[along] = elementCount(Shape{shape[along], times});
    const auto place = along + (eachElement ? 1 : 0);
    const Shape halves{countBetween(x.shape(), 0, place), 1, countBetween(x.shape(), place, x.rank())};
    return reshape(broadcastTo(reshape(x, halves), {halves[0], times, halves[2]}), shape);
}

Tensor tiled(const Arguments& a)
{
    auto x = a.self();
    const auto times = a.integers(a.has("repeats") ? "repeats" : "dims");
    while (x.rank() < times.size())
        x = unsqueeze(x, {0});
    for (auto axis = -std::ssize(times); axis < 0; ++axis)
        x = repeatedAlong(x, axis, times.end()[axis], false);
    return x;
}

Tensor interleaved(const Arguments& a)
{
    const auto counts = a.isTensor("repeats") ? a.tensor("repeats") : Tensor();
    auto x = a.has("self") ? a.self() : arange(a.tensor("repeats").size(), counts.dtype(), a.backend());
    x = a.has("dim") ? x : reshape(x, {x.size()});
    const auto axis = a.integer("dim", 0);
    if (!counts || counts.size() == 1)
        return repeatedAlong(x, axis, a.integer("repeats"), true);
    if (counts.size() != x.size(axis))
        fail("{} counts do not fit axis {} of {}", counts.size(), axis, shapeText(x.shape()));
    Integers positions;
    for (std::int64_t position = 0; const auto count : a.integers("repeats")) {
        onnx::expectRoomForTable(a.backend(), {std::ssize(positions) + elementCount({&count, 1})});
        positions.insert(positions.end(), count, position++);
    }
    return take(x, Tensor::from(Data::of(positions), a.backend()), axis);
}

Tensor flipped(const Arguments& a)
{
    auto x = withAnAxis(a.self());
    for (const auto axis : a.integers("dims"))
        x = flip(x, axis);
    return reshape(x, a.self().shape());
}

Tensor rolled(const Arguments& a)
{
    const auto shifts = a.integers("shifts");
    auto axes = a.integers("dims");
    auto x = axes.empty() ? reshape(a.self(), {a.self().size()}) : a.self();
    axes = axes.empty() ? Axes{0} : axes;
    if (axes.size() != shifts.size())
        fail("{} shifts do not fit {} axes", shifts.size(), axes.size());
    for (std::size_t i = 0; i < axes.size() && x.size() > 0; ++i) {
        const auto length = x.size(axes[i]);
        if (const auto shift = (shifts[i] % length + length) % length; shift != 0)
            x = concat({narrow(x, axes[i], length - shift, shift), narrow(x, axes[i], 0, length - shift)}, axes[i]);
    }
    return reshape(x, a.self().shape());
}

Tensor turned(const Arguments& a)
{
    auto x = a.self();
    const auto axes = a.has("dims") ? a.integers("dims") : Axes{0, 1};
    if (axes.size() != 2)
        fail("a plane has two axes, not {}", axes.size());
    for (auto turns = (a.integer("k", 1) % 4 + 4) % 4; turns > 0; --turns)
        x = transpose(flip(x, axes[1]), axes[0], axes[1]);
    return x;
}

Rule triangle(bool isUpper)
{
    return [isUpper](const Arguments& a) {
        const auto x = a.self();
        const auto diagonal = positionsAlong(x, -2) + static_cast<double>(a.integer("diagonal", 0));
        const auto columns = positionsAlong(x, -1);
        return where(isUpper ? lessEqual(diagonal, columns) : lessEqual(columns, diagonal), x, 0);
    };
}

/// The amounts come in pairs, from the last axis on.
Tensor paddedIn(std::string_view mode, const Arguments& a)
{
    auto x = a.self();
    const auto amounts = a.integers(a.has("pad") ? "pad" : "padding");
    if (amounts.size() % 2 != 0 || amounts.size() > 2 * x.rank())
        fail("{} amounts of padding do not fit {}", amounts.size(), shapeText(x.shape()));
    Shape before(x.rank());
    Shape after(x.rank());
    for (std::size_t pair = 0; pair < amounts.size() / 2; ++pair) {
        before[x.rank() - 1 - pair] = amounts[2 * pair];
        after[x.rank() - 1 - pair] = amounts[2 * pair + 1];
    }
    if (mode == "constant")
        return pad(x, before, after, a.number("value", 0));
    for (const auto axis : allAxes(x)) {
        auto [first, last] = std::pair(before[axis], after[axis]);
        if (mode == "circular") {
            const auto [start, end] = std::pair(std::max<std::int64_t>(-first, 0), std::max<std::int64_t>(-last, 0));
            x = narrow(x, axis, start, x.size(axis) - start - end);
            std::tie(first, last) = std::pair(first + start, last + end);
        }
        if (first != 0 || last != 0)
            x = onnx::extend(x, axis, first, last, mode == "circular" ? "wrap" : mode == "replicate" ? "edge" : mode);
    }
    return x;
}

Rule shufflingPixels(bool toSpace)
{
    return [toSpace](const Arguments& a) {
        const auto x = a.self();
        const auto r = a.integer(toSpace ? "upscale_factor" : "downscale_factor");
        const auto [c, h, w] = std::array{x.size(-3), x.size(-2), x.size(-1)};
        if (r < 1 || r > Window::largestNumber || (toSpace ? c % (r * r) != 0 : h % r != 0 || w % r != 0))
            fail("{} cannot be shuffled by a factor of {}", shapeText(x.shape()), r);
        auto shape = sizesBetween(x.shape(), 0, x.rank() - 3);
        const auto n = elementCount(shape);
        const auto sizes = toSpace ? Shape{c / r / r, h * r, w * r} : Shape{c * r * r, h / r, w / r};
        shape.insert(shape.end(), sizes.begin(), sizes.end());
        return reshape(toSpace ? permute(reshape(x, {n, sizes[0], r, r, h, w}), {0, 1, 4, 2, 5, 3})
                               : permute(reshape(x, {n, c, h / r, r, w / r, r}), {0, 1, 3, 5, 2, 4}),
            shape);
    };
}

Tensor shuffledChannels(const Arguments& a)
{
    const auto x = a.self();
    const auto groups = std::max<std::int64_t>(a.integer("groups"), 1);
    const Shape apart{x.size(0), groups, x.size(1) / groups, countBetween(x.shape(), 2, x.rank())};
    return reshape(transpose(reshape(x, apart), 1, 2), x.shape());
}

} // namespace

void addRearrangements(Table& table)
{
    using A = const Arguments&;
    const Traits moves{.keepsScale = true, .placesValues = true};
    const Traits pads{.formula = &formulas::pad, .keepsScale = true, .placesValues = true};
    table.add("cat(tensors dim)", joined, {.kind = OpKind::Concatenation});
    table.add("stack(tensors dim)", piled, {.formula = "Concat"});
    table.add("broadcast_tensors(tensors)", [](A a) { return ofOneShape(a.wholeList("tensors")); });
    table.add("meshgrid(tensors indexing)", grids);
    table.add("repeat tile(self repeats dims)", tiled, {.formula = "Expand", .placesValues = true});
    table.add("repeat_interleave(self repeats dim output_size)", interleaved, {.formula = "Expand"});
    table.add("flip(self dims)", flipped, moves);
    table.add("roll(self shifts dims)", rolled, moves);
    table.add("rot90(self k dims)", turned, moves);
    table.add("tril(self diagonal)", triangle(false), moves);
    table.add("triu(self diagonal)", triangle(true), moves);
    table.add(
        "pad constant_pad_nd(self pad mode value)",
        [](A a) { return paddedIn(a.choice("mode", {"constant", "reflect", "replicate", "circular"}), a); }, pads);
    table.add(
        "reflection_pad1d reflection_pad2d reflection_pad3d(self padding)", [](A a) { return paddedIn("reflect", a); },
        pads);
    table.add(
        "replication_pad1d replication_pad2d replication_pad3d(self padding)",
        [](A a) { return paddedIn("replicate", a); }, pads);
    table.add("pixel_shuffle(self upscale_factor)", shufflingPixels(true), moves);
    table.add("pixel_unshuffle(self downscale_factor)", shufflingPixels(false), moves);
    table.add("channel_shuffle(self groups)", shuffledChannels, moves);
}

} // namespace tensorscope::aten
