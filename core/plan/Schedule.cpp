#include "core/plan/Schedule.h"

#include <algorithm>
#include <deque>
#include <ranges>

namespace tensorscope::plan {
namespace {

/// How far ahead a level takes steps from. That bounds how much longer their results live.
constexpr std::size_t lookAhead = 24;

void mark(std::vector<bool>& slots, const std::vector<Operand>& operands)
{
    for (const auto& operand : operands) {
        if (operand.slot != noSlot)
            slots[operand.slot] = true;
    }
}

/// Gives, by step, the position of the last one in its level.
std::vector<std::size_t> sortIntoLevels(Trace& trace, std::size_t window)
{
    std::deque waiting(std::move_iterator(trace.steps.begin()), std::move_iterator(trace.steps.end()));
    trace.steps.clear();
    std::vector<bool> exists(trace.slotCount);
    std::fill_n(exists.begin(), trace.inputCount, true);
    const auto isReady = [&](const Step& step) {
        return std::ranges::all_of(step.inputs, [&](const Operand& x) { return x.slot == noSlot || exists[x.slot]; });
    };
    std::vector<std::size_t> ends;
    while (!waiting.empty()) {
        const auto reach = waiting.begin() + static_cast<std::ptrdiff_t>(std::min(window, waiting.size()));
        for (auto count = std::stable_partition(waiting.begin(), reach, isReady) - waiting.begin(); count > 0;
            --count) {
            exists[waiting.front().result.slot] = true;
            trace.steps.push_back(std::move(waiting.front()));
            waiting.pop_front();
        }
        ends.resize(trace.steps.size(), trace.steps.size() - 1);
    }
    return ends;
}

} // namespace

void prune(Trace& trace)
{
    std::vector<bool> isRead(trace.slotCount);
    mark(isRead, trace.outputs);
    // The others stay even if nothing reads them, as they may fail for some inputs.
    const auto isNeeded = [&](const Step& step) { return step.varies || step.isTimed || isRead[step.result.slot]; };
    for (const auto& step : trace.steps | std::views::reverse) {
        if (isNeeded(step))
            mark(isRead, step.inputs);
    }
    std::erase_if(trace.steps, std::not_fn(isNeeded));
}

std::size_t schedule(Trace& trace, bool inLevels)
{
    const auto ends = sortIntoLevels(trace, inLevels ? lookAhead : 1);
    std::vector<bool> isReadLater(trace.slotCount);
    mark(isReadLater, trace.outputs);
    std::vector<std::size_t> sizes(trace.slotCount);
    for (auto index = trace.steps.size(); index-- > 0;) {
        const auto release = [&](const Operand& operand) {
            if (operand.slot != noSlot && !isReadLater[operand.slot]) {
                isReadLater[operand.slot] = true;
                trace.steps[ends[index]].releases.push_back(operand.slot);
            }
        };
        const auto& step = trace.steps[index];
        release(step.result);
        std::ranges::for_each(step.inputs, release);
        const auto* call = std::get_if<KernelCall>(&step.work);
        if (call == nullptr || call->way != KernelCall::Way::InPlace)
            sizes[step.result.slot] = step.result.view.byteCount();
    }
    std::size_t live = 0;
    std::size_t peak = 0;
    for (const auto& step : trace.steps) {
        peak = std::max(peak, live += sizes[step.result.slot]);
        for (const auto slot : step.releases)
            live -= sizes[slot];
    }
    return peak;
}

} // namespace tensorscope::plan
