#pragma once

#include "app/window/backward/CardState.h"
#include "app/window/backward/CellCheck.h"
#include "app/window/backward/CellTrail.h"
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
#include "app/window/inspector/SourceView.h"
#include "app/window/language/BlockMaps.h"
#include "app/window/language/HeadFocus.h"
#include "app/window/playground/Playground.h"
#include "app/window/saving/Exports.h"
#include "app/window/saving/Handouts.h"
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
    Q_PROPERTY(tensorscope::Debugger* runner READ debugger CONSTANT)
    Q_PROPERTY(QString problem MEMBER m_problem NOTIFY problemChanged)

public:
    Workbench();

    Debugger* debugger() { return &m_debugger; }
    /// The latest failure that no pane shows; it stays until it is dismissed or a model opens.
    const QString& problem() const { return m_problem; }

    /// Opens a model, a workspace, a recorded run, a script, formulas or a lesson.
    Q_INVOKABLE void open(const QString& file);
    /// Takes a dropped file as an input, as class names, as a tokenizer, as weights or as a model, by its extension.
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

    // An object hears a signal after those that are made before it.
    OWNED_OBJECT(Jobs, jobs);
    OWNED_OBJECT(Preferences, preferences);
    OWNED_OBJECT(Document, document, m_jobs);
    OWNED_OBJECT(InputList, inputs, m_jobs, m_document);
    OWNED_OBJECT(DeviceList, devices, m_jobs);
    OWNED_OBJECT(Selection, selection, m_document);
    OWNED_OBJECT(Folding, folding, m_document, m_selection);
    Debugger m_debugger{m_jobs, m_document, m_inputs, m_devices, m_selection, m_folding};
    Collaborators m_collaborators{m_jobs, m_document, m_inputs, m_devices, m_selection, m_folding, m_debugger};
    OWNED_OBJECT(RunSummary, summary, m_debugger);
    OWNED_OBJECT(ClassList, classes, m_collaborators);
    OWNED_OBJECT(Overlay, overlay, m_collaborators, m_classes);
    OWNED_OBJECT(OutlineModel, outline, m_collaborators);
    OWNED_OBJECT(LayerTable, table, m_document, m_selection, m_debugger);
    OWNED_OBJECT(GraphState, graph, m_collaborators, m_outline);
    OWNED_OBJECT(Inspector, inspector, m_collaborators);
    OWNED_OBJECT(TargetChoice, target, m_collaborators, m_classes, m_inspector);
    OWNED_OBJECT(CardState, card, m_collaborators, m_inspector);
    OWNED_OBJECT(CellTrail, cell, m_collaborators, m_card, m_inspector);
    OWNED_OBJECT(CellCheck, check, m_collaborators, m_inspector);
    OWNED_OBJECT(Explanation, explanation, m_collaborators, m_inspector);
    OWNED_OBJECT(BodyTrail, trail, m_collaborators);
    OWNED_OBJECT(
        Playground, playground, m_collaborators, m_jobs, m_devices, m_card, m_graph, m_trail, *m_document.question());
    OWNED_OBJECT(Revisions, revisions, m_collaborators);
    OWNED_OBJECT(Training, training, m_collaborators, m_revisions, m_classes);
    OWNED_OBJECT(ProblemList, problems, m_collaborators, m_inspector, m_graph);
    OWNED_OBJECT(ComparisonState, comparison, m_collaborators, m_graph);
    OWNED_OBJECT(ChangeList, changes, m_collaborators, m_revisions, m_training, m_inspector);
    OWNED_OBJECT(ChangeEffect, effect, m_collaborators, m_classes);
    OWNED_OBJECT(WatchList, watches, m_collaborators, m_inspector);
    OWNED_OBJECT(CellOrigin, origin, m_collaborators, m_inspector);
    OWNED_OBJECT(SourceView, source, m_collaborators, m_graph);
    OWNED_OBJECT(PictureSearch, pictures, m_collaborators, m_inspector);
    OWNED_OBJECT(Exports, exports, m_collaborators, m_graph);
    OWNED_OBJECT(Handouts, handouts, m_collaborators, m_playground);
    OWNED_OBJECT(WorkspaceState, workspace, m_collaborators, m_revisions, m_graph, m_inspector, m_classes, m_watches);
    OWNED_OBJECT(Profiler, profiler, m_collaborators, m_table, m_graph);
    OWNED_OBJECT(TextInput, text, m_collaborators);
    OWNED_OBJECT(NextTokens, next, m_collaborators, m_text);
    OWNED_OBJECT(BlockMaps, maps, m_collaborators, m_next, m_inspector, m_graph);
    OWNED_OBJECT(HeadFocus, head, m_collaborators, m_inspector, m_changes);
    OWNED_OBJECT(FileWatch, fileWatch, m_document);
    QString m_problem;
};

} // namespace tensorscope
