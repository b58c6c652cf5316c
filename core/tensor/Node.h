#pragma once

#include "core/tensor/Tensor.h"

#include <functional>

namespace tensorscope {

/// A gradient rule that stands in for a primitive's: what the upstream gradient contributes to one input's.
using OwnRule = std::function<Tensor(
    std::span<const Tensor> inputs, std::size_t slot, const Tensor& result, const Tensor& upstream)>;

/// How a tensor was made, if it descends from one that requires a gradient. Immutable, so threads share it.
struct Node {
    Node(std::optional<Primitive> madeBy, std::vector<Tensor> madeOf, Tensor result);
    ~Node();
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

    std::optional<Primitive> primitive; ///< nothing for a leaf
    std::vector<Tensor> inputs;
    Tensor value; ///< detached, or the node would own itself
    std::shared_ptr<const OwnRule> rule; ///< if set, the primitive is a Copy that says nothing
};

/// A primitive's result, with a node if any input has one.
Tensor recorded(Tensor result, const Primitive& primitive, std::span<const Tensor> inputs);

/// A result that was computed in any way, whose gradient reaches the inputs by a rule of its own.
Tensor withOwnRule(const Tensor& result, std::span<const Tensor> inputs, std::shared_ptr<const OwnRule> rule);

} // namespace tensorscope
