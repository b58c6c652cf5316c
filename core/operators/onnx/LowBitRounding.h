#pragma once

#include "core/graph/LowBits.h"
#include "core/operators/Call.h"

namespace tensorscope::onnx {

/// The low-bit type whose number an attribute has, or else the one that the layer's input has; null if neither is one.
const LowBitType* lowBitTarget(const Call& call, std::string_view attribute);

/// x as Cast gives it in that type, by the layer's `saturate` and `round_mode`. Integers wrap round.
Tensor castToLowBits(const Call& call, const Tensor& x, const LowBitType& type);

} // namespace tensorscope::onnx
