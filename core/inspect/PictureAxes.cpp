#include "core/inspect/PictureAxes.h"

#include "core/graph/Spelling.h"
#include "core/inspect/AxisOrder.h"
#include "core/operators/Meanings.h"

#include <algorithm>
#include <set>

namespace tensorscope {
namespace {

/// A transformer's tokens may have to be followed through all of its blocks.
constexpr std::size_t mostFollowedValues = 20'000;

/// For each axis of a transposition's result, the axis of its input; empty if that is not known.
Axes orderOf(const Graph& graph, const Layer& layer, std::size_t rank)
{
    if (auto dims = attributeIn<Axes>(layer.attributes, "dims")) {
        dims->insert(dims->begin(), 0);
        return *dims;
    }
    try {
        if (const auto reads = layer.reads(); reads.size() > 1)
            return graph.value(reads[1]).constant ? graph.value(reads[1]).constant->load().toIntegers() : Axes();
    } catch (const Error&) {
        // A run says which file of weights is missing.
        return {};
    }
    Axes reversed;
    for (auto axis = static_cast<std::int64_t>(rank); axis-- > 0;)
        reversed.push_back(axis);
    return attributeIn<Axes>(layer.attributes, "perm").value_or(reversed);
}

/// The axes of a reshape's input in which the rows begin and the columns end. They are one if those lie in a line.
PictureAxes beforeReshape(const Shape& from, const Shape& to, PictureAxes axes)
{
    const auto cellsBefore = [](const Shape& shape, int axis) { return elementCount(std::span(shape).first(axis)); };
    PictureAxes found;
    while (found.rows + 1 < std::ssize(from) && cellsBefore(from, found.rows + 1) <= cellsBefore(to, axes.rows))
        ++found.rows;
    while (found.columns + 1 < std::ssize(from)
        && cellsBefore(from, found.columns + 1) < cellsBefore(to, axes.columns + 1))
        ++found.columns;
    return found;
}

/// The axes of one of a layer's inputs that become those of its result.
std::optional<PictureAxes> axesBefore(
    const Graph& graph, const Layer& layer, const Shape& from, const Shape& to, PictureAxes axes)
{
    if (traitsOf(layer).kind == OpKind::Transposition) {
        const auto order = orderOf(graph, layer, to.size());
        const auto isAxis = [&](std::int64_t axis) { return axis >= -std::ssize(from) && axis < std::ssize(from); };
        if (order.size() != to.size() || from.size() != to.size() || !std::ranges::all_of(order, isAxis))
            return {};
        return PictureAxes{static_cast<int>(resolveAxis(order[axes.rows], to.size())),
            static_cast<int>(resolveAxis(order[axes.columns], to.size()))};
    }
    if (traitsOf(layer).kind == OpKind::Reshape)
        return beforeReshape(from, to, axes);
    // A product makes its last axis anew.
    const bool multiplies = traitsOf(layer).kind == OpKind::MatrixProduct || traitsOf(layer).kind == OpKind::Attention;
    if (multiplies && std::max(axes.rows, axes.columns) + 1 == std::ssize(to))
        return {};
    if (from.size() == to.size())
        return from[axes.rows] > 1 && from[axes.columns] > 1 ? std::optional(axes) : std::nullopt;
    // Axes were added, or taken away as by a reduction. The last ones are the likelier to be the same.
    const auto gap = axes.columns - axes.rows;
    for (auto first = static_cast<int>(from.size()) - 1 - gap; gap >= 0 && first >= 0; --first) {
        if (from[first] == to[axes.rows] && from[first + gap] == to[axes.columns])
            return PictureAxes{first, first + gap};
    }
    return {};
}

/// Those of an input, or of the result of a layer that slides a window; nothing for another tensor.
std::optional<PictureAxes> statedAxesOf(const Graph& graph, ValueId value, const Shape& shape)
{
    const auto order = axisOrderOf(graph, value);
    if (const auto producer = graph.value(value).producer; producer != noLayer) {
        if (shape.size() != 4 || !traitsOf(graph.layer(producer)).isSpatial())
            return {};
        return order == AxisOrder::ChannelsLast ? PictureAxes{1, 2} : PictureAxes{2, 3};
    }
    const auto guess = guessAxes(shape, order);
    return PictureAxes{guess.rows, guess.columns};
}

} // namespace

bool comeFromPicture(const Graph& graph, const RunRecord& record, ValueId value, PictureAxes axes)
{
    std::set<std::pair<ValueId, PictureAxes>> seen;
    for (std::vector left{std::pair(value, axes)}; !left.empty() && seen.size() < mostFollowedValues;) {
        const auto [id, wanted] = left.back();
        left.pop_back();
        const auto& shape = record.values[id].type->shape;
        if (const auto stated = statedAxesOf(graph, id, shape)) {
            if (*stated == wanted)
                return true;
            continue;
        }
        const auto& layer = graph.layer(graph.value(id).producer);
        auto reads = layer.reads();
        if (traitsOf(layer).kind == OpKind::Reshape || traitsOf(layer).kind == OpKind::Transposition
            || traitsOf(layer).kind == OpKind::MatrixProduct)
            reads.resize(std::min<std::size_t>(reads.size(), 1));
        for (const auto read : traitsOf(layer).kind == OpKind::ShapeQuery ? std::vector<ValueId>() : reads) {
            const auto& type = record.values[read].type;
            if (!type || type->shape.empty() || graph.value(read).constant)
                continue;
            if (const auto before = axesBefore(graph, layer, type->shape, shape, wanted);
                before && seen.emplace(read, *before).second)
                left.emplace_back(read, *before);
        }
    }
    return false;
}

std::optional<PictureAxes> pictureAxesOf(const Graph& graph, const RunRecord& record, ValueId value)
{
    const auto& type = record.values[value].type;
    if (!type || graph.value(value).constant)
        return {};
    const auto& shape = type->shape;
    // A decoder's output has the places of the picture that it rebuilds, by whatever way it came.
    for (const auto input : std::ranges::count(graph.outputs, value) > 0 ? graph.inputs : std::vector<ValueId>()) {
        if (shape.size() == 4 && record.values[input].type && record.values[input].type->shape == shape)
            value = input;
    }
    for (auto rows = static_cast<int>(shape.size()) - 2; rows >= 0; --rows) {
        if (shape[rows] > 1 && shape[rows + 1] > 1 && comeFromPicture(graph, record, value, {rows, rows + 1}))
            return PictureAxes{rows, rows + 1};
    }
    return {};
}

} // namespace tensorscope
