#pragma once

#include "core/tensor/Node.h"

#include <unordered_map>

namespace tensorscope {

/// The nodes through which a gradient flows from some tensors, each before its parents. It can be walked any number of
/// times.
class Tape {
public:
    static constexpr std::size_t absent = SIZE_MAX;

    /// If any tensors are `wanted`, only the nodes that lead to them are taken.
    explicit Tape(std::span<const Tensor> roots, std::span<const Tensor> wanted = {});

    std::size_t size() const { return m_nodes.size(); }
    const std::shared_ptr<const Node>& operator[](std::size_t position) const { return m_nodes[position]; }
    std::size_t positionOf(const Tensor& tensor) const;
    /// How many contributions a node's gradient gets from the nodes before it.
    int uses(std::size_t position) const { return m_uses[position]; }

private:
    std::vector<std::shared_ptr<const Node>> m_nodes;
    std::unordered_map<const Node*, std::size_t> m_positions;
    std::vector<int> m_uses;
};

/// Why no gradient gets from some tensors to a leaf, in words that follow "no gradient, because".
std::string whyNoGradient(std::span<const Tensor> roots, const Tensor& leaf);

} // namespace tensorscope
