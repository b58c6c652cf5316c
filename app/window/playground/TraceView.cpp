#include "app/window/playground/TraceView.h"

#include "app/desktop/Strings.h"

#include <algorithm>

namespace tensorscope {

TraceView::TraceView(Jobs& jobs, ScriptDocument& sheet, ScriptRunner& runner, Views views)
    : m_jobs(jobs), m_sheet(sheet), m_runner(runner), m_views(views)
{
    connect(&sheet, &ScriptDocument::replaced, this, &TraceView::switchMode);
    connect(&runner, &ScriptRunner::performed, this, &TraceView::show);
    connect(&m_deadline, &QTimer::timeout, this, [this] { setSettling(false); });
    const auto settle = [this] {
        if (!m_jobs.isBusyOn(Jobs::Lane::Files) && !m_jobs.isBusyOn(Jobs::Lane::Engine)
            && !m_jobs.isBusyOn(Jobs::Lane::Views))
            setSettling(false);
    };
    connect(&jobs, &Jobs::changed, this, settle, Qt::QueuedConnection);
    connect(&views.document, &Document::requested, this, [this] { m_sheet.setMode(ScriptDocument::Model); });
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
    if (m_sheet.isActive() && !m_waiting) {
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
    if (m_sheet.isActive())
        document.close();
    else if (const auto waiting = std::exchange(m_waiting, {}))
        document.adopt(waiting->first, waiting->second);
}

int TraceView::stepsToTake(const Performance& performance) const
{
    const auto& debugger = m_views.debugger;
    if (performance.analysis->loss == noValue)
        return -1;
    if (m_shown && debugger.goesBackward() && debugger.isPaused())
        return debugger.stepsTaken();
    if (performance.outcome.loss == noValue)
        return -1;
    // A lesson asks for the gradients before it shows them.
    return m_sheet.mode() == ScriptDocument::Lessons && !(m_shown && debugger.goesBackward()) ? 0 : INT_MAX;
}

void TraceView::show()
{
    const auto performance = m_runner.performance();
    auto& [document, inputs, selection, debugger, graph, trail] = m_views;
    if (!m_sheet.isActive() || !performance)
        return;
    if (!performance->analysis && !performance->outcome.error.isEmpty())
        return;
    if (!performance->analysis) {
        m_shown.reset();
        document.close();
        return;
    }
    setSettling(true);
    InputChoices choices;
    for (const auto& [id, data] : performance->outcome.graph->inputs)
        choices[id].given = {data};

    if (isShown() && haveSameStructure(document.analysis()->graph(), performance->analysis->graph())
        && document.analysis()->loss == performance->analysis->loss
        && m_shown->outcome.loss == performance->outcome.loss) {
        auto analysis = *performance->analysis;
        analysis.outline = m_outline;
        m_shown = performance;
        document.setAnalysis(std::make_shared<const Analysis>(std::move(analysis)));
        inputs.setChoices(choices);
    } else {
        const auto selected =
            isShown() && selection.entry() != noEntry ? toQt(m_outline->path(selection.entry())) : QString();
        const auto steps = stepsToTake(*performance);
        const bool revises = m_shown != nullptr;
        m_shown = performance;
        m_outline = performance->analysis->outline;
        document.adopt({.choices = choices, .revises = revises}, performance->analysis);
        debugger.replay(steps);
        if ((selected.isEmpty() || !selection.selectNamed(selected)) && performance->analysis->loss != noValue)
            selection.select(m_outline->sourceOf(performance->analysis->loss), !revises);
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
