#include "app/window/diagnostics/ProblemList.h"

#include "app/desktop/Strings.h"

namespace tensorscope {

namespace {

QString allClearOf(const Snapshot& snapshot)
{
    if (!snapshot.record.failures.empty())
        return "A layer failed. Nothing else is amiss in those that ran.";
    if (snapshot.next != noLayer || (snapshot.backprop && snapshot.backprop->next() != noLayer))
        return "Nothing is amiss so far.";
    return snapshot.backprop ? "Nothing is amiss in either pass."
                             : "Nothing is amiss in the forward pass. Go backward (Shift+F5) to look at the gradients.";
}

} // namespace

ProblemList::ProblemList(const Collaborators& collaborators, Inspector& inspector, GraphState& graph)
    : Collaborators(collaborators), m_inspector(inspector), m_graph(graph)
{
    connect(&m_debugger, &Debugger::changed, this, &ProblemList::refresh);
}

void ProblemList::refresh()
{
    const auto snapshot = m_debugger.snapshot();
    const auto setup = snapshot && snapshot->setup.analysis->presentation.isNetwork ? snapshot->setup : Setup();
    const auto last = snapshot ? snapshot->last : noLayer;
    const auto backprop = snapshot ? snapshot->backprop : nullptr;
    const auto backward = backprop ? std::pair(backprop->objective, backprop->position()) : decltype(m_backward)();
    if (setup == m_setup && last == m_last && backward == m_backward)
        return;
    m_jobs.drop(this);

    m_last = last;
    m_backward = backward;
    if (std::exchange(m_setup, setup) != setup) {
        m_problems.clear();
        m_allClear.clear();
        Q_EMIT changed();
    }
    if (!setup.analysis)
        return;
    // On the engine's lane, as its kernels would otherwise count in a layer's time.
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Looking for problems"},
        [session = m_debugger.session(), run = snapshot->run, setup](Ticket&) {
            // After a change, the earlier run lives on while the session has another model.
            return run.expired() || session->setup() != setup ? std::vector<Problem>() : session->problems();
        },
        [this, allClear = allClearOf(*snapshot)](const auto& found) {
            m_problems = found;
            m_allClear = allClear;
            Q_EMIT changed();
        });
}

EntryId ProblemList::entryOf(const Problem& problem) const
{
    const auto& outline = *m_setup.analysis->outline;
    return problem.step != noLayer ? outline.entryOf(problem.step) : outline.sourceOf(problem.value);
}

void ProblemList::show(int index)
{
    if (index < 0 || index >= std::ssize(m_problems))
        return;
    const auto problem = m_problems[index];
    const auto outline = m_setup.analysis->outline;
    m_selection.select(entryOf(problem));
    if (problem.cell >= 0)
        m_inspector.reveal(problem.value, problem.cell);
    std::set<EntryId> path;
    for (const auto layer : problem.path)
        path.insert(outline->entryOf(layer));
    m_graph.mark(std::move(path));
}

QList<ProblemRow> ProblemList::items() const
{
    QList<ProblemRow> list;
    for (const auto& problem : m_problems) {
        const auto& outline = *m_setup.analysis->outline;
        const auto entry = entryOf(problem);
        const auto& graph = m_setup.analysis->graph();
        auto place = entry == noEntry ? graph.value(problem.value).name : outline.path(entry);
        if (const auto layer = problem.layerIn(graph); layer != noLayer && graph.layer(layer).source.file)
            place += " · " + graph.layer(layer).source.text();
        list.push_back({toQt(nameOf(problem.severity)), toQt(place), toQt(problem.title), toQt(problem.detail)});
    }
    return list;
}

int ProblemList::agreement() const
{
    const auto found = std::ranges::find_if(m_problems, [](const Problem& each) {
        return each.kind == Problem::Kind::Agreement || each.kind == Problem::Kind::Disagreement;
    });
    return found == m_problems.end() ? -1 : static_cast<int>(found - m_problems.begin());
}

int ProblemList::alarms() const
{
    return static_cast<int>(std::ranges::count_if(
        m_problems, [](const Problem& each) { return each.severity != Problem::Severity::Note; }));
}

} // namespace tensorscope
