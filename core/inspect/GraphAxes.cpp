#include "core/inspect/GraphAxes.h"

#include "core/inspect/Prediction.h"

#include <algorithm>
#include <numeric>

namespace tensorscope {
namespace {

/// Adds a factor to those of an axis. Neighbours of one role become one.
void append(AxisList& factors, const AxisInfo& next)
{
    if (!factors.empty() && factors.back().role == next.role)
        factors.back() = {next.role, factors.back().size * next.size};
    else
        factors.push_back(next);
}

AxisInfo merged(const AxisList& factors, std::int64_t size)
{
    using enum AxisRole;
    if (factors.size() < 2)
        return factors.empty() ? AxisInfo{Unknown, size} : factors.front();
    const auto last = factors.back().role;
    return {findAxis(factors, Channel) >= 0   ? Channel
            : last == Height || last == Width ? Token
                                              : last,
        size, nullptr, factors};
}

double cellsOf(const AxisList& axes)
{
    const auto times = [](double cells, const AxisInfo& axis) {
        return cells * static_cast<double>(std::abs(axis.size));
    };
    return std::accumulate(axes.begin(), axes.end(), 1.0, times);
}

/// Deals the axes out to another shape, merging and splitting them.
AxisList reshaped(const AxisList& from, const Shape& shape)
{
    AxisList left;
    if (std::ranges::all_of(from, [](const AxisInfo& axis) { return axis.size > 0; }))
        std::copy_if(
            from.rbegin(), from.rend(), std::back_inserter(left), [](const auto& axis) { return axis.size > 1; });
    AxisList axes;
    for (const auto size : shape) {
        AxisList factors;
        auto wanted = size;
        while (wanted > 1 && !left.empty()) {
            const auto next = std::move(left.back());
            left.pop_back();
            if (wanted % next.size == 0) {
                append(factors, next);
                wanted /= next.size;
            } else if (cellsOf(next.factors) == static_cast<double>(next.size)) {
                left.insert(left.end(), next.factors.rbegin(), next.factors.rend());
            } else if (next.size % wanted == 0) {
                left.push_back({next.role, next.size / wanted});
                append(factors, {next.role, std::exchange(wanted, 1)});
            } else {
                left.clear();
            }
        }
        axes.push_back(axes.empty() && size == 1 ? AxisInfo{AxisRole::Batch, 1}
                                                 : merged(wanted == 1 ? factors : AxisList(), size));
    }
    return axes;
}

/// Finds the axes again by their sizes. The last ones are the likelier to be the same.
AxisList matched(std::span<const AxisInfo> from, const Shape& shape)
{
    auto axes = axesOf(shape);
    auto next = from.rbegin();
    for (auto axis = axes.rbegin(); axis != axes.rend() && next != from.rend(); ++axis) {
        // An axis of size 1 may be new, and must not pass over those that the earlier axes are looking for.
        const auto end = axis->size == 1 && axis + 1 != axes.rend() ? next + 1 : from.rend();
        const auto found =
            std::find_if(next, end, [&](const auto& each) { return each.size == axis->size || axis->size < 0; });
        if (found != end) {
            *axis = found->resized(axis->size);
            next = found + 1;
        }
    }
    return axes;
}

/// For a layer that leaves axes where they are, unless it adds some or takes some away.
AxisList kept(const AxisList& from, const Shape& shape)
{
    return from.size() == shape.size() ? fitted(from, shape) : matched(from, shape);
}

AxisList withSwapped(AxisList axes, std::pair<std::int64_t, std::int64_t> swapped)
{
    const auto rank = std::ssize(axes);
    const auto [first, second] = swapped;
    if (std::min(first, second) >= -rank && std::max(first, second) < rank)
        std::swap(axes[(first + rank) % rank], axes[(second + rank) % rank]);
    return axes;
}

/// For a layer that makes its last axis anew. `other` is its second operand, if that is no weight.
AxisList multiplied(const AxisList& from, const AxisList& other, const Shape& shape, bool recurs)
{
    using enum AxisRole;
    if (from.empty() || shape.empty())
        return axesOf(shape);
    auto axes = matched(std::span(from).first(from.size() - 1), Shape(shape.begin(), shape.end() - 1));
    const auto keys = findAxis(other, Token);
    if (!axes.empty() && axes.back().role == Token && keys >= 0 && other[keys].size == shape.back()) {
        for (auto& axis : axes)
            axis.role = axis.role == Channel ? Head : axis.role;
        axes.back().role = Query;
        axes.push_back(other[keys]);
        axes.back().role = Key;
        return axes;
    }
    // Attention to a sound keeps its time.
    if (const auto time = findAxis(other, Time);
        time >= 0 && time + 1 == std::ssize(other) && other[time].size == shape.back()) {
        axes.push_back(other[time]);
        return axes;
    }
    // Rows whose cells are mixed are no longer those of a picture.
    for (auto& axis : axes) {
        if (axis.role == Query || (axis.role == Height && from.back().role == Width))
            axis.role = recurs ? Time : Token;
    }
    axes.push_back({Channel, shape.back()});
    return axes;
}

class AxisCarrier {
public:
    AxisCarrier(const Graph& graph, const RunRecord& record, std::vector<std::shared_ptr<const AxisList>>& axes)
        : m_graph(graph), m_record(record), m_axes(axes), m_channelsLast(graph.values.size())
    {
    }

    void carry(const std::map<ValueId, AxisList>& stated)
    {
        std::for_each(m_graph.layers.rbegin(), m_graph.layers.rend(), [&](const Layer& layer) { noteLayout(layer); });
        for (const auto id : m_graph.inputs) {
            m_axes[id] = std::make_shared<AxisList>(stated.contains(id) ? stated.at(id) : ofInput(id));
            if (const auto* shape = shapeOf(id); shape != nullptr && shape->size() == 4)
                m_pictures[*shape] = id;
        }
        for (const auto& layer : m_graph.layers)
            follow(layer);
        for (const auto id : m_graph.outputs)
            finishOutput(id);
        for (ValueId id = 0; id < std::ssize(m_graph.values); ++id)
            markFilters(id);
    }

private:
    const Shape* shapeOf(ValueId value) const
    {
        if (const auto& constant = m_graph.value(value).constant)
            return &constant->shape;
        return value < std::ssize(m_record.values) && m_record.values[value].type ? &m_record.values[value].type->shape
                                                                                  : nullptr;
    }

    /// A layer that takes pictures says where their channels are, and so of what they are made of cell by cell.
    void noteLayout(const Layer& layer)
    {
        const auto traits = traitsOf(layer);
        const auto result = layer.outputs.empty() ? noValue : layer.outputs.front();
        const bool keepsAxes =
            traits.worksCellByCell() || traits.isAnyOf({OpKind::Normalisation, OpKind::Concatenation});
        if (result == noValue || !(traits.isSpatial() || (keepsAxes && m_channelsLast[result])))
            return;
        for (const auto id : layer.reads()) {
            if (traits.isSpatial())
                m_channelsLast[id] = traits.channelsLast;
            else if (shapeOf(id) == nullptr || shapeOf(result) == nullptr
                || shapeOf(id)->size() == shapeOf(result)->size())
                m_channelsLast[id] = m_channelsLast[result];
        }
    }

    AxisList ofInput(ValueId id) const
    {
        const auto& value = m_graph.value(id);
        Shape shape;
        for (const auto& dimension : value.shape.value_or(std::vector<Dimension>()))
            shape.push_back(dimension.size);
        shape = shapeOf(id) != nullptr ? *shapeOf(id) : shape;
        if (m_channelsLast[id] && shape.size() > 2)
            return spatialAxesOf(shape, *m_channelsLast[id]);
        const bool areIndices = shape.size() == 2 && (value.dtype == DType::Int64 || value.dtype == DType::Int32);
        return areIndices ? axesOf(shape, {AxisRole::Batch, AxisRole::Token}) : guessedAxesOf(shape);
    }

    /// The operand whose axes a layer's results have: the first, or the largest of which most is known.
    ValueId sourceOf(const Layer& layer, const Traits& traits) const
    {
        using enum OpKind;
        if (traits.kind == Elementwise && layer.inputs.size() == 1)
            return layer.inputs.front();
        auto reads = valuesReadBy(layer);
        std::erase_if(reads, [&](ValueId id) { return !m_axes[id]; });
        if (reads.size() < 2 || !traits.isAnyOf({Other, Elementwise, Concatenation, Branch}))
            return reads.empty() ? noValue : reads.front();
        return std::ranges::max(reads, {}, [&](ValueId id) {
            const auto& axes = *m_axes[id];
            return std::tuple(
                cellsOf(axes), pictureRowsOf(axes) >= 0, std::ranges::any_of(axes, &AxisInfo::hasPatches));
        });
    }

    void follow(const Layer& layer)
    {
        const auto traits = traitsOf(layer);
        const auto usual = sourceOf(layer, traits);
        for (std::size_t slot = 0; slot < layer.outputs.size(); ++slot) {
            const auto id = layer.outputs[slot];
            const auto source =
                traits.kind == OpKind::Identity && slot < layer.inputs.size() ? layer.inputs[slot] : usual;
            if (id == noValue || source == noValue || !m_axes[source])
                continue;
            const auto& from = *m_axes[source];
            // Most layers end here, with nothing to allocate.
            if (traits.worksCellByCell() && m_channelsLast[id] == m_channelsLast[source] && shapeOf(id) != nullptr
                && std::ranges::equal(from, *shapeOf(id), {}, &AxisInfo::size)) {
                m_axes[id] = m_axes[source];
                continue;
            }
            // Without shapes, a layer is taken to keep the number of axes.
            const auto rank = traits.kind == OpKind::Reshape ? 0 : from.empty() && traits.isSpatial() ? 4 : from.size();
            const auto shape = shapeOf(id) != nullptr ? *shapeOf(id) : Shape(rank, -1);
            auto axes = after(layer, traits, source, shape);
            if (m_channelsLast[id] && shape.size() > 2 && (shape.size() > 3 || findAxis(axes, AxisRole::Token) < 0))
                axes = spatialAxesOf(shape, *m_channelsLast[id]);
            m_axes[id] = axes == from ? m_axes[source] : std::make_shared<AxisList>(std::move(axes));
        }
    }

    AxisList after(const Layer& layer, const Traits& traits, ValueId source, const Shape& shape) const
    {
        using enum OpKind;
        const auto& from = *m_axes[source];
        const auto second = layer.inputs.size() > 1 ? layer.inputs[1] : noValue;
        if (traits.isSpatial() && (shape.size() != 3 || findAxis(from, AxisRole::Token) < 0))
            return spatialAxesOf(shape, traits.channelsLast);
        if (traits.kind == Reshape)
            return reshaped(from, shape);
        if (traits.kind == Transposition && traits.swapped)
            return kept(withSwapped(from, *traits.swapped), shape);
        if (traits.kind == Transposition)
            return kept(permuted(from, traits.permutation, second), shape);
        if (traits.kind == Concatenation)
            return joined(layer, source, shape);
        if (const auto lookup = traits.kind == Lookup ? lookupOf(layer) : std::nullopt;
            lookup && lookup->indices == source) {
            auto axes = from;
            axes.push_back({AxisRole::Channel});
            return kept(axes, shape);
        }
        // A weight on the left of a product mixes the rows, and leaves the last axis.
        if (!traits.isAnyOf({MatrixProduct, Attention, Recurrence}) || (source == second && second != layer.inputs[0]))
            return traits.kind == MatrixProduct ? matched(from, shape) : kept(from, shape);
        const bool hasOther = traits.kind == MatrixProduct && second != noValue && m_axes[second];
        return multiplied(from, hasOther ? *m_axes[second] : AxisList(), shape, traits.kind == Recurrence);
    }

    /// Empty if the order is not known.
    AxisList permuted(const AxisList& from, Axes order, ValueId stated) const
    {
        if (order.empty() && stated == noValue)
            return {from.rbegin(), from.rend()};
        try {
            if (order.empty() && m_graph.value(stated).constant && *shapeOf(stated) == Shape{std::ssize(from)})
                order = m_graph.value(stated).constant->load().toIntegers();
            AxisList axes;
            for (const auto axis : order)
                axes.push_back(from[resolveAxis(axis, from.size())]);
            return axes;
        } catch (const Error&) {
            // A run says what is wrong with the order, or which file of weights is missing.
            return {};
        }
    }

    /// Patches stay where they are among the class or register tokens that are put beside them.
    AxisList joined(const Layer& layer, ValueId source, const Shape& shape) const
    {
        const auto& from = *m_axes[source];
        auto axes = kept(from, shape);
        for (std::size_t axis = 0; from.size() == shape.size() && axis < shape.size(); ++axis) {
            if (!from[axis].hasPatches() || from[axis].size == shape[axis] || 2 * from[axis].size <= shape[axis])
                continue;
            auto first = from[axis].first;
            for (auto part = layer.inputs.begin(); part != layer.inputs.end() && *part != source; ++part) {
                const auto* own = *part != noValue ? shapeOf(*part) : nullptr;
                first += own != nullptr && own->size() == shape.size() ? (*own)[axis] : 0;
            }
            if (first + from[axis].factors[0].size * from[axis].factors[1].size <= shape[axis])
                axes[axis] = {from[axis].role, shape[axis], nullptr, from[axis].factors, first};
        }
        return axes;
    }

    void finishOutput(ValueId id)
    {
        const auto* shape = shapeOf(id);
        if (!m_axes[id] || shape == nullptr)
            return;
        // A decoder's output has the places of the picture that it rebuilds, by whatever way it came.
        if (m_pictures.contains(*shape) && pictureRowsOf(*m_axes[id]) < 0)
            m_axes[id] = m_axes[m_pictures.at(*shape)];
        if (m_graph.outputs.size() == 1 && classifierOutput(m_graph, m_record, 0) == id) {
            auto axes = kept(*m_axes[id], *shape);
            std::ranges::max_element(axes.begin() + (axes.size() > 1 ? 1 : 0), axes.end(), {}, &AxisInfo::size)->role =
                AxisRole::Class;
            m_axes[id] = std::make_shared<AxisList>(std::move(axes));
        }
    }

    /// A convolution's weight has a window, and a channel for each filter.
    void markFilters(ValueId id)
    {
        using enum AxisRole;
        const auto& constant = m_graph.value(id).constant;
        if (!constant || constant->shape.size() != 4)
            return;
        const auto& shape = constant->shape;
        const auto axes = axesOf(shape,
            m_channelsLast[id] != true ? std::vector{Channel, Unknown, Height, Width}
                : shape[3] > 1         ? std::vector{Height, Width, Unknown, Channel}
                                       : std::vector{Height, Width, Channel});
        if (pictureRowsOf(axes) >= 0 && shape[0] > 1)
            m_axes[id] = std::make_shared<AxisList>(axes);
    }

    const Graph& m_graph;
    const RunRecord& m_record;
    /// Null for a value that is made of no input's values.
    std::vector<std::shared_ptr<const AxisList>>& m_axes;
    /// By value, if a later layer says.
    std::vector<std::optional<bool>> m_channelsLast;
    std::map<Shape, ValueId> m_pictures; ///< the inputs that have four axes
};

} // namespace

GraphAxes::GraphAxes(const Graph& graph, const RunRecord& record, const std::map<ValueId, AxisList>& stated)
    : m_axes(graph.values.size())
{
    AxisCarrier(graph, record, m_axes).carry(stated);
}

const AxisList& GraphAxes::of(ValueId value) const
{
    static const AxisList none;
    return value >= 0 && value < std::ssize(m_axes) && m_axes[value] ? *m_axes[value] : none;
}

} // namespace tensorscope
