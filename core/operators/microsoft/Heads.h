#pragma once

#include "core/operators/microsoft/Families.h"
#include "core/operators/onnx/Heads.h"

/// What the attention operators share. Their queries, keys and values are [batch, heads, sequence, head size].
namespace tensorscope::microsoft {

using onnx::mergeHeads;
using onnx::splitHeads;

/// An attribute that counts heads.
std::int64_t headCount(const Call& call, std::string_view attribute = "num_heads");
/// [batch, heads, queries, keys]: the products, times the layer's scale or else over the root of the head size.
Tensor scoresOf(const Call& call, const Tensor& queries, const Tensor& keys);

} // namespace tensorscope::microsoft
