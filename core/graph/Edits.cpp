#include "core/graph/Edits.h"

#include <algorithm>

namespace tensorscope {

Constant constantOf(const Data& data)
{
    return {data.dtype(), data.shape(), [data] { return data; }};
}

ValueId addValue(Graph& graph, std::string name, std::optional<Constant> constant)
{
    while (graph.findValue(name) != noValue)
        name += '_';
    graph.values.push_back({.name = std::move(name), .constant = std::move(constant)});
    return static_cast<ValueId>(graph.values.size() - 1);
}

void relink(Graph& graph)
{
    for (auto& value : graph.values) {
        value.producer = noLayer;
        value.consumers.clear();
    }
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        for (const auto output : graph.layer(id).outputs) {
            if (output != noValue)
                graph.values[output].producer = id;
        }
        for (const auto input : graph.layer(id).reads()) {
            if (auto& consumers = graph.values[input].consumers; consumers.empty() || consumers.back() != id)
                consumers.push_back(id);
        }
    }
}

void separateAliases(Graph& graph)
{
    std::erase_if(graph.layers, [&](const Layer& layer) {
        return layer.isConstant && layer.vocabulary == "onnx" && layer.reads().size() == 1
            && isFloating(graph.value(layer.outputs[0]).constant->dtype);
    });
    relink(graph);
}

void replaceConstants(Graph& graph, const std::map<ValueId, Constant>& constants)
{
    separateAliases(graph);
    for (const auto& [id, constant] : constants)
        graph.values[id].constant = constant;
    for (const auto& layer : graph.layers) {
        if (layer.isConstant && layer.reads().size() == 1 && !layer.outputs.empty() && layer.outputs[0] != noValue)
            graph.values[layer.outputs[0]].constant = graph.value(layer.reads()[0]).constant;
    }
}

} // namespace tensorscope
