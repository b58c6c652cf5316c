#include "core/graph/Meanings.h"

#include "core/graph/Spelling.h"

#include <algorithm>

namespace tensorscope {
namespace {

bool isOneOf(const Layer& layer, std::initializer_list<std::string_view> ops)
{
    return std::ranges::count(ops, layer.op) > 0;
}

FinalActivation activationIn(const Layer& layer)
{
    using enum FinalActivation::Kind;
    // A recurrence's activation is not the last thing that it does.
    const bool endsInOne = layer.vocabulary == "keras" && !layer.attributes.contains("return_sequences");
    const auto named = endsInOne ? attributeIn<std::string>(layer.attributes, "activation") : std::nullopt;
    const auto is = [&](std::string_view op, std::string_view name) { return layer.op == op || named == name; };
    FinalActivation found{is("Sigmoid", "sigmoid") ? Sigmoid
            : is("Softmax", "softmax")             ? Softmax
            : is("LogSoftmax", "log_softmax")      ? LogSoftmax
                                                   : None};
    if (found.kind != None && (!named || layer.op == "Activation") && layer.reads().size() == 1)
        found.logits = layer.reads().front();
    if (found.kind == Softmax || found.kind == LogSoftmax) {
        found.coversLaterAxes = layer.vocabulary == "onnx" && layer.version < 13;
        const auto stated = named ? std::nullopt : attributeIn<std::int64_t>(layer.attributes, "axis");
        found.axis = stated.value_or(found.coversLaterAxes ? 1 : -1);
    }
    return found;
}

/// For a layer whose output is that of one of its subgraphs, if they all agree.
FinalActivation activationInBodies(const Layer& layer, std::size_t output)
{
    if (!layer.op.ends_with("If") && !layer.op.ends_with("Case") && !layer.op.ends_with("PartitionedCall")
        && layer.op != "TimeDistributed")
        return {};
    std::optional<FinalActivation> all;
    for (const auto& name : layer.bodyNames()) {
        const auto& body = *layer.body(name);
        const auto each =
            output < body.outputs.size() ? finalActivationOf(body, body.outputs[output]) : FinalActivation();
        if (all && all->kind != each.kind)
            return {};
        const bool keepsAxis = (!all || all->axis == each.axis) && (layer.op != "TimeDistributed" || each.axis == -1);
        all = {each.kind, noValue, keepsAxis ? each.axis : std::nullopt, keepsAxis && each.coversLaterAxes};
    }
    return all.value_or(FinalActivation());
}

} // namespace

std::optional<Lookup> lookupOf(const Layer& layer)
{
    if (layer.inputs.size() < 2 || layer.inputs[0] == noValue || layer.inputs[1] == noValue)
        return std::nullopt;
    if (layer.op == "Embedding")
        return Lookup{layer.inputs[1], layer.inputs[0]};
    if (layer.op == "Gather" || layer.op == "GatherV2")
        return Lookup{layer.inputs[0], layer.inputs[1]};
    return std::nullopt;
}

FinalActivation finalActivationOf(const Graph& graph, ValueId value)
{
    bool isMoved = false;
    bool isCast = false;
    while (graph.value(value).producer != noLayer) {
        const auto& layer = graph.layer(graph.value(value).producer);
        const auto slot = static_cast<std::size_t>(std::ranges::find(layer.outputs, value) - layer.outputs.begin());
        const bool handsOn = isOneOf(layer, {"Identity", "IdentityN", "Sequential", "Functional", "Model"});
        const bool moves = onlyReshapes(layer) || onlyTransposes(layer);
        if ((handsOn || moves || layer.op == "Cast") && slot < layer.inputs.size() && layer.inputs[slot] != noValue) {
            isMoved = isMoved || moves;
            isCast = isCast || layer.op == "Cast";
            value = layer.inputs[slot];
            continue;
        }
        auto found = layer.bodyNames().empty() ? activationIn(layer) : activationInBodies(layer, slot);
        if (isMoved)
            return {found.kind};
        found.logits = isCast ? noValue : found.logits;
        return found;
    }
    return {};
}

bool onlyReshapes(const Layer& layer)
{
    return isOneOf(layer, {"Reshape", "Flatten", "Squeeze", "Unsqueeze", "ExpandDims"});
}

bool onlyTransposes(const Layer& layer)
{
    return isOneOf(layer, {"Transpose", "Permute"});
}

bool isMatrixProduct(const Layer& layer)
{
    return mentions(layer.op, {"matmul", "gemm", "einsum"}) || isOneOf(layer, {"Dense", "Dot"});
}

bool anyLayerIn(const Graph& graph, const std::function<bool(const Layer&)>& test)
{
    return std::ranges::any_of(graph.layers, [&](const Layer& layer) {
        return test(layer) || std::ranges::any_of(layer.bodyNames(), [&](const auto& name) {
            return anyLayerIn(*layer.body(name), test);
        });
    });
}

bool stopsGradient(const Layer& layer)
{
    return layer.op == "Detach" || layer.op == "StopGradient";
}

bool readsOnlyShapes(const Layer& layer)
{
    return layer.op == "Shape" || layer.op == "Size" || layer.op == "ShapeN" || layer.op == "Rank";
}

} // namespace tensorscope
