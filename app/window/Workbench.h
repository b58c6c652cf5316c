#pragma once

#include "app/window/backward/CardState.h"
#include "app/window/backward/CellCheck.h"
#include "app/window/backward/Explanation.h"
#include "app/window/backward/TargetChoice.h"
#include "app/window/diagnostics/ComparisonState.h"
#include "app/window/diagnostics/LayerTable.h"
#include "app/window/diagnostics/ProblemList.h"
#include "app/window/diagnostics/Profiler.h"
#include "app/window/diagnostics/RunSummary.h"
#include "app/window/editing/ChangeEffect.h"
#include "app/window/editing/ChangeList.h"
#include "app/window/graph/BodyTrail.h"
#include "app/window/graph/GraphState.h"
#include "app/window/inspector/CellOrigin.h"
#include "app/window/inspector/Overlay.h"
#include "app/window/inspector/PictureSearch.h"
#include "app/window/playground/Playground.h"
#include "app/window/saving/Exports.h"
#include "app/window/saving/Preferences.h"
#include "app/window/saving/WorkspaceState.h"
#include "app/window/state/FileWatch.h"
#include "app/window/training/Training.h"

namespace tensorscope {

/// Owns the window's objects, and hands them to QML.
class Workbench : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON
    Q_PROPERTY(tensorscope::Jobs* jobs READ jobs CONSTANT)
    Q_PROPERTY(tensorscope::Preferences* preferences READ preferences CONSTANT)
    Q_PROPERTY(tensorscope::Document* document READ document CONSTANT)
    Q_PROPERTY(tensorscope::InputList* inputs READ inputs CONSTANT)
    Q_PROPERTY(tensorscope::DeviceList* devices READ devices CONSTANT)
    Q_PROPERTY(tensorscope::Selection* selection READ selection CONSTANT)
    Q_PROPERTY(tensorscope::Folding* folding READ folding CONSTANT)
    Q_PROPERTY(tensorscope::Debugger* runner READ debugger CONSTANT)
    Q_PROPERTY(tensorscope::RunSummary* summary READ summary CONSTANT)
    Q_PROPERTY(tensorscope::ClassList* classes READ classes CONSTANT)
    Q_PROPERTY(tensorscope::Overlay* overlay READ overlay CONSTANT)
    Q_PROPERTY(tensorscope::OutlineModel* outline READ outline CONSTANT)
    Q_PROPERTY(tensorscope::LayerTable* table READ table CONSTANT)
    Q_PROPERTY(tensorscope::GraphState* graph READ graph CONSTANT)
    Q_PROPERTY(tensorscope::Inspector* inspector READ inspector CONSTANT)
    Q_PROPERTY(tensorscope::TargetChoice* target READ target CONSTANT)
    Q_PROPERTY(tensorscope::CardState* card READ card CONSTANT)
    Q_PROPERTY(tensorscope::CellCheck* check READ check CONSTANT)
    Q_PROPERTY(tensorscope::Explanation* explanation READ explanation CONSTANT)
    Q_PROPERTY(tensorscope::BodyTrail* trail READ trail CONSTANT)
    Q_PROPERTY(tensorscope::Playground* playground READ playground CONSTANT)
    Q_PROPERTY(tensorscope::Revisions* revisions READ revisions CONSTANT)
    Q_PROPERTY(tensorscope::Training* training READ training CONSTANT)
    Q_PROPERTY(tensorscope::ProblemList* problems READ problems CONSTANT)
    Q_PROPERTY(tensorscope::ComparisonState* comparison READ comparison CONSTANT)
    Q_PROPERTY(tensorscope::ChangeList* changes READ changes CONSTANT)
    Q_PROPERTY(tensorscope::ChangeEffect* effect READ effect CONSTANT)
    Q_PROPERTY(tensorscope::WatchList* watches READ watches CONSTANT)
    Q_PROPERTY(tensorscope::CellOrigin* origin READ origin CONSTANT)
    Q_PROPERTY(tensorscope::PictureSearch* pictures READ pictures CONSTANT)
    Q_PROPERTY(tensorscope::Exports* exports READ exports CONSTANT)
    Q_PROPERTY(tensorscope::WorkspaceState* workspace READ workspace CONSTANT)
    Q_PROPERTY(tensorscope::Profiler* profiler READ profiler CONSTANT)
    Q_PROPERTY(tensorscope::FileWatch* fileWatch READ fileWatch CONSTANT)
    Q_PROPERTY(QString problem MEMBER m_problem NOTIFY problemChanged)

public:
    Workbench();

    Jobs* jobs() { return &m_jobs; }
    Preferences* preferences() { return &m_preferences; }
    Document* document() { return &m_document; }
    InputList* inputs() { return &m_inputs; }
    DeviceList* devices() { return &m_devices; }
    Selection* selection() { return &m_selection; }
    Folding* folding() { return &m_folding; }
    Debugger* debugger() { return &m_debugger; }
    RunSummary* summary() { return &m_summary; }
    ClassList* classes() { return &m_classes; }
    Overlay* overlay() { return &m_overlay; }
    OutlineModel* outline() { return &m_outline; }
    LayerTable* table() { return &m_table; }
    GraphState* graph() { return &m_graph; }
    Inspector* inspector() { return &m_inspector; }
    TargetChoice* target() { return &m_target; }
    CardState* card() { return &m_card; }
    CellCheck* check() { return &m_check; }
    Explanation* explanation() { return &m_explanation; }
    BodyTrail* trail() { return &m_trail; }
    Playground* playground() { return &m_playground; }
    ProblemList* problems() { return &m_problems; }
    ComparisonState* comparison() { return &m_comparison; }
    Revisions* revisions() { return &m_revisions; }
    Training* training() { return &m_training; }
    ChangeList* changes() { return &m_changes; }
    ChangeEffect* effect() { return &m_effect; }
    WatchList* watches() { return &m_watches; }
    CellOrigin* origin() { return &m_origin; }
    PictureSearch* pictures() { return &m_pictures; }
    Profiler* profiler() { return &m_profiler; }
    FileWatch* fileWatch() { return &m_fileWatch; }
    Exports* exports() { return &m_exports; }
    WorkspaceState* workspace() { return &m_workspace; }
    /// The latest failure that no pane shows; it stays until it is dismissed or a model opens.
    const QString& problem() const { return m_problem; }

    /// Opens a model, a workspace, a recorded run, a script, formulas or a lesson.
    Q_INVOKABLE void open(const QString& file);
    /// Takes a dropped file as an input, as class names, as weights or as a model, by its extension.
    Q_INVOKABLE void take(const QString& file);
    /// Also for the next start.
    Q_INVOKABLE void chooseDevice(const QString& id);
    /// A local file's path; empty for any other URL.
    Q_INVOKABLE static QString pathOf(const QUrl& url) { return url.toLocalFile(); }
    /// "*.onnx *.json …", for a file dialog.
    Q_INVOKABLE static QString modelPatterns();
    Q_INVOKABLE static void copy(const QString& text);

Q_SIGNALS:
    void problemChanged();

private:
    void setProblem(const QString& message);

    Jobs m_jobs;
    Preferences m_preferences;
    Document m_document{m_jobs};
    InputList m_inputs{m_jobs, m_document};
    DeviceList m_devices{m_jobs};
    Selection m_selection{m_document};
    Folding m_folding{m_document, m_selection};
    Debugger m_debugger{m_jobs, m_document, m_inputs, m_devices, m_selection, m_folding};
    RunSummary m_summary{m_debugger};
    ClassList m_classes{m_jobs, m_document, m_debugger};
    Overlay m_overlay{m_jobs, m_document, m_debugger, m_classes};
    OutlineModel m_outline{m_document, m_selection, m_folding, m_debugger};
    LayerTable m_table{m_document, m_selection, m_debugger};
    GraphState m_graph{m_jobs, m_document, m_selection, m_folding, m_debugger, m_outline};
    Inspector m_inspector{m_jobs, m_document, m_inputs, m_selection, m_debugger};
    TargetChoice m_target{m_debugger, m_classes, m_inspector};
    CardState m_card{m_jobs, m_document, m_selection, m_folding, m_debugger};
    CellCheck m_check{m_jobs, m_debugger, m_inspector};
    Explanation m_explanation{m_jobs, m_debugger, m_inspector};
    BodyTrail m_trail{m_jobs, m_document, m_inputs, m_selection, m_folding, m_debugger};
    Playground m_playground{
        m_jobs, m_devices, m_card, {m_document, m_inputs, m_selection, m_debugger, m_graph, m_trail}};
    Revisions::Views m_views{m_document, m_inputs, m_selection, m_debugger, m_folding};
    Revisions m_revisions{m_jobs, m_views};
    Training m_training{m_jobs, m_revisions, m_devices, m_classes, m_views};
    ProblemList m_problems{m_jobs, m_debugger, m_selection, m_inspector, m_graph};
    ComparisonState m_comparison{m_jobs, m_document, m_inputs, m_devices, m_debugger, m_selection, m_graph};
    ChangeList m_changes{m_jobs, m_revisions, m_training, m_inspector, m_views};
    ChangeEffect m_effect{m_jobs, m_debugger, m_classes};
    WatchList m_watches{m_jobs, m_document, m_debugger, m_inspector};
    CellOrigin m_origin{m_jobs, m_debugger, m_inspector};
    PictureSearch m_pictures{m_jobs, m_document, m_inputs, m_debugger, m_inspector};
    Exports m_exports{m_jobs, m_document, m_selection, m_debugger, m_graph};
    WorkspaceState m_workspace{m_jobs, {m_views, m_revisions, m_graph, m_inspector, m_classes, m_watches, m_devices}};
    Profiler m_profiler{m_jobs, m_debugger};
    FileWatch m_fileWatch{m_document};
    QString m_problem;
};

} // namespace tensorscope
