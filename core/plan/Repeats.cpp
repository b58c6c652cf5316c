#include "core/plan/Repeats.h"

#include <map>
#include <numeric>

namespace tensorscope::plan {
namespace {

using Key = std::vector<std::int64_t>;

/// A larger result is not worth keeping until its repeat.
constexpr std::int64_t mostElements = 1 << 20;

/// Empty for a kernel that is never dropped.
Key keyOf(const Step& step)
{
    const auto& kernel = std::get<KernelCall>(step.work).kernel;
    Key key{static_cast<std::int64_t>(kernel.index()), static_cast<std::int64_t>(step.result.view.dtype())};
    const auto describe = [&]<typename Kind>(const Kind& known) {
        using namespace primitive;
        if constexpr (std::is_same_v<Kind, Reduce>)
            key.insert(key.end(), known.axes.begin(), known.axes.end());
        if constexpr (std::is_same_v<Kind, Reduce> || std::is_same_v<Kind, Unary> || std::is_same_v<Kind, Binary>
            || std::is_same_v<Kind, Ternary>) {
            key.push_back(static_cast<std::int64_t>(known.op));
            return true;
        }
        return std::is_same_v<Kind, Copy>;
    };
    return !step.isTimed && step.result.view.size() <= mostElements && std::visit(describe, kernel) ? key : Key();
}

/// An operator puts its numbers on the backend anew in each call. Those that are equal get one identity here.
std::map<const Buffer*, std::int64_t> identitiesOfHeld(const Trace& trace)
{
    std::map<const Buffer*, std::int64_t> identities;
    std::vector<Tensor> numbers;
    for (const auto& step : trace.steps) {
        for (const auto& [slot, view] : keyOf(step).empty() ? std::span<const Operand>() : step.inputs) {
            if (view && identities.try_emplace(view.buffer().get(), std::ssize(identities)).second
                && !view.buffer()->isConstant() && view.buffer()->byteCount() == sizeOf(view.dtype()))
                numbers.push_back(wholeBufferOf(view));
        }
    }
    std::map<std::vector<std::byte>, std::int64_t> firsts;
    for (auto number = numbers.begin(); const auto& data : toData(numbers)) {
        auto& identity = identities[number++->buffer().get()];
        identity = firsts.try_emplace({data.bytes().begin(), data.bytes().end()}, identity).first->second;
    }
    return identities;
}

} // namespace

void dropRepeats(Trace& trace)
{
    const auto identities = identitiesOfHeld(trace);
    std::vector<Slot> originals(trace.slotCount);
    std::iota(originals.begin(), originals.end(), 0);
    const auto redirect = [&](std::vector<Operand>& operands) {
        for (auto& operand : operands)
            operand.slot = operand.slot == noSlot ? noSlot : originals[operand.slot];
    };
    std::map<Key, Slot> made;
    for (auto& step : trace.steps) {
        redirect(step.inputs);
        auto key = keyOf(step);
        if (key.empty())
            continue;
        for (const auto& [slot, view] : step.inputs) {
            key.insert(key.end(),
                {-1, slot, view ? identities.at(view.buffer().get()) : 0, static_cast<std::int64_t>(view.dtype()),
                    view.offset(), static_cast<std::int64_t>(view.rank())});
            key.insert(key.end(), view.shape().begin(), view.shape().end());
            key.insert(key.end(), view.strides().begin(), view.strides().end());
        }
        originals[step.result.slot] = made.try_emplace(std::move(key), step.result.slot).first->second;
    }
    redirect(trace.outputs);
    std::erase_if(trace.steps, [&](const Step& step) { return originals[step.result.slot] != step.result.slot; });
}

} // namespace tensorscope::plan
