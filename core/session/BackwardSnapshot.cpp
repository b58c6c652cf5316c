#include "core/session/BackwardSnapshot.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

BackwardSnapshot::BackwardSnapshot(BackwardRun& pass, std::shared_ptr<const BackwardPlan> shared,
    std::shared_ptr<const Objective> target, double targetValue)
    : objective(std::move(target)), objectiveValue(targetValue), sharedPlan(std::move(shared)), record(pass.record()),
      sums(pass.sums())
{
    double least = HUGE_VAL;
    double most = 0;
    for (ValueId id = 0; id < std::ssize(record.gradients); ++id) {
        const auto norm = record.gradients[id] && !pass.graph().value(id).constant ? record.gradients[id]->norm() : 0;
        least = std::isnormal(norm) ? std::min(least, norm) : least;
        most = std::isnormal(norm) ? std::max(most, norm) : most;
    }
    if (most == 0)
        return;
    lowestPower = static_cast<int>(std::floor(std::log10(least) - 0.3));
    highestPower = static_cast<int>(std::ceil(std::log10(most)));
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
