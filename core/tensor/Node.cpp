#include "core/tensor/Node.h"

#include <algorithm>

namespace tensorscope {

Node::Node(std::optional<Primitive> madeBy, std::vector<Tensor> madeOf, Tensor result)
    : primitive(std::move(madeBy)), inputs(std::move(madeOf)), value(std::move(result))
{
}

/// A chain may be too long to free by recursion, so a node's parents are held here while it goes.
Node::~Node()
{
    std::vector<std::shared_ptr<const Node>> held;
    const auto holdParentsOf = [&](const Node& node) {
        for (const auto& input : node.inputs) {
            if (input.node())
                held.push_back(input.node());
        }
    };
    holdParentsOf(*this);
    inputs.clear();
    while (!held.empty()) {
        const auto node = std::move(held.back());
        held.pop_back();
        if (node.use_count() == 1)
            holdParentsOf(*node);
    }
}

Tensor recorded(Tensor result, const Primitive& primitive, std::span<const Tensor> inputs)
{
    if (std::ranges::none_of(inputs, [](const Tensor& input) { return input.node() != nullptr; }))
        return result;
    return result.withNode(std::make_shared<Node>(primitive, std::vector(inputs.begin(), inputs.end()), result));
}

Tensor withOwnRule(const Tensor& result, std::span<const Tensor> inputs, std::shared_ptr<const OwnRule> rule)
{
    if (std::ranges::none_of(inputs, [](const Tensor& input) { return input.node() != nullptr; }))
        return result.detached();
    auto node =
        std::make_shared<Node>(Kernel(primitive::Copy()), std::vector(inputs.begin(), inputs.end()), result.detached());
    node->rule = std::move(rule);
    return result.withNode(std::move(node));
}

} // namespace tensorscope
