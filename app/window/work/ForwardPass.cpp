#include "app/window/work/ForwardPass.h"

#include "app/window/work/Jobs.h"
#include "app/window/work/Thumbnails.h"
#include "core/debug/Stopwatch.h"
#include "core/edit/Rerun.h"
#include "core/session/Recording.h"

#include <QScopeGuard>

namespace tensorscope {
namespace {

LayerId lastRun(const RunRecord& record)
{
    auto id = static_cast<LayerId>(record.layers.size()) - 1;
    while (id >= 0 && record.layers[id].state != LayerState::Done && record.layers[id].state != LayerState::Failed)
        --id;
    return id;
}

std::shared_ptr<const EditedModel> editsOf(const Analysis& analysis)
{
    return analysis.edits ? analysis.edits
                          : std::make_shared<const EditedModel>(EditedModel{analysis.model, {}, analysis.model});
}

} // namespace

bool entersBreakpoint(const Outline& outline, const std::set<EntryId>& breakpoints, EntryId from, EntryId to)
{
    for (auto entry = to; entry != noEntry && !outline.contains(entry, from); entry = outline[entry].parent) {
        if (breakpoints.contains(entry))
            return true;
    }
    return false;
}

std::function<bool(EntryId, EntryId)> atEndOfBox(
    const Outline& outline, const std::set<EntryId>& breakpoints, EntryId box)
{
    return [&outline, &breakpoints, box](EntryId from, EntryId to) {
        return !outline.contains(box, to) || entersBreakpoint(outline, breakpoints, from, to);
    };
}

void ForwardPass::prepare(const Setup& setup)
{
    if (setup == m_setup)
        return;
    stop();
    m_warm = m_warm && setup.analysis == m_setup.analysis && setup.backend == m_setup.backend;
    if (!setup.analysis || !m_setup.analysis || setup.analysis->model != m_setup.analysis->model
        || setup.backend != m_setup.backend)
        m_program.reset();
    if (setup.backend != m_setup.backend)
        m_roof.reset();
    m_setup = setup;
}

void ForwardPass::stop()
{
    m_run.reset();
    m_thumbnails.clear();
    m_recording.reset();
    m_timing.reset();
    m_takenOver = 0;
}

void ForwardPass::bequeath()
{
    if (!m_run)
        return;
    m_run->record();
    m_run->beforeDropping({});
    m_legacy = {m_setup, m_run, m_thumbnails};
}

void ForwardPass::inherit(const Legacy& legacy)
{
    const auto edits = editsOf(*m_setup.analysis);
    const auto earlier = editsOf(*legacy.setup.analysis);
    if (edits->base != earlier->base || m_setup.backend != legacy.setup.backend
        || !haveSameValues(*m_setup.inputs, *legacy.setup.inputs))
        return;
    const auto twins = takeOverUnchanged(*m_run, *m_program, *edits, *legacy.run, *earlier);
    for (std::size_t id = 0; id < twins.size(); ++id) {
        if (twins[id] != noValue)
            m_thumbnails[id] = legacy.thumbnails[twins[id]];
    }
    m_takenOver =
        static_cast<int>(std::ranges::count(m_run->recordSoFar().layers, LayerState::Done, &LayerRecord::state));
    m_warm = true;
}

void ForwardPass::replay(std::shared_ptr<const Recording> recording)
{
    restart();
    m_recording = std::move(recording);
    m_recording->replayIn(*m_run);
}

void ForwardPass::restart()
{
    stop();
    if (!m_program)
        m_program = std::make_shared<Program>(m_setup.analysis->model, m_registry, m_setup.backend);
    m_program->setMemoryBudget(m_setup.memoryBudget);
    m_run = std::make_shared<Run>(m_program, upload(*m_setup.inputs, *m_setup.backend), RunOptions::inspect());
    m_thumbnails.resize(m_program->graph().values.size());
    m_run->beforeDropping([this, run = m_run.get()](ValueId id, const Tensor& tensor) {
        if (run == m_run.get() && m_thumbnails[id].isNull() && tensor.size() > 0)
            m_thumbnails[id] = thumbnailOf(m_setup.analysis->axes, id, tensor);
    });
    if (const auto legacy = std::exchange(m_legacy, {}); legacy.run)
        inherit(legacy);
}

void ForwardPass::advance(const std::function<bool(EntryId, EntryId)>& pauses, Ticket& ticket)
{
    const auto layers = static_cast<double>(m_program->graph().layers.size());
    auto previous = m_run->next();
    m_run->cancelWhen([&ticket] { return ticket.cancelled(); });
    const auto forgetTicket = qScopeGuard([this] { m_run->cancelWhen({}); });
    m_run->advance([&](LayerId next) {
        ticket.report(next / layers);
        return ticket.cancelled() || pauses(outline().entryOf(std::exchange(previous, next)), outline().entryOf(next));
    });
}

void ForwardPass::run(const std::set<EntryId>& breakpoints, Ticket& ticket, const Query* condition)
{
    const auto pauses = [&](EntryId from, EntryId to) {
        return entersBreakpoint(outline(), breakpoints, from, to)
            || (condition != nullptr && from != noEntry
                && condition->stopsAt(*m_setup.analysis, outline()[from].layer, m_run->record(), nullptr));
    };
    if (isPaused()) {
        advance(pauses, ticket);
    } else if (breakpoints.empty() && condition == nullptr) {
        runAgainUpTo(noLayer, ticket);
    } else {
        restart();
        if (isPaused() && !pauses(noEntry, outline().entryOf(m_run->next())))
            advance(pauses, ticket);
    }
}

void ForwardPass::runAgainUpTo(LayerId layer, Ticket& ticket)
{
    const auto once = [&] {
        restart();
        if (m_run->next() != layer)
            advance([&](EntryId, EntryId to) { return layer != noLayer && outline()[to].layer >= layer; }, ticket);
    };
    const Stopwatch stopwatch;
    once();
    if (m_run->finished() && !std::exchange(m_warm, true) && isWorthRepeating(stopwatch)) {
        m_run->record();
        once();
    }
}

void ForwardPass::step(const Expansion& expansion, const std::set<EntryId>& breakpoints, Ticket& ticket)
{
    if (!isPaused())
        restart();
    if (!isPaused())
        return;
    const auto box = visibleEntry(outline(), expansion, outline().entryOf(m_run->next()));
    advance(atEndOfBox(outline(), breakpoints, box), ticket);
}

void ForwardPass::stepBack(const Expansion& expansion)
{
    if (!m_run)
        restart();
    auto last = lastRun(m_run->record());
    if (last == noLayer)
        return;
    const auto box = visibleEntry(outline(), expansion, outline().entryOf(last));
    for (; last != noLayer && outline().contains(box, outline().entryOf(last)); last = lastRun(m_run->record()))
        m_run->stepBack();
}

void ForwardPass::drawThumbnails(const RunRecord& record)
{
    const auto& graph = m_program->graph();
    std::vector<Tensor> tensors(graph.values.size());
    std::vector<ValueId> kept;
    std::vector<ValueId> absent;
    for (ValueId id = 0; id < std::ssize(tensors); ++id) {
        const auto input = m_setup.inputs->find(id);
        if (const auto& type = record.values[id].type; !type || elementCount(type->shape) == 0) {
            m_thumbnails[id] = {};
        } else if (input != m_setup.inputs->end() && !input->second.picture.isNull()) {
            m_thumbnails[id] = input->second.picture;
        } else if (m_thumbnails[id].isNull()) {
            tensors[id] = m_run->keptTensor(id);
            (tensors[id] ? kept : absent).push_back(id);
        }
    }
    redrawThumbnails(m_setup.analysis->axes, m_thumbnails, tensors, kept);
    tensors.clear();
    for (const auto id : absent)
        m_thumbnails[id] = thumbnailOf(m_setup.analysis->axes, id, m_run->tensor(id));
}

std::shared_ptr<Run> ForwardPass::finish(Ticket& ticket)
{
    if (!m_run || isPaused())
        run({}, ticket);
    return m_run;
}

void ForwardPass::measure(double milliseconds, Ticket& ticket)
{
    constexpr int mostRuns = 100;
    if (!m_run || isPaused())
        return;
    m_run->record();
    const Stopwatch stopwatch;
    m_timing =
        std::make_shared<const Timing>(timeLayers(m_program, upload(*m_setup.inputs, *m_setup.backend), mostRuns, [&] {
            ticket.report(stopwatch.milliseconds() / milliseconds);
            return stopwatch.milliseconds() < milliseconds && !ticket.cancelled();
        }));
    if (!m_roof && !ticket.cancelled())
        m_roof = measureRoofline(*m_setup.backend);
}

Snapshot ForwardPass::snapshot()
{
    constexpr std::int64_t mostCellsOfSmall = 1024;
    Snapshot result{.setup = m_setup,
        .record = m_run->record(),
        .takenOver = m_takenOver,
        .recording = m_recording,
        .run = m_run,
        .timing = m_timing,
        .roof = m_recording ? std::nullopt : m_roof};
    if (m_timing)
        m_timing->applyTo(result.record);
    const auto& graph = m_program->graph();
    for (const auto& value : result.record.values) {
        if (value.type)
            result.computedBytes += static_cast<double>(value.type->byteCount());
    }
    result.budgetBytes = static_cast<double>(m_program->memoryBudget());
    const bool isRoomy = result.computedBytes <= result.budgetBytes / 8;
    result.tensors.resize(graph.values.size());
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        const auto& kept = m_run->keptTensor(id);
        if (m_run->canGive(id) && (isRoomy || m_run->isFed(id) || (kept && kept.size() <= mostCellsOfSmall)))
            result.tensors[id] = m_run->tensor(id);
    }
    for (const auto id : graph.outputs)
        result.tensors[id] = m_run->canGive(id) ? m_run->tensor(id) : Tensor();
    drawThumbnails(result.record);
    result.keptBytes = static_cast<double>(m_run->keptBytes());
    result.thumbnails = m_thumbnails;
    result.facts = gatherFacts(*m_setup.analysis, &result.record);
    result.next = m_run->next();
    result.last = lastRun(result.record);
    return result;
}

} // namespace tensorscope
