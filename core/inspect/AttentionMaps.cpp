#include "core/inspect/AttentionMaps.h"

#include "core/tensor/Node.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <set>

namespace tensorscope {

namespace {

/// Scaling, a mask, a bias, casts and reshapes may stand between the softmax and its products.
constexpr int mostLayersBetween = 6;

bool multipliesActivations(const Graph& graph, const Layer& layer)
{
    return traitsOf(layer).kind == OpKind::MatrixProduct
        && std::ranges::count_if(layer.reads(), [&](ValueId id) { return !graph.value(id).constant; }) > 1;
}

bool isNearProduct(const Graph& graph, LayerId start, bool downstream)
{
    std::set<LayerId> front{start};
    for (int depth = 0; depth <= mostLayersBetween; ++depth) {
        std::set<LayerId> next;
        for (const auto id : front) {
            for (const auto value : downstream ? graph.layer(id).outputs : graph.layer(id).reads()) {
                if (value != noValue && downstream)
                    next.insert(graph.value(value).consumers.begin(), graph.value(value).consumers.end());
                else if (value != noValue && graph.value(value).producer != noLayer)
                    next.insert(graph.value(value).producer);
            }
        }
        if (std::ranges::any_of(next, [&](LayerId id) { return multipliesActivations(graph, graph.layer(id)); }))
            return true;
        front = std::move(next);
    }
    return false;
}

/// A long text has one for each band of its queries.
Tensor softmaxWithin(const LayerTrace& trace)
{
    std::vector<Tensor> bands;
    std::set<const Node*> seen;
    for (auto pending = trace.outputs; !pending.empty();) {
        const auto node = pending.back().node();
        pending.pop_back();
        if (!node || !node->primitive || !seen.insert(node.get()).second)
            continue;
        if (std::get_if<primitive::Softmax>(std::get_if<Kernel>(&*node->primitive)) != nullptr)
            bands.insert(bands.begin(), node->value);
        else
            pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
    }
    return bands.empty() ? Tensor() : bands.size() == 1 ? bands.front() : concat(bands, -2);
}

} // namespace

bool attends(const Graph& graph, LayerId layer)
{
    const auto traits = traitsOf(graph.layer(layer));
    return traits.kind == OpKind::Attention
        || (traits.kind == OpKind::Softmax && traits.activation == Activation::Softmax
            && isNearProduct(graph, layer, true) && isNearProduct(graph, layer, false));
}

Tensor attentionMaps(Run& run, LayerId layer)
{
    const auto& found = run.program().graph().layer(layer);
    const auto maps =
        traitsOf(found).kind == OpKind::Softmax ? run.tensor(found.outputs.at(0)) : softmaxWithin(run.trace(layer));
    if (!maps || maps.rank() < 2 || maps.size() == 0)
        fail("{} ({}) has no attention weights to show", found.name, found.op);
    // Exporters often fold the batch into the heads, and grouped heads have two axes.
    return reshape(maps, {maps.rank() > 3 ? maps.size(0) : 1, -1, maps.size(-2), maps.size(-1)});
}

} // namespace tensorscope
