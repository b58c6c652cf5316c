#pragma once

#include "core/tensor/Node.h"

namespace tensorscope {

/// Whether a gradient flows from a node to one of its inputs.
bool flowsTo(const Node& node, std::size_t slot);
/// Why no gradient flows there; empty if one does.
std::string stopReason(const Node& node, std::size_t slot);

/// What a node's upstream gradient contributes to the gradients of its inputs. Rules are made of primitives, so a
/// result that is `differentiable` has a gradient in its turn.
class Contributions {
public:
    Contributions(std::shared_ptr<const Node> node, const Tensor& upstream, bool differentiable);

    /// Takes a time that does not grow with the number of inputs.
    Tensor to(std::size_t slot) const;

private:
    std::shared_ptr<const Node> m_node;
    bool m_differentiable;
    std::vector<Tensor> m_inputs;
    Tensor m_upstream;
    std::vector<std::int64_t> m_starts; ///< of each input in a concatenation
};

/// The axes of a broadcast's result along which it repeats its input.
Axes repeatedAxes(const Shape& input, const Shape& result);

} // namespace tensorscope
