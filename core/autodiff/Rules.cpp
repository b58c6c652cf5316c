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
    const auto& [inputs, slot, result, upstream] = site;
    const auto& x = inputs[slot];
    const auto gradient = rule(inputs, slot, result, upstream);
    if (gradient.shape() != x.shape())
        fail("the rule gave a gradient of {} for input {}, which is {}", shapeText(gradient.shape()), slot + 1,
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

Tensor contributionOf(
    const std::shared_ptr<const Node>& node, std::size_t slot, const Tensor& upstream, bool differentiable)
{
    if (const auto& x = node->inputs[slot]; x.size() == 0 || upstream.size() == 0)
        return fullLike(x, 0);
    auto inputs = node->inputs;
    for (auto& input : inputs)
        input = differentiable ? input : input.detached();
    const autodiff::Site site{inputs, slot, differentiable ? node->value.withNode(node) : node->value,
        differentiable ? upstream : upstream.detached()};
    if (node->rule)
        return byOwnRule(*node->rule, site, differentiable);
    const auto apply = [&](const auto& primitive) -> Tensor {
        if constexpr (requires { autodiff::rule(primitive, site); })
            return autodiff::rule(primitive, site);
        else
            fail("positions have no gradient");
    };
    return std::visit(
        Overloaded{apply, [&](const Kernel& kernel) { return std::visit(apply, kernel); }}, *node->primitive);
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
