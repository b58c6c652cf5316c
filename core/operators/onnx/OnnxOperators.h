#pragma once

#include "core/operators/Registry.h"

namespace tensorscope {

/// Adds the operators of ONNX's standard domain, under the vocabulary "onnx".
void addOnnxOperators(Registry& registry);

} // namespace tensorscope
