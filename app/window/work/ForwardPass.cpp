#include "app/window/work/ForwardPass.h"

#include "app/media/Heatmap.h"
#include "app/window/work/Jobs.h"
#include "core/debug/AxisOrder.h"
#include "core/debug/Stopwatch.h"
#include "core/debug/Thumbnail.h"

namespace tensorscope {
namespace {

LayerId lastRun(const RunRecord& record)
{
    auto id = static_cast<LayerId>(record.layers.size()) - 1;
    while (id >= 0 && record.layers[id].state != LayerState::Done && record.layers[id].state != LayerState::Failed)
        --id;
    return id;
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

void redrawThumbnails(const Graph& graph, std::vector<QImage>& thumbnails, const std::vector<Tensor>& tensors,
    const std::vector<ValueId>& wanted)
{
    std::vector<Tensor> small;
    for (const auto id : wanted)
        small.push_back(thumbnail(tensors[id], axisOrderOf(graph, id)));
    const auto arrays = toData(small);
    for (std::size_t i = 0; i < wanted.size(); ++i)
        thumbnails[wanted[i]] = drawThumbnail(arrays[i]);
}

void ForwardPass::prepare(const Setup& setup)
{
    if (setup == m_setup)
        return;
    stop();
    m_warm = m_warm && setup.study == m_setup.study && setup.backend == m_setup.backend;
    if (!setup.study || !m_setup.study || setup.study->model != m_setup.study->model
        || setup.backend != m_setup.backend)
        m_program.reset();
    m_setup = setup;
}

void ForwardPass::stop()
{
    m_run.reset();
    m_thumbnails.clear();
}

void ForwardPass::restart()
{
    stop();
    if (!m_program)
        m_program = std::make_shared<Program>(m_setup.study->model, m_registry, m_setup.backend);
    m_run = std::make_shared<Run>(m_program, upload(*m_setup.inputs, *m_setup.backend), RunOptions::inspect());
}

void ForwardPass::advance(const std::function<bool(EntryId, EntryId)>& pauses, Ticket& ticket)
{
    const auto layers = static_cast<double>(m_program->graph().layers.size());
    auto previous = m_run->next();
    m_run->cancelWhen([&ticket] { return ticket.cancelled(); });
    m_run->advance([&](LayerId next) {
        ticket.report(next / layers);
        return ticket.cancelled() || pauses(outline().entryOf(std::exchange(previous, next)), outline().entryOf(next));
    });
    m_run->cancelWhen({});
}

void ForwardPass::run(const std::set<EntryId>& breakpoints, Ticket& ticket, const Query* condition)
{
    const auto pauses = [&](EntryId from, EntryId to) {
        return entersBreakpoint(outline(), breakpoints, from, to)
            || (condition != nullptr && from != noEntry
                && condition->stopsAt(*m_setup.study, outline()[from].layer, m_run->record(), nullptr));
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

void ForwardPass::drawThumbnails(const std::vector<Tensor>& tensors)
{
    m_thumbnails.resize(tensors.size());
    std::vector<ValueId> wanted;
    for (ValueId id = 0; id < std::ssize(tensors); ++id) {
        const auto input = m_setup.inputs->find(id);
        if (!tensors[id] || tensors[id].size() == 0) {
            m_thumbnails[id] = {};
        } else if (input != m_setup.inputs->end() && !input->second.picture.isNull()) {
            m_thumbnails[id] = input->second.picture;
        } else if (m_thumbnails[id].isNull()) {
            wanted.push_back(id);
        }
    }
    redrawThumbnails(m_setup.study->graph(), m_thumbnails, tensors, wanted);
}

std::shared_ptr<Run> ForwardPass::finish(Ticket& ticket)
{
    if (!m_run || isPaused())
        run({}, ticket);
    return m_run;
}

Snapshot ForwardPass::snapshot()
{
    Snapshot result{.setup = m_setup, .record = m_run->record()};
    const auto& graph = m_program->graph();
    std::set<const Buffer*> counted;
    result.tensors.resize(graph.values.size());
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (!result.record.values[id].type)
            continue;
        const auto& tensor = result.tensors[id] = m_run->tensor(id);
        if (tensor && !tensor.buffer()->isConstant() && counted.insert(tensor.buffer().get()).second)
            result.keptBytes += static_cast<double>(tensor.buffer()->byteCount());
    }
    drawThumbnails(result.tensors);
    result.thumbnails = m_thumbnails;
    result.facts = gatherFacts(*m_setup.study, &result.record);
    result.next = m_run->next();
    result.last = lastRun(result.record);
    return result;
}

} // namespace tensorscope
