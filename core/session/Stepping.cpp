// The part of Session that moves the passes.

#include "core/session/Session.h"

namespace tensorscope {
namespace {

/// The box that holds a layer: itself, or a collapsed group.
EntryId boxOf(const Outline& outline, const Expansion& expansion, LayerId layer)
{
    return expansion.empty() ? outline.entryOf(layer) : visibleEntry(outline, expansion, outline.entryOf(layer));
}

} // namespace

void Session::stop()
{
    m_backward.reset();
    m_forward.stop();
    m_facts.reset();
}

void Session::restart()
{
    stop();
    setup();
    if (m_options.passes.paintThumbnail)
        analysis();
    m_forward.start(program());
    m_isForwardWarm = m_isForwardWarm || m_forward.tookOver();
}

void Session::replay(std::shared_ptr<const Recording> recording)
{
    restart();
    m_forward.replay(std::move(recording));
}

void Session::runAgainUpTo(LayerId layer, const Progress& progress)
{
    const auto once = [&] {
        restart();
        const auto isThere = [&](EntryId, EntryId to) { return m_setup.outline()[to].layer >= layer; };
        if (forward().next() != layer)
            m_forward.advance(layer == noLayer ? PauseTest() : isThere, progress);
    };
    const Stopwatch stopwatch;
    once();
    if (forward().finished() && !std::exchange(m_isForwardWarm, true)
        && stopwatch.milliseconds() < m_options.passes.repeatsBelowMilliseconds) {
        forward().record();
        once();
    }
}

void Session::runForward(const Progress& progress)
{
    m_backward.reset();
    const auto* condition = m_breakpoints.conditionOf(false);
    const auto* known = condition != nullptr ? &analysis() : nullptr;
    const auto pauses = [&](EntryId from, EntryId to) {
        return m_breakpoints.lieBetween(m_setup.outline(), from, to)
            || (condition != nullptr && from != noEntry
                && condition->stopsAt(*known, m_setup.outline()[from].layer, forward().record(), nullptr));
    };
    if (m_forward.isPaused())
        return m_forward.advance(pauses, progress);
    if (m_breakpoints.entries.empty() && condition == nullptr)
        return runAgainUpTo(noLayer, progress);
    restart();
    if (m_forward.isPaused() && !pauses(noEntry, m_setup.outline().entryOf(forward().next())))
        m_forward.advance(pauses, progress);
}

void Session::finishForward(const Progress& progress)
{
    if (isStarted())
        m_forward.advance({}, progress);
    else
        runAgainUpTo(noLayer, progress);
}

Objective Session::objectiveOf(const Target& target, const Progress& progress)
{
    finishForward(progress);
    return tensorscope::objectiveOf(target, forward(), m_setup.analysis->loss, *m_setup.inputs);
}

void Session::startBackward(const std::optional<Target>& target, const Progress& progress)
{
    finishForward(progress);
    if (m_forward.isPaused())
        return;
    // A target holds ids, which are another model's once the outline is.
    auto chosen = target.value_or(m_targetsOutline.lock() == m_setup.analysis->outline ? m_target : Target());
    m_backward = std::make_unique<BackwardPass>(m_forward.run(), objectiveOf(chosen), m_setup, m_options.passes);
    m_target = std::move(chosen);
    m_targetsOutline = m_setup.analysis->outline;
}

void Session::differentiate(const Target& target, const Progress& progress)
{
    const auto steps = !m_backward ? 1
        : backward().finished()    ? SIZE_MAX
                                   : std::max<std::size_t>(backward().position(), 1);
    startBackward(target, progress);
    seek(steps, progress);
}

void Session::runBackward(const Progress& progress)
{
    const bool starts = !m_backward || backward().finished();
    if (starts)
        startBackward({}, progress);
    if (!m_backward || backward().finished())
        return;
    const auto* condition = m_breakpoints.conditionOf(true);
    const auto* known = condition != nullptr ? &analysis() : nullptr;
    const auto& outline = m_setup.outline();
    const auto pauses = [&](EntryId from, EntryId to) {
        return m_breakpoints.lieBetween(outline, from, to)
            || (condition != nullptr
                && condition->stopsAt(*known, outline[to].layer, forward().recordSoFar(), &backward().record()));
    };
    const Stopwatch stopwatch;
    if (!starts || !pauses(noEntry, outline.entryOf(backward().next())))
        m_backward->advance(outline, pauses, progress);
    if (starts && backward().finished() && stopwatch.milliseconds() < m_options.passes.repeatsBelowMilliseconds
        && !std::exchange(m_isBackwardWarm, true)) {
        seek(0);
        m_backward->advance(outline, pauses, progress);
    }
}

void Session::seek(std::size_t steps, const Progress& progress)
{
    while (m_backward && backward().position() > steps)
        backward().stepBack();
    if (m_backward && backward().position() < steps)
        m_backward->advance(
            m_setup.outline(), [&](EntryId, EntryId) { return backward().position() == steps; }, progress);
}

PauseTest Session::atEndOfBox(const Expansion& expansion, LayerId layer)
{
    return [this, box = boxOf(m_setup.outline(), expansion, layer)](EntryId from, EntryId to) {
        return !m_setup.outline().contains(box, to) || m_breakpoints.lieBetween(m_setup.outline(), from, to);
    };
}

void Session::step(const Expansion& expansion, const Progress& progress)
{
    if (!m_backward && !m_forward.isPaused())
        restart();
    // Where values stand on the boxes, the pass is run to its end unasked, so stepping begins it again.
    if (m_backward && backward().finished() && m_setup.analysis->presentation.showsValues)
        seek(0);
    if (m_backward && !backward().finished())
        m_backward->advance(m_setup.outline(), atEndOfBox(expansion, backward().next()), progress);
    else if (m_forward.isPaused())
        m_forward.advance(atEndOfBox(expansion, forward().next()), progress);
}

void Session::stepBack(const Expansion& expansion)
{
    if (!isStarted())
        restart();
    const auto latest = [&] {
        if (!m_backward)
            return m_forward.last();
        return backward().position() == 0 ? noLayer : backward().plan().layers[backward().position() - 1];
    };
    const auto& outline = m_setup.outline();
    const auto box = latest() == noLayer ? noEntry : boxOf(outline, expansion, latest());
    while (latest() != noLayer && outline.contains(box, outline.entryOf(latest()))) {
        if (m_backward)
            backward().stepBack();
        else
            forward().stepBack();
    }
}

void Session::measure(int mostRuns, double mostMilliseconds, const Progress& progress)
{
    if (!isStarted() || m_forward.isPaused())
        return;
    forward().record();
    const Stopwatch stopwatch;
    m_forward.setTiming(timeLayers(program(), m_setup.feeds(), mostRuns, [&] {
        progress.report(stopwatch.milliseconds() / mostMilliseconds);
        return stopwatch.milliseconds() < mostMilliseconds && !progress.cancelled();
    }));
    if (!m_roof && !progress.cancelled())
        m_roof = measureRoofline(*m_setup.backend);
}

} // namespace tensorscope
