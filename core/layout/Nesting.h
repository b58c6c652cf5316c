#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// How a graph's layers are best put into their modules.
struct Nesting {
    /// By layer: how much of its scope holds it. An exporter leaves what several modules share in the first to need it.
    std::vector<std::size_t> depths;
    /// The layers, but for constants, in an order in which they can run and in which a module's are together if they
    /// can be.
    std::vector<LayerId> order;
};

/// `plumbing` is by layer.
Nesting nestingOf(const Graph& graph, const std::vector<bool>& plumbing);

} // namespace tensorscope
