#include "core/debug/Timing.h"

#include "core/debug/Stopwatch.h"
#include "core/plan/Replayer.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

Spread spreadOf(std::vector<double> times)
{
    std::ranges::sort(times);
    const auto quantile = [&](double share) {
        const auto place = share * static_cast<double>(times.size() - 1);
        return std::lerp(times[static_cast<std::size_t>(place)], times[static_cast<std::size_t>(std::ceil(place))],
            place - std::floor(place));
    };
    return {quantile(0.5), times.front(), times.back(), (quantile(0.75) - quantile(0.25)) / 2};
}

std::optional<Fusion> timeFused(const std::shared_ptr<Program>& program, const Feeds& feeds)
{
    constexpr int timedRuns = 3;
    const auto once = [&] {
        const Stopwatch stopwatch;
        Run run(program, feeds);
        run.advance();
        run.record();
        return stopwatch.milliseconds();
    };
    // The second run is recorded, and the third makes the plan's commands.
    once();
    once();
    const auto& replayer = program->replayer();
    const auto* plan = replayer.latestPlan();
    if (plan == nullptr || plan->kernels() == 0)
        return {};
    Fusion fusion{plan->kernels(), plan->unfusedKernels()};
    const auto replays = replayer.replays();
    once();
    // The latest plan is another run's if this one cannot be replayed.
    if (replayer.replays() == replays)
        return {};
    std::vector<double> times(timedRuns);
    std::ranges::generate(times, once);
    if (replayer.replays() != replays + 1 + timedRuns)
        return {};
    fusion.milliseconds = spreadOf(std::move(times)).median;
    return fusion;
}

void Timing::applyTo(RunRecord& record) const
{
    for (std::size_t id = 0; id < layers.size(); ++id) {
        if (record.layers[id].state == LayerState::Done)
            record.layers.edit(id).milliseconds = layers[id].median;
    }
}

Timing timeLayers(
    const std::shared_ptr<Program>& program, const Feeds& feeds, int mostRuns, const std::function<bool()>& goesOn)
{
    const auto once = [&] {
        Run run(program, feeds, {.timings = true});
        run.advance();
        return run.record();
    };
    once();
    std::vector<std::vector<double>> times(program->graph().layers.size());
    std::vector<double> totals;
    do {
        const auto record = once();
        for (std::size_t id = 0; id < times.size(); ++id)
            times[id].push_back(record.layers[id].milliseconds);
        totals.push_back(record.milliseconds());
    } while (std::ssize(totals) < mostRuns && goesOn());
    // A few more runs then add little to the wait.
    const bool hasRoomForMore = totals.size() >= 8;
    Timing timing{static_cast<int>(totals.size()), {}, spreadOf(totals)};
    for (auto& layer : times)
        timing.layers.push_back(spreadOf(std::move(layer)));
    if (hasRoomForMore)
        timing.fusion = timeFused(program, feeds);
    return timing;
}

} // namespace tensorscope
