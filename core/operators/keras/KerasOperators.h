#pragma once

#include "core/operators/Registry.h"

namespace tensorscope {

/// Adds the layers of TensorFlow.js's layers models to a registry that has ONNX's operators. A layer's attributes are
/// its configuration, and its version is Keras's: 2 or 3. Its inputs are its data and then its weights.
void addKerasOperators(Registry& registry);

} // namespace tensorscope
