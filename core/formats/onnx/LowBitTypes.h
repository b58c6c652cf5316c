#pragma once

#include "core/graph/Graph.h"

namespace tensorscope::onnx {

/// Carries low-bit types from where they are stated to the values that are made of those, in subgraphs too, and gives
/// lowBitAttribute to each layer that goes by such a type.
void carryLowBitTypes(Graph& graph);

} // namespace tensorscope::onnx
