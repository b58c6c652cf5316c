#include "app/window/diagnosing/ProblemList.h"

#include "app/session/Strings.h"

namespace tensorscope {

ProblemList::ProblemList(Jobs& jobs, Debugger& debugger, Selection& selection, Inspector& inspector, GraphState& graph)
    : m_jobs(jobs), m_debugger(debugger), m_selection(selection), m_inspector(inspector), m_graph(graph)
{
    connect(&debugger, &Debugger::changed, this, &ProblemList::refresh);
}

void ProblemList::refresh()
{
    const auto snapshot = m_debugger.snapshot();
    const auto setup = snapshot && !snapshot->setup.study->isOfProgram() ? snapshot->setup : Setup();
    const auto last = snapshot ? snapshot->last : noLayer;
    if (setup == m_setup && last == m_last)
        return;
    m_jobs.drop(this);
    m_last = last;
    if (std::exchange(m_setup, setup) != setup && !std::exchange(m_problems, {}).empty())
        Q_EMIT changed();
    if (!setup.study)
        return;
    // On the engine's lane, as its kernels would otherwise count in a layer's time.
    m_jobs.post(
        {Jobs::Lane::Engine, this, "Looking for problems"},
        [snapshot](Ticket&) {
            // Getting every dropped tensor back takes as long as a run, which is too long for each step.
            const auto& model = *snapshot->setup.study->model;
            const auto run = snapshot->run.lock();
            const bool recovers = snapshot->next == noLayer || snapshot->record.firstNonFinite(model.graph) != noLayer;
            return problemsOf(model, snapshot->record, [&](ValueId id) {
                if (!run || snapshot->tensors[id])
                    return snapshot->tensors[id];
                return recovers && run->canGive(id) ? run->tensor(id) : run->keptTensor(id);
            });
        },
        [this](const std::vector<Problem>& problems) {
            m_problems = problems;
            Q_EMIT changed();
        });
}

void ProblemList::show(int index)
{
    if (index < 0 || index >= std::ssize(m_problems))
        return;
    const auto problem = m_problems[index];
    const auto outline = m_setup.study->outline;
    m_selection.select(outline->sourceOf(problem.value));
    if (problem.cell >= 0)
        m_inspector.reveal(problem.value, problem.cell);
    std::set<EntryId> path;
    for (const auto layer : problem.path)
        path.insert(outline->entryOf(layer));
    m_graph.mark(std::move(path));
}

QVariantList ProblemList::items() const
{
    QVariantList list;
    for (const auto& problem : m_problems) {
        const auto& outline = *m_setup.study->outline;
        const auto entry = outline.sourceOf(problem.value);
        list.push_back(QVariantMap{{"severity", toQt(nameOf(problem.severity))},
            {"place", toQt(entry == noEntry ? m_setup.study->graph().value(problem.value).name : outline.path(entry))},
            {"title", toQt(problem.title)}, {"detail", toQt(problem.detail)}});
    }
    return list;
}

int ProblemList::alarms() const
{
    return static_cast<int>(std::ranges::count_if(
        m_problems, [](const Problem& each) { return each.severity != Problem::Severity::Note; }));
}

} // namespace tensorscope
