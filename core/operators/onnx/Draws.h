#pragma once

#include "core/operators/Call.h"

namespace tensorscope::onnx {

/// Random numbers from 0 up to, but never, 1. They depend on the layer's seed or else its name, and on the stream.
Tensor drawnFractions(const Call& call, const Shape& shape);

} // namespace tensorscope::onnx
