#include "app/window/playground/TraceView.h"

#include "app/desktop/Strings.h"
#include "app/script/TraceAnalysis.h"

#include <algorithm>

namespace tensorscope {

TraceView::TraceView(const Collaborators& collaborators, ScriptDocument& scriptDocument, ScriptRunner& runner,
    GraphState& graph, BodyTrail& trail)
    : Collaborators(collaborators), m_scriptDocument(scriptDocument), m_runner(runner), m_graph(graph), m_trail(trail)
{
    connect(&scriptDocument, &ScriptDocument::replaced, this, &TraceView::switchMode);
    connect(&runner, &ScriptRunner::lastRunChanged, this, &TraceView::show);
    connect(&m_deadline, &QTimer::timeout, this, [this] { setSettling(false); });
    const auto settle = [this] {
        if (!m_jobs.isBusyOn(Jobs::Lane::Files) && !m_jobs.isBusyOn(Jobs::Lane::Engine)
            && !m_jobs.isBusyOn(Jobs::Lane::Views))
            setSettling(false);
    };
    connect(&m_jobs, &Jobs::changed, this, settle, Qt::QueuedConnection);
    connect(&m_document, &Document::requested, this, [this] { m_scriptDocument.setMode(ScriptDocument::Model); });
    connect(&m_selection, &Selection::changed, this, &TraceView::changed);
    connect(&m_debugger, &Debugger::changed, this, &TraceView::selectLastStep);
}

void TraceView::setSettling(bool settling, int longestWait)
{
    if (std::exchange(m_settling, settling) == settling)
        return;
    if (settling)
        m_deadline.start(longestWait);
    else
        m_deadline.stop();
    Q_EMIT settlingChanged();
}

void TraceView::switchMode()
{
    m_shown.reset();
    m_awaitsPass = false;
    if (m_scriptDocument.isActive() && !m_waiting) {
        while (m_trail.isInside())
            m_trail.leave();
        auto opening = m_document.opening();
        if (m_inputs.prepared()) {
            opening.choices = m_inputs.choices();
            opening.run = m_debugger.isStarted();
            opening.backward = false;
        }
        m_waiting.emplace(opening, m_document.analysis());
    }
    if (m_scriptDocument.isActive())
        m_document.close();
    else if (const auto waiting = std::exchange(m_waiting, {}))
        m_document.adopt(waiting->first, waiting->second);
}

int TraceView::stepsToTake(const ScriptRun& scriptRun) const
{
    if (scriptRun.analysis->loss == noValue)
        return -1;
    if (m_shown && m_debugger.goesBackward() && m_debugger.isPaused())
        return m_debugger.stepsTaken();
    if (scriptRun.outcome.loss == noValue)
        return -1;
    // A lesson asks for the gradients before it shows them.
    return m_scriptDocument.mode() == ScriptDocument::Lessons && !(m_shown && m_debugger.goesBackward()) ? 0 : INT_MAX;
}

void TraceView::show()
{
    const auto scriptRun = m_runner.lastRun();
    if (!m_scriptDocument.isActive() || !scriptRun)
        return;
    if (!scriptRun->analysis && !scriptRun->outcome.error.isEmpty())
        return;
    if (!scriptRun->analysis) {
        m_shown.reset();
        m_document.close();
        return;
    }
    setSettling(true);
    const auto choices = inputsOf(*scriptRun->outcome.graph);

    if (isShown() && haveSameStructure(m_document.graph(), scriptRun->analysis->graph())
        && m_document.analysis()->loss == scriptRun->analysis->loss
        && m_shown->outcome.loss == scriptRun->outcome.loss) {
        auto analysis = *scriptRun->analysis;
        analysis.outline = m_outline;
        m_shown = scriptRun;
        m_document.setAnalysis(std::make_shared<const Analysis>(std::move(analysis)));
        m_inputs.setChoices(choices);
    } else {
        const auto selected =
            isShown() && m_selection.entry() != noEntry ? toQt(m_outline->path(m_selection.entry())) : QString();
        const auto steps = stepsToTake(*scriptRun);
        const bool revises = m_shown != nullptr;
        m_shown = scriptRun;
        m_outline = scriptRun->analysis->outline;
        m_document.adopt({.choices = choices, .revises = revises}, scriptRun->analysis);
        m_debugger.replay(steps);
        if ((selected.isEmpty() || !m_selection.selectNamed(selected)) && scriptRun->analysis->loss != noValue)
            m_selection.select(m_outline->sourceOf(scriptRun->analysis->loss), !revises);
        m_awaitsPass = !revises && steps == INT_MAX;
    }
    Q_EMIT changed();
}

void TraceView::selectLastStep()
{
    const auto* pass = m_debugger.backprop();
    if (pass != nullptr && isShown() && std::exchange(m_awaitsPass, false) && pass->last() != noLayer)
        m_selection.select(visibleEntry(*m_outline, m_graph.expansion(), m_outline->entryOf(pass->last())), false);
}

void TraceView::selectLine(int line)
{
    if (!isShown())
        return;
    const auto& lines = m_shown->outcome.graph->lines;
    std::set<EntryId> made;
    for (ValueId id = 0; id < std::ssize(lines); ++id) {
        if (std::ranges::count(lines[id], line) > 0 && m_outline->sourceOf(id) != noEntry)
            made.insert(m_outline->sourceOf(id));
    }
    if (made.empty())
        return;
    m_selection.select(visibleEntry(*m_outline, m_graph.expansion(), *made.rbegin()));
    m_graph.mark(std::move(made));
}

QList<int> TraceView::selectedLines() const
{
    const auto entry = m_selection.entry();
    if (!isShown() || entry == noEntry || (*m_outline)[entry].value == noValue)
        return {};
    const auto& lines = m_shown->outcome.graph->lines[(*m_outline)[entry].value];
    return {lines.begin(), lines.end()};
}

} // namespace tensorscope
