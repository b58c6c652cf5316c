#pragma once

#include "core/operators/Registry.h"

namespace tensorscope {

/// Adds the operators that ONNX Runtime's optimisers and quantisers write, under the vocabulary "com.microsoft".
void addMicrosoftOperators(Registry& registry);

} // namespace tensorscope
