#pragma once

#include "app/window/graph/BodyTrail.h"
#include "app/window/graph/GraphState.h"
#include "app/window/playground/ScriptRunner.h"

namespace tensorscope {

/// Shows a script's trace as the window's model, and ties its nodes to its lines. The model from a file waits
/// meanwhile. A trace of the same structure as the last only changes the numbers, so the passes stay where they are.
class TraceView : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<int> selectedLines READ selectedLines NOTIFY changed)
    Q_PROPERTY(bool settling READ isSettling NOTIFY settlingChanged)

public:
    TraceView(const Collaborators& collaborators, ScriptDocument& scriptDocument, ScriptRunner& runner,
        GraphState& graph, BodyTrail& trail);

    /// Marks the nodes that a line made, and selects the last.
    Q_INVOKABLE void selectLine(int line);
    /// Those that made the selection.
    QList<int> selectedLines() const;

    /// Whether the views are still catching up with the latest run, for so short a time that it is better not drawn.
    bool isSettling() const { return m_settling; }
    /// It ends by itself when the work is done, or after so many milliseconds.
    void setSettling(bool settling, int longestWait = 100);

Q_SIGNALS:
    void changed();
    void settlingChanged();

private:
    bool isShown() const { return m_shown && m_document.isOpen() && m_document.analysis()->outline == m_outline; }
    void switchMode();
    void show();
    /// Selects the last step of a pass that a text has opened with, so that the card is where the slider is.
    void selectLastStep();
    /// How many backward steps a new graph starts with; negative for none.
    int stepsToTake(const ScriptRun& scriptRun) const;

    ScriptDocument& m_scriptDocument;
    ScriptRunner& m_runner;
    GraphState& m_graph;
    BodyTrail& m_trail;
    std::optional<std::pair<Opening, std::shared_ptr<const Analysis>>> m_waiting;
    std::shared_ptr<const ScriptRun> m_shown;
    std::shared_ptr<const Outline> m_outline;
    QTimer m_deadline;
    bool m_settling = false;
    bool m_awaitsPass = false;
};

} // namespace tensorscope
