#include "core/graph/GraphBuilder.h"

#include "core/graph/Edits.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <queue>
#include <unordered_set>

namespace tensorscope {
namespace {

/// Each layer that still waits has a producer that waits too, so going back from any of them comes round.
LayerId layerOnCycle(const Graph& graph, const std::vector<int>& waiting)
{
    auto id = static_cast<LayerId>(std::ranges::max_element(waiting) - waiting.begin());
    for (std::vector<bool> seen(waiting.size()); !seen[id];) {
        seen[id] = true;
        for (const auto input : graph.layer(id).reads()) {
            if (const auto producer = graph.value(input).producer; producer != noLayer && waiting[producer] > 0)
                id = producer;
        }
    }
    return id;
}

} // namespace

GraphBuilder::GraphBuilder(std::string name)
{
    m_graph.name = std::move(name);
}

ValueId GraphBuilder::valueNamed(std::string_view name)
{
    if (name.empty())
        return noValue;
    const auto [entry, added] = m_ids.try_emplace(std::string(name), static_cast<ValueId>(m_graph.values.size()));
    if (added)
        m_graph.values.push_back({.name = entry->first});
    return entry->second;
}

void GraphBuilder::addInput(ValueId id)
{
    if (id == noValue)
        fail("an input of the graph has no name");
    m_graph.inputs.push_back(id);
}

void GraphBuilder::addOutput(ValueId id)
{
    if (id == noValue)
        fail("an output of the graph has no name");
    m_graph.outputs.push_back(id);
}

void GraphBuilder::addLayer(Layer layer)
{
    if (layer.scope.size() > maximumScopeDepth)
        layer.scope.resize(maximumScopeDepth);
    m_graph.layers.push_back(std::move(layer));
}

std::vector<ValueId> GraphBuilder::undefinedValues() const
{
    std::vector<bool> settled(m_graph.values.size());
    for (const auto id : m_graph.inputs)
        settled[id] = true;
    auto read = m_graph.outputs;
    for (const auto& layer : m_graph.layers) {
        for (const auto id : layer.writes())
            settled[id] = true;
        std::ranges::copy(layer.reads(), std::back_inserter(read));
    }
    std::vector<ValueId> undefined;
    for (const auto id : read) {
        if (!settled[id] && !m_graph.value(id).constant)
            undefined.push_back(id);
        settled[id] = true;
    }
    return undefined;
}

Graph GraphBuilder::finish() &&
{
    std::unordered_set<ValueId> listed;
    std::erase_if(m_graph.inputs, [&](ValueId id) { return value(id).constant || !listed.insert(id).second; });
    nameLayers();
    link();
    sortLayers();
    handOnConstants(m_graph);
    return std::move(m_graph);
}

void GraphBuilder::nameLayers()
{
    std::unordered_set<std::string> taken;
    std::vector<std::size_t> unnamed;
    for (std::size_t index = 0; index < m_graph.layers.size(); ++index) {
        const auto& name = m_graph.layers[index].name;
        if (name.empty() || !taken.insert(name).second)
            unnamed.push_back(index);
    }
    for (const auto index : unnamed) {
        auto& layer = m_graph.layers[index];
        layer.name = fmt::format("{}_{}", layer.name.empty() ? layer.op : layer.name, index);
        while (!taken.insert(layer.name).second)
            layer.name += '_';
    }
}

void GraphBuilder::link()
{
    std::vector<const Layer*> makers(m_graph.values.size());
    for (const auto& layer : m_graph.layers) {
        for (const auto output : layer.writes()) {
            if (const auto* other = std::exchange(makers[output], &layer))
                fail("both {} and {} make the tensor {}", other->name, layer.name, value(output).name);
        }
    }
    relink(m_graph);
}

void GraphBuilder::sortLayers()
{
    const auto count = m_graph.layers.size();
    std::vector<int> waiting(count);
    for (const auto& each : m_graph.values) {
        for (const auto consumer : each.consumers)
            waiting[consumer] += each.producer != noLayer ? 1 : 0;
    }
    std::priority_queue<LayerId, std::vector<LayerId>, std::greater<>> ready;
    for (LayerId id = 0; id < std::ssize(waiting); ++id) {
        if (waiting[id] == 0)
            ready.push(id);
    }
    std::vector<LayerId> order;
    while (!ready.empty()) {
        order.push_back(ready.top());
        ready.pop();
        for (const auto output : m_graph.layer(order.back()).writes()) {
            for (const auto consumer : value(output).consumers) {
                if (--waiting[consumer] == 0)
                    ready.push(consumer);
            }
        }
    }
    if (order.size() < count)
        fail("the graph has a cycle: {} needs its own result", m_graph.layer(layerOnCycle(m_graph, waiting)).name);
    if (std::ranges::is_sorted(order))
        return;
    std::vector<Layer> sorted;
    sorted.reserve(count);
    for (const auto id : order)
        sorted.push_back(std::move(m_graph.layers[id]));
    m_graph.layers = std::move(sorted);
    link();
}

} // namespace tensorscope
