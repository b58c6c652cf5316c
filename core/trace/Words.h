#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// What someone who writes NumPy or PyTorch calls a layer's operation: "linear" for Gemm, and "norm" for ReduceL2.
std::string wordFor(const Layer& layer);

} // namespace tensorscope
