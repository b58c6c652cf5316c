#include "core/inspect/Patches.h"

#include "core/operators/Meanings.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// By value, whether it is computed from an input that is a picture.
std::vector<bool> valuesOfPictures(const Graph& graph, const GraphAxes& axes)
{
    std::vector<bool> isOfPicture(graph.values.size());
    for (const auto id : graph.inputs)
        isOfPicture[id] = axes.of(id).size() == 4 && pictureRowsOf(axes.of(id)) >= 0;
    for (const auto& layer : graph.layers) {
        const bool passes = std::ranges::any_of(valuesReadBy(layer), [&](ValueId id) { return isOfPicture[id]; });
        for (const auto output : layer.writes())
            isOfPicture[output] = passes;
    }
    return isOfPicture;
}

} // namespace

Data PatchGrid::laidOut(const Data& byToken) const
{
    const auto width = sizeOf(byToken.dtype());
    return Data::fromBytes(
        byToken.dtype(), {rows, columns}, byToken.bytes().subspan(first * width, rows * columns * width));
}

std::optional<PatchGrid> patchGridOf(const AxisList& axes)
{
    // Batch first, sequence first, or channels first.
    for (const auto& [batchAxis, tokenAxis] : {std::pair(0, 1), std::pair(1, 0), std::pair(0, 2)}) {
        if (axes.size() != 3 || (axes[batchAxis].role != AxisRole::Batch && axes[batchAxis].size != 1))
            continue;
        if (const auto& tokens = axes[tokenAxis]; tokens.role == AxisRole::Token && tokens.hasPatches())
            return PatchGrid{tokenAxis, 3 - batchAxis - tokenAxis, tokens.size, tokens.first, tokens.factors[0].size,
                tokens.factors[1].size};
    }
    return {};
}

ValueId tokensAttendedBy(const Graph& graph, const GraphAxes& axes, LayerId layer)
{
    const auto ofPictures = valuesOfPictures(graph, axes);
    const auto isOfPicture = [&](ValueId id) { return ofPictures[id]; };
    std::vector<bool> leadsThere(graph.layers.size());
    leadsThere[layer] = true;
    for (auto id = layer; id >= 0; --id) {
        const auto& each = graph.layer(id);
        const auto reads = leadsThere[id] ? valuesReadBy(each) : std::vector<ValueId>();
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
            found = patchGridOf(axes.of(value)) ? value : found;
            const auto maker = graph.value(value).producer;
            const bool isMoved = maker != noLayer && (traitsOf(graph.layer(maker)).movesAxes());
            value = isMoved && !graph.layer(maker).inputs.empty() ? graph.layer(maker).inputs.front() : noValue;
        }
        // The query of a pooling head is one token, so another projection may still read the patches. But attention
        // within windows is not that of the last block which had none.
        if (const auto& read = axes.of(*data); found != noValue || read.size() != 3 || read[1].size > 1)
            return found;
    }
    return noValue;
}

} // namespace tensorscope
