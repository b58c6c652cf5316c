#pragma once

#include "core/operators/Registry.h"

namespace tensorscope::onnx {

/// x times the transpose of one direction's share of a weight, which is input 1 or 2.
using GateProduct = std::function<Tensor(const Tensor& x, std::size_t weight, std::int64_t direction)>;

/// ONNX's LSTM, with other products. Only the shapes of the call's two weights count.
Results lstmWith(const Call& call, const GateProduct& product);

} // namespace tensorscope::onnx
