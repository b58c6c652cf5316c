#include "core/arithmetic/Summands.h"

#include "core/tensor/Error.h"
#include "core/tensor/Overloaded.h"

#include <algorithm>

namespace tensorscope {
namespace {

using Summands = std::vector<Summand>;

/// A cell of a node's result.
struct Made {
    Made(const Node& of, std::int64_t at, CellReader& cells)
        : node(of), position(at), index(indexOf(at, of.value.shape())), reader(cells)
    {
    }

    const Shape& shape(std::size_t slot) const { return node.inputs[slot].shape(); }
    InputCell in(std::size_t slot, const Shape& at) const { return {slot, positionOf(at, shape(slot))}; }
    /// The cell of an input with this index, but for one axis.
    InputCell along(std::size_t slot, std::size_t axis, std::int64_t place) const
    {
        auto other = index;
        other[axis] = place;
        return in(slot, other);
    }
    /// In a batch of pictures, with a row-major position among the spatial axes.
    InputCell pixel(std::size_t slot, std::int64_t item, std::int64_t channel, std::int64_t place) const
    {
        return {slot, (item * shape(slot)[1] + channel) * elementCount(std::span(shape(slot)).subspan(2)) + place};
    }

    const Node& node;
    std::int64_t position;
    Shape index;
    CellReader& reader;
};

Shape spatialPart(const Shape& all)
{
    return {all.begin() + 2, all.end()};
}

void expectListable(std::int64_t count)
{
    if (count > mostSummands)
        fail("it is made of {} terms, and at most {} are listed", count, mostSummands);
}

/// Where a window's tap lies in its input; -1 in the padding.
std::int64_t tapped(const Window& window, const Shape& output, const Shape& tap, const Shape& input)
{
    Shape place(tap.size());
    for (std::size_t axis = 0; axis < tap.size(); ++axis) {
        place[axis] = output[axis] * window.strides[axis] + tap[axis] * window.dilations[axis] - window.padBefore[axis];
        if (place[axis] < 0 || place[axis] >= input[axis])
            return -1;
    }
    return positionOf(place, input);
}

/// The output whose window has a tap on a place of the input; -1 if none has.
std::int64_t tapping(const Window& window, const Shape& place, const Shape& tap, const Shape& outputs)
{
    Shape output(tap.size());
    for (std::size_t axis = 0; axis < tap.size(); ++axis) {
        const auto start = place[axis] + window.padBefore[axis] - tap[axis] * window.dilations[axis];
        output[axis] = start / window.strides[axis];
        if (start < 0 || start % window.strides[axis] != 0 || output[axis] >= outputs[axis])
            return -1;
    }
    return positionOf(output, outputs);
}

/// Each tap with the place in the first input that `find`, one of the two above, gives it.
std::vector<std::pair<std::int64_t, std::int64_t>> tapsOf(const Made& cell, const Window& window, decltype(tapped) find)
{
    expectListable(elementCount(window.size));
    std::vector<std::pair<std::int64_t, std::int64_t>> taps;
    for (std::int64_t tap = 0; tap < elementCount(window.size); ++tap) {
        if (const auto place =
                find(window, spatialPart(cell.index), indexOf(tap, window.size), spatialPart(cell.shape(0)));
            place >= 0)
            taps.emplace_back(tap, place);
    }
    return taps;
}

Gathering withBias(const Made& cell, Summands summands)
{
    if (cell.node.inputs.size() > 2)
        summands.push_back({{2, cell.index[1]}});
    return {ReduceOp::Sum, std::move(summands)};
}

Gathering gathered(const primitive::MatMul& /*product*/, const Made& cell)
{
    const auto last = cell.index.size() - 1;
    expectListable(cell.shape(0)[last]);
    Gathering sum;
    for (std::int64_t k = 0; k < cell.shape(0)[last]; ++k)
        sum.summands.push_back({cell.along(0, last, k), cell.along(1, last - 1, k)});
    return sum;
}

Gathering gathered(const primitive::Conv& convolution, const Made& cell)
{
    const auto filter = cell.index[1];
    const auto channels = cell.shape(1)[1];
    const auto first = filter / (cell.shape(1)[0] / convolution.groups) * channels;
    const auto taps = tapsOf(cell, convolution.window, tapped);
    expectListable(channels * std::ssize(taps));
    Summands summands;
    for (std::int64_t channel = 0; channel < channels; ++channel) {
        for (const auto& [tap, place] : taps)
            summands.push_back(
                {cell.pixel(0, cell.index[0], first + channel, place), cell.pixel(1, filter, channel, tap)});
    }
    return withBias(cell, std::move(summands));
}

Gathering gathered(const primitive::ConvTranspose& convolution, const Made& cell)
{
    const auto [group, channel] = std::div(cell.index[1], cell.shape(1)[1]);
    const auto filters = cell.shape(1)[0] / convolution.groups;
    const auto taps = tapsOf(cell, convolution.window, tapping);
    expectListable(filters * std::ssize(taps));
    Summands summands;
    for (auto filter = group * filters; filter < (group + 1) * filters; ++filter) {
        for (const auto& [tap, place] : taps)
            summands.push_back({cell.pixel(0, cell.index[0], filter, place), cell.pixel(1, filter, channel, tap)});
    }
    return withBias(cell, std::move(summands));
}

Gathering gathered(const primitive::ConvWeightGradient& convolution, const Made& cell)
{
    const auto& weight = cell.node.value.shape();
    const auto channel = cell.index[0] / (weight[0] / convolution.groups) * weight[1] + cell.index[1];
    const auto outputs = spatialPart(cell.shape(1));
    expectListable(cell.shape(0)[0] * elementCount(outputs));
    Gathering sum;
    for (std::int64_t item = 0; item < cell.shape(0)[0]; ++item) {
        for (std::int64_t output = 0; output < elementCount(outputs); ++output) {
            const auto place = tapped(
                convolution.window, indexOf(output, outputs), spatialPart(cell.index), spatialPart(cell.shape(0)));
            if (place >= 0)
                sum.summands.push_back(
                    {cell.pixel(1, item, cell.index[0], output), cell.pixel(0, item, channel, place)});
        }
    }
    return sum;
}

Gathering gathered(const primitive::Pool& pool, const Made& cell)
{
    Gathering window{pool.op == PoolOp::Sum ? ReduceOp::Sum : ReduceOp::Maximum};
    for (const auto& [tap, place] : tapsOf(cell, pool.window, tapped))
        window.summands.push_back({cell.pixel(0, cell.index[0], cell.index[1], place)});
    return window;
}

Gathering gathered(const primitive::PoolGradient& pool, const Made& cell)
{
    const auto here = positionOf(spatialPart(cell.index), spatialPart(cell.node.value.shape()));
    Gathering sum;
    for (const auto& [tap, place] : tapsOf(cell, pool.window, tapping)) {
        auto& summand = sum.summands.emplace_back(Summand{cell.pixel(0, cell.index[0], cell.index[1], place)});
        if (cell.node.inputs.size() > 1)
            summand.won = cell.reader.at(cell.node.inputs[1], summand.first.position) == static_cast<double>(here);
    }
    return sum;
}

Gathering gathered(const primitive::Reduce& reduction, const Made& cell)
{
    Shape sizes;
    for (const auto axis : reduction.axes)
        sizes.push_back(cell.shape(0)[axis]);
    expectListable(elementCount(sizes));
    Gathering all{reduction.op};
    auto index = cell.index;
    for (std::int64_t turn = 0; turn < elementCount(sizes); ++turn) {
        for (std::size_t i = 0; const auto place : indexOf(turn, sizes))
            index[reduction.axes[i++]] = place;
        all.summands.push_back({cell.in(0, index)});
    }
    return all;
}

Gathering gathered(const primitive::Scan& scan, const Made& cell)
{
    expectListable(cell.index[scan.axis] + 1);
    Gathering earlier{scan.op};
    for (std::int64_t place = 0; place <= cell.index[scan.axis]; ++place)
        earlier.summands.push_back({cell.along(0, scan.axis, place)});
    return earlier;
}

/// What was there, and then the updates that land on it.
Gathering gathered(const primitive::Scatter& scatter, const Made& cell)
{
    std::vector<std::int64_t> line;
    for (std::int64_t place = 0; place < cell.shape(1)[scatter.axis]; ++place)
        line.push_back(cell.along(1, scatter.axis, place).position);
    const auto targets = cell.reader.at(cell.node.inputs[1], line);
    Gathering all{scatter.op == ScatterOp::Multiply ? ReduceOp::Product
            : scatter.op == ScatterOp::Maximum      ? ReduceOp::Maximum
            : scatter.op == ScatterOp::Minimum      ? ReduceOp::Minimum
                                                    : ReduceOp::Sum,
        {{{0, cell.position}}}};
    const auto here = cell.index[scatter.axis];
    for (std::size_t i = 0; i < line.size(); ++i) {
        const auto target = static_cast<std::int64_t>(targets[i]);
        if (target == here || target == here - cell.shape(0)[scatter.axis])
            all.summands.push_back({{2, line[i]}});
    }
    return all;
}

std::optional<InputCell> movedBy(const Kernel& kernel, const Made& cell)
{
    using Moved = std::optional<InputCell>;
    return std::visit(
        Overloaded{[&](const primitive::Copy&) -> Moved { return InputCell{0, cell.position}; },
            [&](const primitive::Concat& joined) -> Moved {
                std::size_t slot = 0;
                auto place = cell.index[joined.axis];
                while (place >= cell.shape(slot)[joined.axis])
                    place -= cell.shape(slot++)[joined.axis];
                return cell.along(slot, joined.axis, place);
            },
            [&](const primitive::Pad& padded) -> Moved {
                auto index = cell.index;
                for (std::size_t axis = 0; axis < index.size(); ++axis) {
                    index[axis] -= padded.before[axis];
                    if (index[axis] < 0 || index[axis] >= cell.shape(0)[axis])
                        return InputCell{1, 0};
                }
                return cell.in(0, index);
            },
            [&](const primitive::Gather& picked) -> Moved {
                const auto place = static_cast<std::int64_t>(cell.reader.at(cell.node.inputs[1], cell.position));
                return cell.along(0, picked.axis, place < 0 ? place + cell.shape(0)[picked.axis] : place);
            },
            [&](const primitive::Scatter& scatter) -> Moved {
                return scatter.op == ScatterOp::Replace ? Moved(gathered(scatter, cell).summands.back().first)
                                                        : Moved();
            },
            [&](const primitive::Ternary& function) -> Moved {
                if (function.op != TernaryOp::Select)
                    return {};
                return InputCell{cell.reader.at(cell.node.inputs[0], cell.position) != 0 ? 1U : 2U, cell.position};
            },
            [](const auto&) { return Moved(); }},
        kernel);
}

} // namespace

std::optional<InputCell> movedFrom(const Node& node, std::int64_t position, CellReader& reader)
{
    using Moved = std::optional<InputCell>;
    if (!node.primitive || node.rule)
        return {};
    const Made cell(node, position, reader);
    Shape index(node.inputs.front().rank());
    return std::visit(Overloaded{[&](const Kernel& kernel) { return movedBy(kernel, cell); },
                          [&](const primitive::Permute& permuted) -> Moved {
                              for (std::size_t axis = 0; axis < index.size(); ++axis)
                                  index[permuted.order[axis]] = cell.index[axis];
                              return cell.in(0, index);
                          },
                          [&](const primitive::Broadcast&) -> Moved {
                              for (std::size_t axis = 0; axis < index.size(); ++axis)
                                  index[axis] =
                                      cell.index[axis + cell.index.size() - index.size()] % cell.shape(0)[axis];
                              return cell.in(0, index);
                          },
                          [&](const primitive::Slice& sliced) -> Moved {
                              for (std::size_t axis = 0; axis < index.size(); ++axis)
                                  index[axis] = sliced.starts[axis] + cell.index[axis] * sliced.steps[axis];
                              return cell.in(0, index);
                          },
                          [&](const auto&) -> Moved { return InputCell{0, position}; }},
        *node.primitive);
}

bool gathers(const Node& node)
{
    const auto* kernel = node.primitive ? std::get_if<Kernel>(&*node.primitive) : nullptr;
    return kernel != nullptr
        && std::visit([](const auto& each) { return requires(const Made& cell) { gathered(each, cell); }; }, *kernel);
}

Gathering gatheringOf(const Node& node, std::int64_t position, CellReader& reader)
{
    const Made cell(node, position, reader);
    return std::visit(
        [&](const auto& each) {
            if constexpr (requires { gathered(each, cell); })
                return gathered(each, cell);
            else
                return Gathering();
        },
        std::get<Kernel>(*node.primitive));
}

} // namespace tensorscope
