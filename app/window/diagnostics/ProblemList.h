#pragma once

#include "app/window/graph/GraphState.h"
#include "app/window/inspector/Inspector.h"
#include "core/diagnose/Problems.h"

namespace tensorscope {

struct ProblemRow {
    VALUE_TYPE(ProblemRow, problemRow);
    VALUE_FIELD(QString, severity);
    VALUE_FIELD(QString, place);
    VALUE_FIELD(QString, title);
    VALUE_FIELD(QString, detail);
};

/// What deserves a look in the passes so far. It is found off the UI thread, after each move of either.
class ProblemList : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<tensorscope::ProblemRow> items READ items NOTIFY changed)
    Q_PROPERTY(int alarms READ alarms NOTIFY changed)
    /// The item that compares the run with what the model's own framework recorded, or −1.
    Q_PROPERTY(int agreement READ agreement NOTIFY changed)
    /// What stands in place of an empty list: how far the search has gone.
    Q_PROPERTY(QString allClear MEMBER m_allClear NOTIFY changed)

public:
    ProblemList(const Collaborators& collaborators, Inspector& inspector, GraphState& graph);

    /// Goes to a problem's layer and cell, and marks the path along which it spreads.
    Q_INVOKABLE void show(int index);

    QList<ProblemRow> items() const;
    /// How many are graver than a note.
    int alarms() const;
    int agreement() const;

Q_SIGNALS:
    void changed();

private:
    void refresh();
    EntryId entryOf(const Problem& problem) const;

    Inspector& m_inspector;
    GraphState& m_graph;
    Setup m_setup; ///< with the next two, which moment the problems are of
    LayerId m_last = noLayer;
    std::pair<std::shared_ptr<const Objective>, int> m_backward;
    QString m_allClear;
    std::vector<Problem> m_problems;
};

} // namespace tensorscope
