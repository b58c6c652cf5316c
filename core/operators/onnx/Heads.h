#pragma once

#include "core/tensor/Tensor.h"

/// Attention's tensors, as [batch, heads, sequence, head size].
namespace tensorscope::onnx {

/// From [batch, sequence, heads × head size], and back.
Tensor splitHeads(const Tensor& x, std::int64_t heads);
Tensor mergeHeads(const Tensor& x);
/// Turns a pair of each head's first features by each angle. A pair is two neighbours if interleaved, and else one
/// from each half.
Tensor turnedPairs(const Tensor& x, const Tensor& cosine, const Tensor& sine, bool interleaved);

} // namespace tensorscope::onnx
