#include "app/window/diagnostics/Profiler.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

Profiler::Profiler(const Collaborators& collaborators) : Collaborators(collaborators)
{
    connect(&m_debugger, &Debugger::changed, this, &Profiler::changed);
    connect(this, &Profiler::changed, this, &Profiler::measureIfQuick);
}

bool Profiler::isPossible() const
{
    const auto& snapshot = m_debugger.snapshot();
    return snapshot && snapshot->next == noLayer && !snapshot->recording;
}

void Profiler::measure()
{
    if (isPossible())
        m_debugger.measure(3000);
}

void Profiler::measureIfQuick()
{
    constexpr double slowestRun = 250;
    if (!m_watched || !isPossible() || m_jobs.isBusyFor(&m_debugger))
        return;
    const auto snapshot = m_debugger.snapshot();
    const bool isNew = m_tried.owner_before(snapshot->run) || snapshot->run.owner_before(m_tried);
    m_tried = snapshot->run;
    if (isNew && !snapshot->timing && snapshot->setup.analysis->presentation.isNetwork
        && snapshot->record.milliseconds() < slowestRun)
        m_debugger.measure(500);
}

QString Profiler::note() const
{
    const auto& snapshot = m_debugger.snapshot();
    if (!snapshot)
        return "Run the model (F5) for its times.";
    if (!snapshot->timing)
        return "Times of one run";
    const auto& timing = *snapshot->timing;
    return toQt(fmt::format("Medians of {}, which took {} to {}", plural(timing.runs, "run"),
        timeText(timing.total.fastest), timeText(timing.total.slowest)));
}

} // namespace tensorscope
