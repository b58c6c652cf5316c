#include "app/window/saving/WorkspaceState.h"

#include "app/desktop/Strings.h"

#include <QFileInfo>
#include <fmt/ranges.h>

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

WorkspaceState::WorkspaceState(const Collaborators& collaborators, Revisions& revisions, GraphState& graph,
    Inspector& inspector, ClassList& classes, WatchList& watches)
    : Collaborators(collaborators), m_revisions(revisions), m_graph(graph), m_inspector(inspector), m_classes(classes),
      m_watches(watches)
{
    // Every view has taken up the model by then.
    connect(&m_document, &Document::adopted, this, &WorkspaceState::restore);
    connect(&m_document, &Document::adopted, this, &WorkspaceState::comeBack);
    connect(&m_document, &Document::leaving, this, &WorkspaceState::leave);
    connect(&revisions, &Revisions::changed, this, &WorkspaceState::changed);
    connect(
        &graph, &GraphState::laidOut, this,
        [this] {
            if (const auto camera = std::exchange(m_camera, {}))
                Q_EMIT cameraRestored(camera->first, camera->second);
        },
        Qt::QueuedConnection);
}

bool WorkspaceState::isPossible() const
{
    return m_revisions.isAvailable() && !m_revisions.isVisiting() && !m_document.opening().isUnpacked;
}

QString WorkspaceState::suggestion() const
{
    const auto& file = m_document.opening().file;
    return isWorkspaceFile(toPath(file)) ? file : m_revisions.stem() + ".tensorscope";
}

void WorkspaceState::leave(const Opening& next)
{
    m_isAway = !m_document.opening().source;
    // Revisions carries the view from one state of the model to the next.
    m_isRerun = next.revises && next.source != m_document.opening().source;
    if (!m_isAway && (!next.source || m_isRerun))
        m_left = {m_document.opening().source, captureView(), m_view.topLeft(), m_zoom};
}

void WorkspaceState::comeBack()
{
    if (!m_isRerun
        && (!m_isAway || !m_document.opening().source || m_document.opening().source != m_left.source.lock()))
        return;
    restoreView(m_left.view);
    m_camera = {m_left.corner, m_left.zoom};
}

void WorkspaceState::restore()
{
    const auto opening = m_document.opening();
    const auto workspace = opening.workspace;
    m_camera.reset();
    if (!workspace || std::exchange(m_restored, workspace).lock() == workspace)
        return;
    auto misfits = opening.misfits;
    std::ranges::move(restoreView(workspace->view), std::back_inserter(misfits));
    if (workspace->precision && !opening.keepsPrecision)
        m_devices.choosePrecision(toQt(nameOf(*workspace->precision)));
    m_watches.setPins(workspace->pins);
    if (!workspace->labels.empty())
        m_classes.loadNames(fromPath(workspace->labels));
    if (const auto tab = tabNames().indexOf(toQt(workspace->tab));
        tab >= 0 && tab != Inspector::Step && tab != Inspector::Explain)
        m_inspector.setTab(static_cast<int>(tab));
    if (const auto metric = metricNames().indexOf(toQt(workspace->metric));
        metric >= 0 && metric < m_graph.metrics().size())
        m_graph.setMetric(static_cast<int>(metric));
    if (workspace->zoom > 0)
        m_camera = {QPointF(workspace->x, workspace->y), workspace->zoom};
    if (opening.recording)
        m_debugger.showRecording(opening.recording);
    if (!misfits.empty())
        Q_EMIT m_jobs.problem(QFileInfo(opening.file).fileName()
            + " opened in part: " + toQt(fmt::to_string(fmt::join(misfits, "; "))) + '.');
}

void WorkspaceState::save(const QString& file, QPointF corner, double zoom)
{
    if (!isPossible())
        return;
    const auto analysis = m_document.analysis();
    const auto& source = *m_document.opening().source;
    auto workspace =
        workspaceOf(source, *analysis, m_inputs.choices(), currentView(), m_devices.backend()->precision());
    workspace.shapes = m_document.opening().shapes;
    workspace.labels = toPath(m_classes.file());
    workspace.pins = m_watches.pins();
    workspace.tab = tabNames().value(m_inspector.tab()).toStdString();
    workspace.metric = metricNames().value(m_graph.metric()).toStdString();
    std::tie(workspace.x, workspace.y, workspace.zoom) = std::tuple(corner.x(), corner.y(), zoom);
    workspace.run = m_debugger.isStarted();
    const bool isWhole = analysis->unchanged() == source.model;
    m_jobs.post(
        Jobs::saving(this, "the workspace"),
        [file, workspace](Ticket&) {
            writeWorkspace(toPath(file), workspace);
            return file;
        },
        [this, isWhole, model = analysis->model](const QString& written) {
            if (isWhole && model == m_revisions.model())
                m_document.setUnsaved(false);
            const auto news = "Saved as " + written + '.';
            if (isWhole)
                m_revisions.announce(news);
            else
                m_revisions.advise(news + " It does not hold the trained or loaded weights; save the model for those.");
            Q_EMIT saved(written);
        });
}

} // namespace tensorscope
