#include "app/window/saving/WorkspaceState.h"

#include "app/desktop/Strings.h"
#include "app/window/saving/SavedView.h"

namespace tensorscope {

namespace {

/// As a workspace has them, in the order of Inspector::Tab and of Metric.
QStringList tabNames()
{
    return {"output", "inputs", "weights", "details", "step", "explain", "attention"};
}

QStringList metricNames()
{
    return {"time", "flops", "parameters", "activations", "gradient"};
}

} // namespace

WorkspaceState::WorkspaceState(Jobs& jobs, Parts parts) : m_jobs(jobs), m_parts(parts)
{
    // Every view has taken up the model by then.
    connect(&parts.views.document, &Document::adopted, this, &WorkspaceState::restore);
    connect(&parts.views.document, &Document::adopted, this, &WorkspaceState::comeBack);
    connect(&parts.views.document, &Document::leaving, this, &WorkspaceState::leave);
    connect(&parts.revisions, &Revisions::changed, this, &WorkspaceState::changed);
    connect(
        &parts.graph, &GraphState::laidOut, this,
        [this] {
            if (const auto camera = std::exchange(m_camera, {}))
                Q_EMIT cameraRestored(camera->first, camera->second);
        },
        Qt::QueuedConnection);
}

bool WorkspaceState::isPossible() const
{
    return m_parts.revisions.isAvailable() && !m_parts.revisions.isVisiting()
        && !m_parts.views.document.opening().recording;
}

QString WorkspaceState::suggestion() const
{
    const auto& file = m_parts.views.document.opening().file;
    return isWorkspaceFile(toPath(file)) ? file : m_parts.revisions.stem() + ".tensorscope";
}

void WorkspaceState::leave(const Opening& next)
{
    const auto& [document, inputs, selection, debugger, folding] = m_parts.views;
    m_isAway = !document.opening().source;
    // Revisions carries the view from one state of the model to the next.
    if (!m_isAway && !next.source)
        m_left = {
            document.opening().source, captureView(document, folding, selection, debugger), m_view.topLeft(), m_zoom};
}

void WorkspaceState::comeBack()
{
    auto& [document, inputs, selection, debugger, folding] = m_parts.views;
    if (!m_isAway || !document.opening().source || document.opening().source != m_left.source.lock())
        return;
    restoreView(m_left.view, document, folding, selection, debugger);
    m_camera = {m_left.corner, m_left.zoom};
}

void WorkspaceState::restore()
{
    auto& [document, inputs, selection, debugger, folding] = m_parts.views;
    const auto opening = document.opening();
    const auto workspace = opening.workspace;
    m_camera.reset();
    if (!workspace || std::exchange(m_restored, workspace).lock() == workspace)
        return;
    auto misfits = opening.misfits;
    std::ranges::move(
        restoreView(workspace->view, document, folding, selection, debugger), std::back_inserter(misfits));
    if (workspace->precision && !opening.keepsPrecision)
        m_parts.devices.choosePrecision(toQt(nameOf(*workspace->precision)));
    m_parts.watches.setPins(workspace->pins);
    if (!workspace->labels.empty())
        m_parts.classes.loadNames(fromPath(workspace->labels));
    if (const auto tab = tabNames().indexOf(toQt(workspace->tab));
        tab >= 0 && tab != Inspector::Step && tab != Inspector::Explain)
        m_parts.inspector.setTab(static_cast<int>(tab));
    if (const auto metric = metricNames().indexOf(toQt(workspace->metric));
        metric >= 0 && metric < m_parts.graph.metrics().size())
        m_parts.graph.setMetric(static_cast<int>(metric));
    if (workspace->zoom > 0)
        m_camera = {QPointF(workspace->x, workspace->y), workspace->zoom};
    if (opening.recording)
        debugger.showRecording(opening.recording);
    if (!misfits.empty())
        Q_EMIT m_jobs.problem(QFileInfo(opening.file).fileName()
            + " opened in part: " + toQt(fmt::to_string(fmt::join(misfits, "; "))) + '.');
}

void WorkspaceState::save(const QString& file, QPointF corner, double zoom)
{
    if (!isPossible())
        return;
    auto& [document, inputs, selection, debugger, folding] = m_parts.views;
    const auto analysis = document.analysis();
    const auto& source = *document.opening().source;
    auto workspace = workspaceOf(source, *analysis, inputs.choices(), currentView(folding, selection, debugger),
        m_parts.devices.backend()->precision());
    workspace.shapes = document.opening().shapes;
    workspace.labels = toPath(m_parts.classes.file());
    workspace.pins = m_parts.watches.pins();
    workspace.tab = tabNames().value(m_parts.inspector.tab()).toStdString();
    workspace.metric = metricNames().value(m_parts.graph.metric()).toStdString();
    std::tie(workspace.x, workspace.y, workspace.zoom) = std::tuple(corner.x(), corner.y(), zoom);
    workspace.run = debugger.isStarted();
    const bool isWhole = analysis->unchanged() == source.model;
    m_jobs.post(
        Jobs::saving(this, "the workspace"),
        [file, workspace](Ticket&) {
            writeWorkspace(toPath(file), workspace);
            return file;
        },
        [this, isWhole, model = analysis->model](const QString& written) {
            if (isWhole && model == m_parts.revisions.model())
                m_parts.views.document.setUnsaved(false);
            m_parts.revisions.announce("Saved as " + written
                + (isWhole ? "." : ". It does not hold the trained or loaded weights; save the model for those."));
            Q_EMIT saved(written);
        });
}

} // namespace tensorscope
