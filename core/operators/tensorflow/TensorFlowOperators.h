#pragma once

#include "core/operators/Registry.h"

namespace tensorscope {

/// Adds the operators of TensorFlow.js's graph models to a registry that has ONNX's.
void addTensorFlowOperators(Registry& registry);

} // namespace tensorscope
