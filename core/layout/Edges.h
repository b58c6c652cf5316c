#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// What an edge is to the network's author.
enum class EdgeRole : std::uint8_t {
    Plain,
    Auxiliary, ///< it carries only shapes, masks or positions
    Residual ///< it is added to what a branch has made of it
};

/// For each layer, whether it only prepares shapes, indices or masks for others: neither data nor a weight reaches it,
/// and it is no step towards an output of that kind.
std::vector<bool> findPlumbing(const Graph& graph);

/// By value. `plumbing` is by layer.
std::vector<EdgeRole> findEdgeRoles(const Graph& graph, const std::vector<bool>& plumbing);

} // namespace tensorscope
