#pragma once

#include "core/plan/KernelPlan.h"

#include <any>
#include <list>

namespace tensorscope {

/// Does work that comes again and again. The first time it is only done, so that what runs once pays nothing. The
/// second time it is recorded too, and from then on it is replayed. For one thread at a time.
class Replayer {
public:
    struct Outcome {
        std::vector<Tensor> tensors;
        std::any notes; ///< whatever else is the same each time
        bool isReplayed = false;
    };
    struct Request {
        Backend& backend;
        /// All that the work depends on, but for the inputs and the backend's precision.
        std::vector<std::int64_t> key;
        std::span<const Tensor> inputs;
        /// The bytes that all the plans may hold together.
        std::size_t room = 0;
        bool isTimed = false;
        KernelPlan::StopTest stopsBefore;
    };

    /// The work gives nothing if it did not come to its end, and then so does this; also if a replay is stopped. Where
    /// a replay fails, the work is done after all, so that it can say why.
    std::optional<Outcome> run(const Request& request, const std::function<std::optional<Outcome>()>& work);
    /// Lets go of the plans' memory. False if there were none.
    bool clear();
    /// That of the latest work; null if it has none.
    const KernelPlan* latestPlan() const { return m_entries.empty() ? nullptr : m_entries.front().plan.get(); }
    /// How often work was replayed.
    std::int64_t replays() const { return m_replays; }

private:
    struct Entry {
        std::vector<std::int64_t> key;
        bool isRecorded = false; ///< whether or not a plan came of that
        std::unique_ptr<KernelPlan> plan;
        std::any notes;
    };

    std::optional<Outcome> record(
        Entry entry, const Request& request, const std::function<std::optional<Outcome>()>& work);
    void remember(Entry entry, std::size_t room);

    std::list<Entry> m_entries; ///< the latest first
    std::int64_t m_replays = 0;
};

} // namespace tensorscope
