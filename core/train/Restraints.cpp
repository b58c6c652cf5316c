#include "core/train/Restraints.h"

#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope {

void Restraints::addFrom(const Graph& graph, const Graph& outermost)
{
    for (const auto& layer : graph.layers) {
        for (const auto& name : layer.bodyNames())
            addFrom(*layer.body(name), outermost);
        if (const auto unknown = attributeIn<std::string>(layer.attributes, "unknown_restraint"))
            m_unknown = fmt::format("{} ({}): its {}", layer.name, layer.op, *unknown);
        for (std::size_t slot = 0; slot < layer.inputs.size(); ++slot) {
            const auto factors =
                attributeIn<std::vector<double>>(layer.attributes, fmt::format("regularizer_{}", slot));
            const auto bounds = attributeIn<std::vector<double>>(layer.attributes, fmt::format("constraint_{}", slot));
            const auto id = (factors || bounds) && layer.inputs[slot] != noValue
                ? outermost.findValue(graph.value(layer.inputs[slot]).name)
                : noValue;
            if (id == noValue)
                continue;
            if (bounds)
                m_constraints[id] = *bounds;
            // A layer that is called twice still has its weight once.
            if (factors && factors->size() == 2 && std::ranges::count(m_penalties, id, &Objective::Term::value) == 0) {
                m_penalties.push_back({id, [l1 = factors->front(), l2 = factors->back()](const Tensor& weight) {
                                           const auto wide = cast(weight, promote(weight.dtype(), DType::Float32));
                                           return sum(abs(wide) * l1 + wide * wide * l2, allAxes(wide));
                                       }});
            }
        }
    }
}

void Restraints::expectKnown() const
{
    if (!m_unknown.empty())
        fail("{} is not supported; take it out of the model's JSON to train without it", m_unknown);
}

Tensor Restraints::constrained(ValueId weight, const Tensor& values) const
{
    constexpr double epsilon = 1e-7;
    constexpr std::size_t firstAxis = 3;
    const auto found = m_constraints.find(weight);
    if (found == m_constraints.end())
        return values;
    const auto& bounds = found->second;
    if (bounds.size() <= firstAxis)
        return relu(values);
    Axes axes;
    for (const auto axis : std::span(bounds).subspan(firstAxis))
        axes.push_back(static_cast<std::int64_t>(axis));
    const auto norms = sqrt(sum(values * values, axes, true));
    const auto rate = bounds[2];
    return values * ((clip(norms, bounds[0], bounds[1]) * rate + norms * (1 - rate)) / (norms + epsilon));
}

} // namespace tensorscope
