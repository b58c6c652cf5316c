#include "core/session/BackwardSnapshot.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

BackwardSnapshot::BackwardSnapshot(BackwardRun& pass, std::shared_ptr<const Objective> target, double targetValue)
    : objective(std::move(target)), objectiveValue(targetValue), plan(pass.plan()), record(pass.record())
{
    std::vector<double> powers;
    for (ValueId id = 0; id < std::ssize(record.gradients); ++id) {
        sums.push_back(pass.sumSoFar(id));
        const auto norm = record.gradients[id] && !pass.graph().value(id).constant ? record.gradients[id]->norm() : 0;
        if (std::isnormal(norm))
            powers.push_back(std::log10(norm));
    }
    if (powers.empty())
        return;
    const auto [least, most] = std::ranges::minmax(powers);
    lowestPower = static_cast<int>(std::floor(least - 0.3));
    highestPower = static_cast<int>(std::ceil(most));
}

const LayerStep* BackwardSnapshot::stepAt(LayerId layer) const
{
    const auto step = layer >= 0 && layer < std::ssize(plan.stepOf) ? plan.stepOf[layer] : -1;
    return step >= 0 && step < position() ? &record.steps[step] : nullptr;
}

std::optional<double> BackwardSnapshot::flowTo(ValueId value, LayerId from) const
{
    const auto& sum = record.gradients[value];
    if (const auto* step = stepAt(from); step != nullptr && sum) {
        const auto found = std::ranges::find(step->contributions, value, &LayerContribution::value);
        return found != step->contributions.end() && found->ofGradient ? std::optional(found->ofGradient->norm())
                                                                       : std::nullopt;
    }
    const bool isPassed = from >= (position() > 0 ? last() : std::ssize(plan.stepOf));
    return sum && isPassed ? std::optional(sum->norm()) : std::nullopt;
}

double BackwardSnapshot::shareOf(double norm) const
{
    return std::isfinite(norm) ? std::clamp((std::log10(norm) - lowestPower) / (highestPower - lowestPower), 0.0, 1.0)
                               : 1;
}

} // namespace tensorscope
