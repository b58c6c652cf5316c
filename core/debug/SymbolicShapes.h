#pragma once

#include "core/debug/ShapeInference.h"

namespace tensorscope {

/// By value, its shape with each dynamic axis named for what it follows, such as "batch", "height/32" or
/// "past+sequence", and unnamed if that is no sum or product of the inputs' axes. Empty for a value whose shape is
/// static or unknown.
using SymbolicShapes = std::vector<std::vector<Dimension>>;

/// Infers shapes again with each dynamic axis of its inputs enlarged in turn, fits a formula to every size that
/// moves, and tests it once more. `base` is the inference for `shapes`. It gives up, naming nothing, beyond 12
/// such axes or 200,000 layers' worth of inference.
SymbolicShapes symbolicShapes(const std::shared_ptr<const Model>& model,
    const std::shared_ptr<const Registry>& registry, const std::shared_ptr<Backend>& host, const InputShapes& shapes,
    const ShapeInference& base);

} // namespace tensorscope
