#include "app/window/playground/TraceView.h"

#include "app/desktop/Strings.h"

#include <algorithm>

namespace tensorscope {

TraceView::TraceView(Jobs& jobs, ScriptDocument& scriptDocument, ScriptRunner& runner, Views views)
    : m_jobs(jobs), m_scriptDocument(scriptDocument), m_runner(runner), m_views(views)
{
    connect(&scriptDocument, &ScriptDocument::replaced, this, &TraceView::switchMode);
    connect(&runner, &ScriptRunner::lastRunChanged, this, &TraceView::show);
    connect(&m_deadline, &QTimer::timeout, this, [this] { setSettling(false); });
    const auto settle = [this] {
        if (!m_jobs.isBusyOn(Jobs::Lane::Files) && !m_jobs.isBusyOn(Jobs::Lane::Engine)
            && !m_jobs.isBusyOn(Jobs::Lane::Views))
            setSettling(false);
    };
    connect(&jobs, &Jobs::changed, this, settle, Qt::QueuedConnection);
    connect(&views.document, &Document::requested, this, [this] { m_scriptDocument.setMode(ScriptDocument::Model); });
    connect(&views.selection, &Selection::changed, this, &TraceView::changed);
}

bool TraceView::isShown() const
{
    return m_shown && m_views.document.isOpen() && m_views.document.analysis()->outline == m_outline;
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
    auto& document = m_views.document;
    m_shown.reset();
    if (m_scriptDocument.isActive() && !m_waiting) {
        while (m_views.trail.isInside())
            m_views.trail.leave();
        auto opening = document.opening();
        if (m_views.inputs.prepared()) {
            opening.choices = m_views.inputs.choices();
            opening.run = m_views.debugger.isStarted();
            opening.backward = false;
        }
        m_waiting.emplace(opening, document.analysis());
    }
    if (m_scriptDocument.isActive())
        document.close();
    else if (const auto waiting = std::exchange(m_waiting, {}))
        document.adopt(waiting->first, waiting->second);
}

int TraceView::stepsToTake(const ScriptRun& scriptRun) const
{
    const auto& debugger = m_views.debugger;
    if (scriptRun.analysis->loss == noValue)
        return -1;
    if (m_shown && debugger.goesBackward() && debugger.isPaused())
        return debugger.stepsTaken();
    if (scriptRun.outcome.loss == noValue)
        return -1;
    // A lesson asks for the gradients before it shows them.
    return m_scriptDocument.mode() == ScriptDocument::Lessons && !(m_shown && debugger.goesBackward()) ? 0 : INT_MAX;
}

void TraceView::show()
{
    const auto scriptRun = m_runner.lastRun();
    auto& [document, inputs, selection, debugger, graph, trail] = m_views;
    if (!m_scriptDocument.isActive() || !scriptRun)
        return;
    if (!scriptRun->analysis && !scriptRun->outcome.error.isEmpty())
        return;
    if (!scriptRun->analysis) {
        m_shown.reset();
        document.close();
        return;
    }
    setSettling(true);
    InputChoices choices;
    for (const auto& [id, data] : scriptRun->outcome.graph->inputs)
        choices[id].given = {data};

    if (isShown() && haveSameStructure(document.analysis()->graph(), scriptRun->analysis->graph())
        && document.analysis()->loss == scriptRun->analysis->loss && m_shown->outcome.loss == scriptRun->outcome.loss) {
        auto analysis = *scriptRun->analysis;
        analysis.outline = m_outline;
        m_shown = scriptRun;
        document.setAnalysis(std::make_shared<const Analysis>(std::move(analysis)));
        inputs.setChoices(choices);
    } else {
        const auto selected =
            isShown() && selection.entry() != noEntry ? toQt(m_outline->path(selection.entry())) : QString();
        const auto steps = stepsToTake(*scriptRun);
        const bool revises = m_shown != nullptr;
        m_shown = scriptRun;
        m_outline = scriptRun->analysis->outline;
        document.adopt({.choices = choices, .revises = revises}, scriptRun->analysis);
        debugger.replay(steps);
        if ((selected.isEmpty() || !selection.selectNamed(selected)) && scriptRun->analysis->loss != noValue)
            selection.select(m_outline->sourceOf(scriptRun->analysis->loss), !revises);
    }
    Q_EMIT changed();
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
    m_views.selection.select(visibleEntry(*m_outline, m_views.graph.expansion(), *made.rbegin()));
    m_views.graph.mark(std::move(made));
}

QList<int> TraceView::selectedLines() const
{
    const auto entry = m_views.selection.entry();
    if (!isShown() || entry == noEntry || (*m_outline)[entry].value == noValue)
        return {};
    const auto& lines = m_shown->outcome.graph->lines[(*m_outline)[entry].value];
    return {lines.begin(), lines.end()};
}

} // namespace tensorscope
