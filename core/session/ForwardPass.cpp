#include "core/session/ForwardPass.h"

#include "core/edit/Rerun.h"
#include "core/session/Recording.h"

namespace tensorscope {

namespace {

EditedModel editsOf(const Analysis& analysis)
{
    return analysis.edits ? *analysis.edits : EditedModel{analysis.model, {}, analysis.model};
}

} // namespace

LayerId ForwardPass::last() const
{
    const auto& layers = m_run->recordSoFar().layers;
    // Layers that were taken over may lie past the next one.
    auto id = (isPaused() && !tookOver() ? m_run->next() : static_cast<LayerId>(layers.size())) - 1;
    while (id >= 0 && layers[id].state != LayerState::Done && layers[id].state != LayerState::Failed)
        --id;
    return id;
}

void ForwardPass::stop()
{
    if (m_run)
        m_run->removeHooks();
    m_run.reset();
    m_takenOver = 0;
    m_recording.reset();
    m_timing.reset();
    m_values = {};
    m_tensors = {};
    m_thumbnails = {};
    m_computedBytes = 0;
    m_problems.clear();
    m_searched = {};
}

void ForwardPass::start(const std::shared_ptr<Program>& program)
{
    stop();
    m_run = std::make_shared<Run>(program, m_setup.feeds(), m_options.forward);
    m_values = SharedVector<ValueRecord>(m_setup.graph().values.size());
    m_tensors = SharedVector<Tensor>(m_values.size());
    m_thumbnails = Thumbnails(m_setup.analysis, m_options.paintThumbnail);
    for (const auto& hook : m_options.hooks)
        m_run->addHook(hook);
    m_run->addHook({.beforeDropping = [this](ValueId id, const Tensor& tensor) {
        if (m_thumbnails.lacks(id))
            m_thumbnails.draw({{id, tensor}});
    }});
    if (const auto kept = std::exchange(m_kept, {}); kept.run && m_setup.differsOnlyInChanges(kept.setup))
        reuse(kept);
}

void ForwardPass::keepForReuse()
{
    if (!m_run || !m_options.forward.keepAll)
        return;
    m_run->record();
    m_kept = {m_setup, m_run, m_thumbnails};
}

void ForwardPass::reuse(const KeptRun& kept)
{
    const auto twins = takeOverUnchanged(*m_run, editsOf(*m_setup.analysis), *kept.run, editsOf(*kept.setup.analysis));
    for (ValueId id = 0; id < std::ssize(twins); ++id) {
        if (twins[id] != noValue)
            m_thumbnails.set(id, kept.thumbnails.images()[twins[id]]);
    }
    m_takenOver =
        static_cast<int>(std::ranges::count(m_run->recordSoFar().layers, LayerState::Done, &LayerRecord::state));
}

void ForwardPass::replay(std::shared_ptr<const Recording> recording)
{
    m_recording = std::move(recording);
    m_recording->replayIn(*m_run);
}

void ForwardPass::advance(const PauseTest& pauses, const Progress& progress)
{
    const auto layers = static_cast<double>(m_setup.graph().layers.size());
    const auto& outline = m_setup.outline();
    auto previous = m_run->next();
    const CancellationScope scope(*m_run, progress);
    const auto stops = [&](LayerId next) {
        progress.report(next / layers);
        return progress.cancelled()
            || (pauses && pauses(outline.entryOf(std::exchange(previous, next)), outline.entryOf(next)));
    };
    if (pauses)
        m_run->advance(stops);
    else
        m_run->finish(stops);
}

void ForwardPass::followValues(const RunRecord& record)
{
    constexpr std::int64_t mostCellsOfSmall = 1024;
    const auto bytesOf = [](const ValueRecord& value) {
        return value.type ? static_cast<double>(value.type->byteCount()) : 0;
    };
    const auto isRoomy = [&] { return m_computedBytes <= static_cast<double>(m_run->program().memoryBudget()) / 8; };
    const bool wasRoomy = isRoomy();
    auto changed = record.values.changedSince(m_values);
    for (const auto id : changed)
        m_computedBytes += bytesOf(record.values[id]) - bytesOf(m_values[id]);
    m_values = record.values;
    if (isRoomy() != wasRoomy)
        changed = m_values.changedSince({});

    const std::set outputs(m_setup.graph().outputs.begin(), m_setup.graph().outputs.end());
    std::vector<std::pair<ValueId, Tensor>> undrawn;
    std::vector<ValueId> dropped;
    for (const auto id : changed) {
        const auto kept = m_run->keptTensor(id);
        const bool isShared =
            isRoomy() || m_run->isFed(id) || outputs.contains(id) || (kept && kept.size() <= mostCellsOfSmall);
        m_tensors.edit(id) = isShared && m_run->canGive(id) ? m_run->tensor(id) : Tensor();
        const auto input = m_setup.inputs->find(id);
        if (!m_values[id].type)
            m_thumbnails.set(id, {});
        else if (input != m_setup.inputs->end() && !input->second.picture.isNull())
            m_thumbnails.set(id, input->second.picture);
        else if (m_thumbnails.lacks(id) && kept)
            undrawn.emplace_back(id, kept);
        else if (m_thumbnails.lacks(id) && m_run->canGive(id))
            dropped.push_back(id);
    }
    m_thumbnails.draw(std::exchange(undrawn, {}));
    for (const auto id : dropped)
        m_thumbnails.draw({{id, m_run->tensor(id)}});
}

std::vector<Problem> ForwardPass::problems()
{
    const auto record = m_run->record();
    const auto changed = record.layers.changedSince(m_searched);
    if (changed.empty() && !m_searched.empty())
        return m_problems;
    // Getting every dropped tensor back takes as long as a run, which is too long for each step.
    const bool recovers = m_run->finished() || record.firstNonFinite(m_setup.graph()) != noLayer;
    const auto from = changed.empty() || (recovers && !m_searchedAll) ? 0 : changed.front();
    m_searchedAll = m_searchedAll || from == 0;
    const auto tensorOf = [&](ValueId id) {
        const auto found = recovers ? m_run->tensor(id) : m_run->keptTensor(id);
        m_searchedAll = m_searchedAll && (found || !m_run->canGive(id));
        return found;
    };
    m_problems = problemsOf(*m_setup.analysis->model, record, tensorOf, {m_problems, from});
    m_searched = record.layers;
    return m_problems;
}

Snapshot ForwardPass::snapshot()
{
    auto record = m_run->record();
    followValues(record);
    if (m_timing)
        m_timing->applyTo(record);
    return {.setup = m_setup,
        .record = std::move(record),
        .tensors = m_tensors,
        .thumbnails = m_thumbnails.images(),
        .next = m_run->next(),
        .last = last(),
        .keptBytes = static_cast<double>(m_run->keptBytes()),
        .computedBytes = m_computedBytes,
        .budgetBytes = static_cast<double>(m_run->program().memoryBudget()),
        .takenOver = m_takenOver,
        .recording = m_recording,
        .run = m_run,
        .timing = m_timing};
}

} // namespace tensorscope
