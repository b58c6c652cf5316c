#include "core/operators/Meanings.h"

#include <algorithm>

namespace tensorscope {
namespace {

FinalActivation activationIn(const Layer& layer, const Traits& traits)
{
    const bool isSoftmax = traits.activation == Activation::Softmax || traits.activation == Activation::LogSoftmax;
    if (!isSoftmax && traits.activation != Activation::Sigmoid)
        return {};
    const bool isAlone = traits.isAnyOf({OpKind::Elementwise, OpKind::Softmax}) && layer.reads().size() == 1;
    return {traits.activation, isAlone ? layer.reads().front() : noValue,
        isSoftmax ? std::optional(traits.softmaxAxis) : std::nullopt, traits.coversLaterAxes};
}

/// For a layer whose output is that of one of its subgraphs, if they all agree.
FinalActivation activationInBodies(const Layer& layer, std::size_t output, bool addsAxis)
{
    std::optional<FinalActivation> all;
    for (const auto& name : layer.bodyNames()) {
        const auto& body = *layer.body(name);
        const auto each =
            output < body.outputs.size() ? finalActivationOf(body, body.outputs[output]) : FinalActivation();
        if (all && all->kind != each.kind)
            return {};
        const bool keepsAxis = (!all || all->axis == each.axis) && (!addsAxis || each.axis == -1);
        all = {each.kind, noValue, keepsAxis ? each.axis : std::nullopt, keepsAxis && each.coversLaterAxes};
    }
    return all.value_or(FinalActivation());
}

} // namespace

std::optional<Lookup> lookupOf(const Layer& layer)
{
    const auto traits = traitsOf(layer);
    if (traits.kind != OpKind::Lookup || layer.inputs.size() < 2 || layer.inputs[0] == noValue
        || layer.inputs[1] == noValue)
        return std::nullopt;
    return Lookup{layer.inputs[traits.table], layer.inputs[1 - traits.table]};
}

std::vector<ValueId> valuesReadBy(const Layer& layer)
{
    const auto kind = traitsOf(layer).kind;
    auto reads = layer.reads();
    if (kind == OpKind::ShapeQuery || (kind == OpKind::Cast && !reads.empty()))
        reads.resize(kind == OpKind::Cast ? 1 : 0);
    return reads;
}

FinalActivation finalActivationOf(const Graph& graph, ValueId value)
{
    bool isMoved = false;
    bool isCast = false;
    while (graph.value(value).producer != noLayer) {
        const auto& layer = graph.layer(graph.value(value).producer);
        const auto traits = traitsOf(layer);
        const auto slot = static_cast<std::size_t>(std::ranges::find(layer.outputs, value) - layer.outputs.begin());
        if ((traits.passesValues() || traits.movesAxes()) && slot < layer.inputs.size()
            && layer.inputs[slot] != noValue) {
            isMoved = isMoved || traits.movesAxes();
            isCast = isCast || traits.kind == OpKind::Cast;
            value = layer.inputs[slot];
            continue;
        }
        auto found = traits.isAnyOf({OpKind::Branch, OpKind::Map})
            ? activationInBodies(layer, slot, traits.kind == OpKind::Map)
            : activationIn(layer, traits);
        if (isMoved)
            return {found.kind};
        found.logits = isCast ? noValue : found.logits;
        return found;
    }
    return {};
}

bool anyLayerIn(const Graph& graph, const std::function<bool(const Traits&)>& test)
{
    return std::ranges::any_of(graph.layers, [&](const Layer& layer) {
        return test(traitsOf(layer)) || std::ranges::any_of(layer.bodyNames(), [&](const auto& name) {
            return anyLayerIn(*layer.body(name), test);
        });
    });
}

} // namespace tensorscope
