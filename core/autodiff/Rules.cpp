#include "core/autodiff/Rules.h"

#include "core/autodiff/RuleFamilies.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Overloaded.h"

namespace tensorscope {
namespace {

bool isStaircase(const Primitive& primitive)
{
    const auto* unary = std::get_if<primitive::Unary>(std::get_if<Kernel>(&primitive));
    return unary != nullptr
        && (unary->op == UnaryOp::Sign || unary->op == UnaryOp::Floor || unary->op == UnaryOp::Ceil
            || unary->op == UnaryOp::Round);
}

Tensor byOwnRule(const OwnRule& rule, const autodiff::Site& site, bool differentiable)
{
    const auto& x = site.x();
    const auto gradient = rule(site.inputs, site.slot, site.y, site.g);
    if (gradient.shape() != x.shape())
        fail("the rule gave a gradient of {} for input {}, which is {}", shapeText(gradient.shape()), site.slot + 1,
            shapeText(x.shape()));
    return cast(differentiable ? gradient : gradient.detached(), x.dtype()).to(x.backend());
}

} // namespace

bool flowsTo(const Node& node, std::size_t slot)
{
    return isFloating(node.inputs[slot].dtype()) && isFloating(node.value.dtype()) && !isStaircase(*node.primitive);
}

std::string stopReason(const Node& node, std::size_t slot)
{
    if (const auto dtype = node.inputs[slot].dtype(); !isFloating(dtype))
        return fmt::format("it is {}, and only floating tensors have gradients", nameOf(dtype));
    if (const auto dtype = node.value.dtype(); !isFloating(dtype))
        return fmt::format("it acts only through {} values, which a small change leaves as they are", nameOf(dtype));
    if (isStaircase(*node.primitive))
        return "it is rounded, and a staircase is flat wherever it has a slope";
    return {};
}

Contributions::Contributions(std::shared_ptr<const Node> node, const Tensor& upstream, bool differentiable)
    : m_node(std::move(node)), m_differentiable(differentiable),
      m_upstream(differentiable ? upstream : upstream.detached())
{
    const auto* joined = std::get_if<primitive::Concat>(std::get_if<Kernel>(&*m_node->primitive));
    m_inputs.reserve(m_node->inputs.size());
    for (std::int64_t start = 0; const auto& input : m_node->inputs) {
        m_inputs.push_back(differentiable ? input : input.detached());
        if (joined != nullptr)
            m_starts.push_back(std::exchange(start, start + input.shape()[joined->axis]));
    }
}

Tensor Contributions::to(std::size_t slot) const
{
    if (const auto& x = m_inputs[slot]; x.size() == 0 || m_upstream.size() == 0)
        return fullLike(x, 0);
    const autodiff::Site site{m_inputs, slot, m_differentiable ? m_node->value.withNode(m_node) : m_node->value,
        m_upstream, m_starts.empty() ? 0 : m_starts[slot]};
    if (m_node->rule)
        return byOwnRule(*m_node->rule, site, m_differentiable);
    const auto apply = [&](const auto& primitive) -> Tensor {
        if constexpr (requires { autodiff::rule(primitive, site); })
            return autodiff::rule(primitive, site);
        else
            fail("positions have no gradient");
    };
    return std::visit(
        Overloaded{apply, [&](const Kernel& kernel) { return std::visit(apply, kernel); }}, *m_node->primitive);
}

Axes repeatedAxes(const Shape& input, const Shape& result)
{
    Axes axes;
    const auto added = result.size() - input.size();
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        if (result[axis] != (axis < added ? 1 : input[axis - added]))
            axes.push_back(static_cast<std::int64_t>(axis));
    }
    return axes;
}

} // namespace tensorscope
