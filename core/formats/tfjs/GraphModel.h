#pragma once

#include "core/formats/tfjs/Document.h"
#include "core/graph/Graph.h"

namespace tensorscope::tfjs {

/// A GraphDef as layers of the vocabulary "tensorflow". A loop of Enter and Exit nodes becomes one While layer with the
/// subgraphs `cond` and `body`, and a function becomes a subgraph of each layer that calls it.
Graph readGraphModel(const Json& topology, const Json& signature, const std::vector<Value>& weights);

} // namespace tensorscope::tfjs
