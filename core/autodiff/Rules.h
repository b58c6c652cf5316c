#pragma once

#include "core/tensor/Node.h"

namespace tensorscope {

/// Whether a gradient flows from a node to one of its inputs.
bool flowsTo(const Node& node, std::size_t slot);
/// Why no gradient flows there; empty if one does.
std::string stopReason(const Node& node, std::size_t slot);

/// What a node's upstream gradient contributes to the gradient of one input. Rules are made of primitives, so a result
/// that is `differentiable` has a gradient in its turn.
Tensor contributionOf(
    const std::shared_ptr<const Node>& node, std::size_t slot, const Tensor& upstream, bool differentiable);

/// The axes of a broadcast's result along which it repeats its input.
Axes repeatedAxes(const Shape& input, const Shape& result);

} // namespace tensorscope
