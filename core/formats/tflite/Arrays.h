#pragma once

#include "core/formats/tflite/Contents.h"

namespace tensorscope::tflite {

/// With the axis of a complex type's parts.
Shape heldShape(const TensorEntry& tensor, Shape shape);

/// A tensor's stored values, which are read when they are needed. Sparse ones are filled in, and packed integers take a
/// byte each. Fails if it has too few bytes, or a layout that does not fit its shape.
Constant constantOf(const std::shared_ptr<const Source>& source, const TensorEntry& tensor);

} // namespace tensorscope::tflite
