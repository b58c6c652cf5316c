#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// How a tensor was made, if it descends from one that requires a gradient. Immutable, so threads share it.
struct Node {
    Node(std::optional<Primitive> madeBy, std::vector<Tensor> madeOf, Tensor result);
    ~Node();
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

    std::optional<Primitive> primitive; ///< nothing for a leaf
    std::vector<Tensor> inputs;
    Tensor value; ///< detached, or the node would own itself
};

/// A primitive's result, with a node if any input has one.
Tensor recorded(Tensor result, const Primitive& primitive, std::span<const Tensor> inputs);

} // namespace tensorscope
