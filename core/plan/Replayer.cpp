#include "core/plan/Replayer.h"

#include "core/plan/Recorder.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::size_t mostEntries = 8;

std::vector<std::int64_t> keyOf(const Replayer::Request& request)
{
    std::vector key{std::ssize(request.key), static_cast<std::int64_t>(request.backend.precision())};
    key.insert(key.end(), request.key.begin(), request.key.end());
    for (const auto& input : request.inputs) {
        key.insert(key.end(),
            {static_cast<std::int64_t>(input.dtype()), static_cast<std::int64_t>(input.rank()), input.offset(),
                static_cast<std::int64_t>(input.buffer()->byteCount())});
        key.insert(key.end(), input.shape().begin(), input.shape().end());
        key.insert(key.end(), input.strides().begin(), input.strides().end());
    }
    return key;
}

} // namespace

std::optional<Replayer::Outcome> Replayer::run(
    const Request& request, const std::function<std::optional<Outcome>()>& work)
{
    const auto isPlain = [&](const Tensor& x) {
        return x && !x.container() && !x.buffer()->isConstant() && &x.backend() == &request.backend;
    };
    // Inside work that is being recorded, the kernels must be seen one by one.
    if (!request.backend.takesPlans() || request.backend.observer() != nullptr
        || !std::ranges::all_of(request.inputs, isPlain))
        return work();
    Entry entry{keyOf(request)};
    const auto found = std::ranges::find(m_entries, entry.key, &Entry::key);
    if (found == m_entries.end()) {
        remember(std::move(entry), request.room);
        return work();
    }
    entry = std::move(*found);
    m_entries.erase(found);
    if (!entry.isRecorded)
        return record(std::move(entry), request, work);
    std::optional<Outcome> outcome;
    try {
        if (auto tensors = entry.plan ? entry.plan->replay(request.inputs, request.stopsBefore) : std::nullopt) {
            outcome = {std::move(*tensors), entry.notes, true};
            ++m_replays;
        }
    } catch (const Error&) {
        entry.plan.reset();
    } catch (const std::bad_alloc&) {
        entry.plan.reset();
    }
    const bool wasTried = entry.plan != nullptr;
    remember(std::move(entry), request.room);
    return wasTried ? outcome : work();
}

std::optional<Replayer::Outcome> Replayer::record(
    Entry entry, const Request& request, const std::function<std::optional<Outcome>()>& work)
{
    plan::Recorder recorder(request.backend, request.inputs, request.room, !request.isTimed);
    auto outcome = work();
    entry.isRecorded = outcome.has_value();
    if (auto trace = outcome ? recorder.finish(outcome->tensors) : std::nullopt) {
        entry.plan = std::make_unique<KernelPlan>(request.backend, std::move(*trace), request.room);
        entry.notes = outcome->notes;
    }
    remember(std::move(entry), request.room);
    return outcome;
}

void Replayer::remember(Entry entry, std::size_t room)
{
    m_entries.push_front(std::move(entry));
    std::size_t bytes = 0;
    std::size_t count = 0;
    m_entries.remove_if([&](const Entry& each) {
        bytes += each.plan ? each.plan->bytes() : 0;
        return ++count > mostEntries || (each.plan && bytes > room);
    });
}

bool Replayer::clear()
{
    return m_entries.remove_if([](const Entry& entry) { return entry.plan != nullptr; }) > 0;
}

} // namespace tensorscope
