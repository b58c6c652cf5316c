#pragma once

#include "core/operators/Call.h"

namespace tensorscope::onnx {

using GateActivation = std::function<Tensor(const Tensor&)>;

/// The functions that a recurrent layer's attributes name, or else the usual ones, for one direction after the other.
std::vector<GateActivation> gateActivations(
    const Call& call, const std::vector<std::string>& usual, std::int64_t directions);

} // namespace tensorscope::onnx
