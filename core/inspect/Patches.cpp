#include "core/inspect/Patches.h"

#include "core/graph/Spelling.h"
#include "core/inspect/AxisOrder.h"
#include "core/inspect/PictureAxes.h"
#include "core/operators/Meanings.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

/// What of a run is computed from the picture.
class PatchFinder {
public:
    PatchFinder(const Graph& graph, const RunRecord& record)
        : m_graph(graph), m_record(record), m_isOfPicture(graph.values.size())
    {
        for (const auto id : graph.inputs) {
            if (shapeOf(id).size() == 4
                && (m_picture == noValue || elementCount(shapeOf(id)) > elementCount(shapeOf(m_picture))))
                m_picture = id;
        }
        if (m_picture == noValue)
            return;
        m_isOfPicture[m_picture] = true;
        for (const auto& layer : graph.layers) {
            // These take only a type or a shape from their later inputs.
            const auto reads = layer.reads();
            const bool passes = traitsOf(layer).kind != OpKind::ShapeQuery
                && std::ranges::any_of(
                    traitsOf(layer).kind == OpKind::Cast ? std::span(reads).first(reads.empty() ? 0 : 1) : reads,
                    [&](ValueId id) { return isOfPicture(id); });
            for (const auto output : layer.outputs) {
                if (output != noValue)
                    m_isOfPicture[output] = passes;
            }
        }
    }

    bool isOfPicture(ValueId value) const { return m_isOfPicture[value]; }

    std::optional<PatchGrid> gridOf(ValueId value) const
    {
        const auto& shape = shapeOf(value);
        if (!isOfPicture(value) || shape.size() != 3)
            return {};
        const auto end = m_graph.value(value).producer + 1;
        // Batch first, sequence first, or channels first.
        for (const auto& [batchAxis, tokenAxis] : {std::pair(0, 1), std::pair(1, 0), std::pair(0, 2)}) {
            if (shape[batchAxis] != shapeOf(m_picture)[0] || shape[tokenAxis] < 2
                || !comeFromPicture(m_graph, m_record, value, {tokenAxis, tokenAxis}))
                continue;
            PatchGrid grid{tokenAxis, 3 - batchAxis - tokenAxis, shape[tokenAxis]};
            auto patches = grid.tokens;
            for (auto before = end; before != noLayer;)
                before = takeOutOthers(before, patches, grid.first);
            std::tie(grid.rows, grid.columns) = extentOf(patches, end);
            if (grid.rows > 0)
                return grid;
        }
        return {};
    }

private:
    const Shape& shapeOf(ValueId value) const
    {
        const auto& type = m_record.values[value].type;
        return type ? type->shape : m_noShape;
    }

    /// Finds the first concatenation before a layer that gives so many tokens, and narrows them down to its longest
    /// part. Gives that layer, or noLayer.
    LayerId takeOutOthers(LayerId end, std::int64_t& count, std::int64_t& first) const
    {
        for (LayerId id = 0; id < end; ++id) {
            const auto& layer = m_graph.layer(id);
            if (traitsOf(layer).kind != OpKind::Concatenation || layer.outputs.empty() || layer.outputs[0] == noValue)
                continue;
            const auto& whole = shapeOf(layer.outputs[0]);
            std::int64_t start = 0;
            for (const auto part : whole.size() == 3 ? layer.reads() : std::vector<ValueId>()) {
                const auto& shape = m_graph.value(part).constant ? m_graph.value(part).constant->shape : shapeOf(part);
                const auto [joined, own] = std::ranges::mismatch(whole, shape);
                if (shape.size() != 3 || joined == whole.end() || *joined != count)
                    break;
                // Halves of one size are channels or a rotation's parts, and no tokens that were added.
                if (isOfPicture(part) && 2 * *own > count) {
                    first += start;
                    count = *own;
                    return id;
                }
                start += *own;
            }
        }
        return noLayer;
    }

    /// That of a convolution before a layer, or else of square patches that tile the picture; zeros if neither fits.
    std::pair<std::int64_t, std::int64_t> extentOf(std::int64_t patches, LayerId end) const
    {
        for (auto id = end; id-- > 0;) {
            const auto& layer = m_graph.layer(id);
            const auto output = layer.outputs.empty() ? noValue : layer.outputs[0];
            if (output == noValue || !isOfPicture(output) || shapeOf(output).size() != 4
                || !traitsOf(layer).isSpatial())
                continue;
            const auto rows = axisOrderOf(m_graph, output) == AxisOrder::ChannelsLast ? 1 : 2;
            if (const auto& shape = shapeOf(output); shape[rows] * shape[rows + 1] == patches)
                return {shape[rows], shape[rows + 1]};
        }
        const auto& shape = shapeOf(m_picture);
        const auto axes = guessAxes(shape, axisOrderOf(m_graph, m_picture));
        if (axes.rows == PlaneAxes::none)
            return {};
        const auto [height, width] = std::pair(shape[axes.rows], shape[axes.columns]);
        const auto side = std::llround(std::sqrt(static_cast<double>(height * width) / static_cast<double>(patches)));
        if (side < 1 || height % side != 0 || width % side != 0 || height / side * (width / side) != patches)
            return {};
        return {height / side, width / side};
    }

    const Graph& m_graph;
    const RunRecord& m_record;
    Shape m_noShape;
    ValueId m_picture = noValue;
    std::vector<bool> m_isOfPicture;
};

} // namespace

Data PatchGrid::laidOut(const Data& byToken) const
{
    const auto width = sizeOf(byToken.dtype());
    return Data::fromBytes(
        byToken.dtype(), {rows, columns}, byToken.bytes().subspan(first * width, rows * columns * width));
}

std::optional<PatchGrid> patchGridOf(const Graph& graph, const RunRecord& record, ValueId value)
{
    return PatchFinder(graph, record).gridOf(value);
}

ValueId tokensAttendedBy(const Graph& graph, const RunRecord& record, LayerId layer)
{
    const PatchFinder finder(graph, record);
    const auto isOfPicture = [&](ValueId id) { return finder.isOfPicture(id); };
    std::vector<bool> leadsThere(graph.layers.size());
    leadsThere[layer] = true;
    for (auto id = layer; id >= 0; --id) {
        const auto& each = graph.layer(id);
        const auto reads =
            leadsThere[id] && traitsOf(each).kind != OpKind::ShapeQuery ? each.reads() : std::vector<ValueId>();
        for (const auto read : reads) {
            if (const auto producer = graph.value(read).producer; producer != noLayer && isOfPicture(read))
                leadsThere[producer] = true;
        }
        const bool hasWeights = traitsOf(each).kind == OpKind::MatrixProduct
            ? std::ranges::count_if(reads, isOfPicture) == 1
            : traitsOf(each).kind == OpKind::Attention && std::ranges::any_of(reads, [&](ValueId read) {
                  return graph.value(read).constant && graph.value(read).constant->shape.size() > 1
                      && graph.value(read).producer == noLayer;
              });
        const auto data = std::ranges::find_if(reads, isOfPicture);
        if (!hasWeights || data == reads.end())
            continue;
        auto found = noValue;
        for (auto value = *data; value != noValue;) {
            found = finder.gridOf(value) ? value : found;
            const auto maker = graph.value(value).producer;
            const bool isMoved = maker != noLayer && (traitsOf(graph.layer(maker)).movesAxes());
            value = isMoved && !graph.layer(maker).inputs.empty() ? graph.layer(maker).inputs.front() : noValue;
        }
        // The query of a pooling head is one token, so another projection may still read the patches. But attention
        // within windows is not that of the last block which had none.
        const auto& type = record.values[*data].type;
        if (found != noValue || !type || type->shape.size() != 3 || type->shape[1] > 1)
            return found;
    }
    return noValue;
}

} // namespace tensorscope
