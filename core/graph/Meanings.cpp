#include "core/graph/Meanings.h"

namespace tensorscope {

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

LayerId makerOf(const Graph& graph, ValueId value)
{
    auto id = graph.value(value).producer;
    while (id != noLayer) {
        const auto& layer = graph.layer(id);
        const bool handsOn =
            layer.op == "Identity" || layer.op == "Sequential" || layer.op == "Functional" || layer.op == "Model";
        if (!handsOn || layer.inputs.size() != 1 || layer.inputs[0] == noValue)
            break;
        id = graph.value(layer.inputs[0]).producer;
    }
    return id;
}

std::string_view finalSquashOf(const Layer& layer)
{
    const bool isLast = layer.vocabulary == "keras" && !layer.attributes.contains("return_sequences");
    const auto activation = isLast ? attributeIn<std::string>(layer.attributes, "activation") : std::nullopt;
    if (layer.op == "Softmax" || activation == "softmax")
        return "softmax";
    return layer.op == "Sigmoid" || activation == "sigmoid" ? "sigmoid" : "";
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
