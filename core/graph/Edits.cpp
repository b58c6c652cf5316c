#include "core/graph/Edits.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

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

void declareType(Value& value, DType dtype, const Shape& shape)
{
    value.dtype = dtype;
    value.shape.emplace();
    for (const auto size : shape)
        value.shape->push_back({size});
}

void relink(Graph& graph)
{
    for (auto& value : graph.values) {
        value.producer = noLayer;
        value.consumers.clear();
    }
    for (LayerId id = 0; id < std::ssize(graph.layers); ++id) {
        for (const auto output : graph.layer(id).writes())
            graph.values[output].producer = id;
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

bool hasAttribute(const Layer& layer, std::string_view name, const Attribute& value)
{
    const auto found = layer.attributes.find(name);
    const auto equals = [&]<typename T>(const T& own) {
        if constexpr (std::is_same_v<T, Constant> || std::is_same_v<T, std::shared_ptr<const Graph>>)
            return true;
        else if constexpr (std::is_same_v<T, double>)
            return own == std::get<T>(value) || (std::isnan(own) && std::isnan(std::get<T>(value)));
        else
            return own == std::get<T>(value);
    };
    return found != layer.attributes.end() && found->second.index() == value.index()
        && std::visit(equals, found->second);
}

std::vector<LayerId> changedLayers(const Graph& original, const Graph& edited)
{
    std::unordered_map<std::string_view, const Layer*> before;
    for (const auto& layer : original.layers)
        before[layer.name] = &layer;
    std::vector<LayerId> changed;
    for (LayerId id = 0; id < std::ssize(edited.layers); ++id) {
        const auto* old = before[edited.layer(id).name];
        const auto stays = [&](const auto& entry) { return hasAttribute(*old, entry.first, entry.second); };
        if (old == nullptr || !std::ranges::all_of(edited.layer(id).attributes, stays))
            changed.push_back(id);
    }
    return changed;
}

bool belongsToEdit(const Value& value)
{
    return value.name.ends_with("_values") && value.name.find(" edit ") != std::string::npos;
}

void replaceConstants(Graph& graph, const std::map<ValueId, Constant>& constants)
{
    separateAliases(graph);
    for (const auto& [id, constant] : constants)
        graph.values[id].constant = constant;
    handOnConstants(graph);
}

void handOnConstants(Graph& graph)
{
    for (const auto& layer : graph.layers) {
        if (layer.isConstant && layer.reads().size() == 1 && !layer.outputs.empty() && layer.outputs[0] != noValue)
            graph.values[layer.outputs[0]].constant = graph.value(layer.reads()[0]).constant;
    }
}

} // namespace tensorscope
