// The part of Run that has its kernels recorded, and takes the results of a replay for its own.

#include "core/debug/Run.h"
#include "core/plan/Replayer.h"

namespace tensorscope {
namespace {

/// What a run came to, apart from its tensors' values.
struct RunNotes {
    RunRecord record; ///< without the device's times
    std::vector<ValueId> kept; ///< by tensor
};

} // namespace

bool Run::canBeReplayed() const
{
    const auto seesLayers = [](const Hook& hook) { return hook.onResult || hook.afterLayer || hook.afterBody; };
    return !m_hasBegun && !finished() && !keepsHistories() && !m_options.traces && !m_cache.isTight()
        && (m_options.keepAll || !m_options.statistics) && std::ranges::none_of(m_hooks, seesLayers);
}

void Run::finish(const std::function<bool(LayerId)>& stopsBefore)
{
    if (!canBeReplayed())
        return stepOn(stopsBefore);
    std::vector key{static_cast<std::int64_t>(m_stream), std::int64_t{m_options.keepAll},
        std::int64_t{m_options.statistics}, std::int64_t{m_options.timings},
        static_cast<std::int64_t>(m_program->memoryBudget())};
    std::vector<Tensor> feeds;
    for (ValueId id = 0; id < std::ssize(m_fed); ++id) {
        if (m_fed[id]) {
            key.push_back(id);
            feeds.push_back(m_cache[id]);
        }
    }
    const auto interpret = [&]() -> std::optional<Replayer::Outcome> {
        stepOn(stopsBefore);
        if (!finished() || !m_record.failures.empty() || m_cache.isTight()
            || m_program->backend().observer() == nullptr)
            return {};
        RunNotes notes{m_record};
        std::vector<Tensor> tensors;
        for (ValueId id = 0; id < std::ssize(m_fed); ++id) {
            if (m_cache[id] && !m_fed[id]) {
                notes.kept.push_back(id);
                tensors.push_back(m_cache[id]);
            }
        }
        return Replayer::Outcome{std::move(tensors), std::make_shared<const RunNotes>(std::move(notes))};
    };
    const auto isStopped = [&](std::int64_t tag) { return stopsBefore && stopsBefore(static_cast<LayerId>(tag)); };
    m_awaitsTimes = m_awaitsTimes || m_options.timings;
    std::optional<Replayer::Outcome> outcome;
    try {
        outcome = m_program->replayer().run(
            {m_program->backend(), std::move(key), feeds, m_program->roomForPlans(), m_options.timings, isStopped},
            interpret);
    } catch (const DeferredError& error) {
        // Making a plan waits for the run that it was recorded from.
        blame(error);
    }
    if (!outcome || !outcome->isReplayed)
        return;

    const auto& notes = *std::any_cast<const std::shared_ptr<const RunNotes>&>(outcome->notes);
    m_record.layers = notes.record.layers;
    if (!m_options.keepAll)
        m_record.values = notes.record.values;
    for (std::size_t i = 0; i < notes.kept.size(); ++i)
        store(notes.kept[i], std::move(outcome->tensors[i]));
    m_hasBegun = true;
    m_next = noLayer;
    shed();
}

} // namespace tensorscope
