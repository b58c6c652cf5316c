#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// Whether an ONNX file can hold a graph's layers as they are.
bool hasOnlyOnnxLayers(const Graph& graph);

/// A model of any vocabulary in ONNX's, which gets the primitives that each layer is made of. Weights, inputs and
/// outputs keep their names, and Dropout is in eval mode.
///
/// A dynamic axis stays so if every size in the model that depends on it is a multiple of it. Any other is fixed at its
/// size in `shapes`, or else in the file's example. Fails, naming it, for a layer that draws random numbers or whose
/// shapes or turns depend on values.
Model inOnnxLayers(Model model, const std::map<ValueId, Shape>& shapes = {});

} // namespace tensorscope
