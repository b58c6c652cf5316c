#include "core/inspect/AxisOrder.h"
#include "core/operators/Traits.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::size_t furthestValues = 64;

AxisOrder orderStatedBy(const Layer& layer)
{
    const auto traits = traitsOf(layer);
    return !traits.isSpatial() ? AxisOrder::Unknown
        : traits.channelsLast  ? AxisOrder::ChannelsLast
                               : AxisOrder::ChannelsFirst;
}

bool movesAxes(const Layer& layer)
{
    return traitsOf(layer).isAnyOf({OpKind::Transposition, OpKind::Reshape, OpKind::ShapeQuery, OpKind::MatrixProduct});
}

} // namespace

AxisOrder axisOrderOf(const Graph& graph, ValueId value)
{
    std::vector reached{value};
    for (std::size_t next = 0; next < std::min(reached.size(), furthestValues); ++next) {
        const auto& each = graph.value(reached[next]);
        std::vector<LayerId> neighbours(each.producer == noLayer ? 0 : 1, each.producer);
        std::copy_n(
            each.consumers.begin(), std::min(each.consumers.size(), furthestValues), std::back_inserter(neighbours));
        for (const auto id : neighbours) {
            const auto& layer = graph.layer(id);
            if (layer.vocabulary != "tensorflow" && layer.vocabulary != "keras")
                return AxisOrder::Unknown;
            if (const auto order = orderStatedBy(layer); order != AxisOrder::Unknown)
                return graph.value(value).constant ? AxisOrder::ChannelsLast : order;
            if (movesAxes(layer) || (graph.value(value).constant && !layer.isConstant))
                continue;
            for (const auto* list : {&layer.inputs, &layer.outputs}) {
                std::ranges::copy_if(*list, std::back_inserter(reached), [&](ValueId other) {
                    return other != noValue && reached.size() < furthestValues
                        && std::ranges::count(reached, other) == 0
                        && (layer.isConstant || !graph.value(other).constant);
                });
            }
        }
    }
    return AxisOrder::Unknown;
}

} // namespace tensorscope
