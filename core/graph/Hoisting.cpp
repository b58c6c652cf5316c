#include "core/graph/Hoisting.h"

#include "core/graph/Edits.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace tensorscope {
namespace {

class Hoister {
public:
    explicit Hoister(const Graph& graph) { survey(graph); }

    std::map<NestedName, std::string> hoistInto(Graph& graph) &&
    {
        hoistFromBodies(graph, {}, {}, {});
        if (m_places.empty())
            return {};
        const auto first = graph.values.size() - m_weights.size();
        std::vector<Layer> literals;
        for (auto id = first; auto& [value, literal] : m_weights) {
            if (literal) {
                literal->outputs = {static_cast<ValueId>(id)};
                literal->name = value.name + "/Constant";
                literals.push_back(std::move(*literal));
            }
            graph.values[id++] = std::move(value);
        }
        graph.layers.insert(graph.layers.begin(), literals.begin(), literals.end());
        relink(graph);
        return std::move(m_places);
    }

private:
    using NewNames = std::map<std::string, std::string>;

    struct Weight {
        Value value;
        std::optional<Layer> literal; ///< that gives it
    };

    static bool isDefinedIn(const Graph& graph, ValueId id)
    {
        const auto& value = graph.value(id);
        return value.constant || value.producer != noLayer || std::ranges::count(graph.inputs, id) > 0;
    }

    /// Also true of an Identity of such a value, which exporters make of weights that merely have equal values.
    static bool isStoredApart(const Graph& graph, const Value& value)
    {
        auto producer = value.producer;
        while (producer != noLayer && !graph.layer(producer).reads().empty())
            producer = graph.value(graph.layer(producer).reads().front()).producer;
        return producer == noLayer;
    }

    void survey(const Graph& graph)
    {
        for (const auto& value : graph.values) {
            m_definitions[value.name] += value.constant || value.producer != noLayer ? 1 : 0;
            m_storesWeightsApart = m_storesWeightsApart || (isFloatingArray(value) && value.producer == noLayer);
        }
        for (const auto id : graph.inputs)
            ++m_definitions[graph.value(id).name];
        for (const auto& layer : graph.layers) {
            for (const auto& name : layer.bodyNames()) {
                if (m_surveyed.insert(layer.body(name).get()).second)
                    survey(*layer.body(name));
            }
        }
    }

    bool isWeight(const Graph& graph, const Value& value) const
    {
        return isFloatingArray(value)
            && (isStoredApart(graph, value) || (!m_storesWeightsApart && graph.layer(value.producer).reads().empty()));
    }

    /// Adds a value without contents for each weight that is taken from the graph's subgraphs.
    void hoistFromBodies(Graph& graph, const NestedName& place, const std::string& prefix, const NewNames& newNames)
    {
        for (auto& layer : graph.layers) {
            for (const auto& name : layer.bodyNames()) {
                // Only ONNX stores weights in subgraphs.
                if (layer.vocabulary != "onnx" || layer.outputs.empty())
                    continue;
                auto inner = place;
                inner.insert(
                    inner.end(), {layer.outputs[0] == noValue ? "" : graph.value(layer.outputs[0]).name, name});
                const auto first = m_weights.size();
                layer.attributes[name] =
                    withoutWeights(*layer.body(name), inner, prefix + layer.name + '/' + name + '/', newNames);
                for (const auto& weight : std::span(m_weights).subspan(first)) {
                    layer.captures.push_back(static_cast<ValueId>(graph.values.size()));
                    graph.values.push_back({.name = weight.value.name});
                }
            }
        }
    }

    std::shared_ptr<const Graph> withoutWeights(
        Graph body, const NestedName& place, const std::string& prefix, NewNames newNames)
    {
        std::vector<bool> isTaken(body.values.size());
        for (ValueId id = 0; id < std::ssize(body.values); ++id) {
            auto& value = body.values[id];
            if (const auto renamed = newNames.find(value.name); renamed != newNames.end()) {
                if (isDefinedIn(body, id))
                    newNames.erase(renamed);
                else
                    value.name = renamed->second;
            }
            if (!isWeight(body, value))
                continue;
            auto name = value.name;
            if (m_definitions[name] > 1) {
                for (name = prefix + name; !m_definitions.emplace(name, 1).second;)
                    name += '_';
            }
            auto where = place;
            where.push_back(value.name);
            m_places[where] = newNames[value.name] = name;
            value.name = name;
            const bool isLiteral = value.producer != noLayer && body.layer(value.producer).reads().empty();
            m_weights.push_back({value, isLiteral ? std::optional(body.layer(value.producer)) : std::nullopt});
            value.constant.reset();
            isTaken[id] = true;
        }
        std::erase_if(body.layers, [&](const Layer& layer) { return layer.isConstant && isTaken[layer.outputs[0]]; });
        // What was a literal under another name is now computed from one that may change.
        for (auto& layer : body.layers) {
            if (layer.isConstant && !layer.reads().empty() && !body.value(layer.reads().front()).constant) {
                layer.isConstant = false;
                body.values[layer.outputs[0]].constant.reset();
            }
        }
        hoistFromBodies(body, place, prefix, newNames);
        relink(body);
        return std::make_shared<const Graph>(std::move(body));
    }

    std::unordered_map<std::string, int> m_definitions;
    std::unordered_set<const Graph*> m_surveyed;
    bool m_storesWeightsApart = false;
    std::vector<Weight> m_weights;
    std::map<NestedName, std::string> m_places;
};

} // namespace

std::map<NestedName, std::string> hoistWeights(Graph& graph)
{
    if (std::ranges::all_of(graph.layers, [](const Layer& layer) { return layer.bodyNames().empty(); }))
        return {};
    return Hoister(graph).hoistInto(graph);
}

Model withHoistedWeights(Model model)
{
    hoistWeights(model.graph);
    return model;
}

bool isFloatingArray(const Value& value)
{
    return value.constant && isFloating(value.constant->dtype) && !value.constant->shape.empty()
        && elementCount(value.constant->shape) > 0;
}

} // namespace tensorscope
