#include "core/autodiff/Tape.h"

#include "core/autodiff/Rules.h"

#include <algorithm>
#include <unordered_set>

namespace tensorscope {
namespace {

bool carriesGradient(const Node& node, std::size_t slot)
{
    return node.inputs[slot].node() && flowsTo(node, slot);
}

/// The roots' nodes and their ancestors along the edges that `follows` allows, parents first.
template <typename Follows>
std::vector<std::shared_ptr<const Node>> ancestry(std::span<const Tensor> roots, Follows follows)
{
    std::vector<std::shared_ptr<const Node>> order;
    std::unordered_set<const Node*> seen;
    std::vector<std::pair<std::shared_ptr<const Node>, std::size_t>> path;
    const auto visit = [&](const Tensor& tensor) {
        if (tensor.node() && seen.insert(tensor.node().get()).second)
            path.emplace_back(tensor.node(), 0);
    };
    for (const auto& root : roots) {
        for (visit(root); !path.empty();) {
            const auto& node = *path.back().first;
            if (const auto slot = path.back().second++; slot == node.inputs.size()) {
                order.push_back(std::move(path.back().first));
                path.pop_back();
            } else if (follows(node, slot)) {
                visit(node.inputs[slot]);
            }
        }
    }
    return order;
}

} // namespace

Tape::Tape(std::span<const Tensor> roots, std::span<const Tensor> wanted)
{
    std::unordered_set<const Node*> leading;
    for (const auto& tensor : wanted)
        leading.insert(tensor.node().get());
    for (auto& node : ancestry(roots, carriesGradient)) {
        bool leads = wanted.empty() || leading.contains(node.get());
        for (std::size_t slot = 0; !leads && slot < node->inputs.size(); ++slot)
            leads = carriesGradient(*node, slot) && leading.contains(node->inputs[slot].node().get());
        if (leads) {
            leading.insert(node.get());
            m_nodes.push_back(std::move(node));
        }
    }
    std::ranges::reverse(m_nodes);
    for (const auto& node : m_nodes)
        m_positions.emplace(node.get(), m_positions.size());
    m_uses.resize(size());
    for (const auto& node : m_nodes) {
        for (std::size_t slot = 0; slot < node->inputs.size(); ++slot) {
            if (const auto parent = positionOf(node->inputs[slot]); parent != absent && carriesGradient(*node, slot))
                ++m_uses[parent];
        }
    }
}

std::size_t Tape::positionOf(const Tensor& tensor) const
{
    const auto found = m_positions.find(tensor.node().get());
    return found == m_positions.end() ? absent : found->second;
}

std::string whyNoGradient(std::span<const Tensor> roots, const Tensor& leaf)
{
    std::unordered_set<const Node*> descendants{leaf.node().get()};
    for (const auto& node : ancestry(roots, [](const Node&, std::size_t) { return true; })) {
        for (std::size_t slot = 0; slot < node->inputs.size(); ++slot) {
            if (!node->inputs[slot].node() || !descendants.contains(node->inputs[slot].node().get()))
                continue;
            if (auto reason = stopReason(*node, slot); !reason.empty())
                return reason;
            descendants.insert(node.get());
        }
    }
    return "it serves only as a shape or a setting";
}

} // namespace tensorscope
