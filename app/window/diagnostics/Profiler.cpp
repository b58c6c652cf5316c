#include "app/window/diagnostics/Profiler.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

namespace tensorscope {

Profiler::Profiler(const Collaborators& collaborators, LayerTable& table, GraphState& graph)
    : Collaborators(collaborators), m_table(table), m_graph(graph)
{
    connect(&m_document, &Document::closing, this, [this] {
        m_jobs.drop(this);
        m_table.showProfile(m_profile = nullptr);
    });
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

void Profiler::openProfile(const QString& file)
{
    if (!m_document.isOpen())
        return;
    m_jobs.replace(
        {Jobs::Lane::Views, this, "Reading the profile"},
        [path = toPath(file), analysis = m_document.analysis()](
            Ticket&) { return std::make_shared<const ForeignProfile>(readProfile(path, analysis->graph())); },
        [this](const auto& profile) { show(profile); });
}

void Profiler::show(std::shared_ptr<const ForeignProfile> profile)
{
    m_profile = std::move(profile);
    m_table.showProfile(m_profile);
    m_graph.showProfile(m_profile);
    Q_EMIT changed();
}

QString Profiler::runtime() const
{
    return m_profile ? toQt(m_profile->runtime) : QString();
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
    if (m_profile)
        return toQt(fmt::format(
            "Here {}; {} {}", timeText(snapshot->record.milliseconds()), m_profile->runtime, m_profile->summary()));
    if (!snapshot->timing)
        return "Times of one run";
    const auto& timing = *snapshot->timing;
    return toQt(fmt::format("Medians of {}: {} to {}{}", plural(timing.runs, "run"), timeText(timing.total.fastest),
        timeText(timing.total.slowest), timing.fusion ? "; fused " + timeText(timing.fusion->milliseconds) : ""));
}

} // namespace tensorscope
