#pragma once

#include "core/graph/Graph.h"

#include <unordered_map>

namespace tensorscope {

/// The most scopes that a layer lies in; deeper ones are dropped.
constexpr std::size_t maximumScopeDepth = 32;

/// Collects what a reader finds, in any order, and makes a Graph of it.
class GraphBuilder {
public:
    explicit GraphBuilder(std::string name = {});

    /// The value of this name, made on first mention. The empty name gives noValue.
    ValueId valueNamed(std::string_view name);
    /// For filling in a value's type, shape and constant. The reference lasts until the next valueNamed().
    Value& value(ValueId id) { return m_graph.values[static_cast<std::size_t>(id)]; }
    /// Declares an input. One that has a constant by the end is a weight, and is not listed.
    void addInput(ValueId id);
    void addOutput(ValueId id);
    /// The layer's name may be empty or taken. For one that isConstant, set its output's constant too, unless it
    /// hands on its only input.
    void addLayer(Layer layer);

    /// The values that are read but that nothing gives. In a subgraph, these are what it captures.
    std::vector<ValueId> undefinedValues() const;

    /// Orders the layers, keeping the given order where it can run; makes their names unique; and links values to
    /// their producers and consumers. Fails for a cycle or a value made twice, naming a layer. A value that nothing
    /// gives is left for a run to report, so that the graph can still be drawn.
    Graph finish() &&;

private:
    void nameLayers();
    void link();
    void sortLayers();

    Graph m_graph;
    std::unordered_map<std::string, ValueId> m_ids;
};

} // namespace tensorscope
