#pragma once

#include "core/graph/GraphBuilder.h"

namespace tensorscope::tfjs {

/// What the graphs of one model share while they are built. Weights belong to the outermost graph, and subgraphs
/// capture them, so that gradients and training reach them.
class Assembly {
public:
    /// Makes a weight known, for whichever graph reads a value of its name.
    void offer(const Value& weight) { m_weights.try_emplace(weight.name, weight); }
    /// Fails once the model has expanded to too many layers.
    void count(std::int64_t layers = 1);
    std::int64_t counted() const { return m_layers; }
    /// Makes a graph an attribute of a layer that is about to be added to `outer`.
    static void attach(GraphBuilder& outer, Layer& layer, const std::string& name, std::shared_ptr<const Graph> body);
    /// Gives the outermost graph the weights that it reads.
    Graph finish(GraphBuilder builder) const;

private:
    std::unordered_map<std::string, Value> m_weights;
    std::int64_t m_layers = 0;
};

/// Gives a value all that another of its name has, but for its links.
void describe(Value& value, const Value& description);
/// The axes of an input, where -1 is dynamic. Those that are a batch, a height or a width are named so.
std::vector<Dimension> inputDimensions(const Shape& sizes);
/// A converted model lies whole in scopes such as StatefulPartitionedCall/model, which would fold it into one box.
void dropSharedScopes(Graph& graph);
/// Fails if subgraphs lie too deep within each other.
void checkNesting(std::size_t depth);

} // namespace tensorscope::tfjs
