#pragma once

#include "app/window/graph/GraphState.h"

namespace tensorscope {

/// Saves the table, the timeline, and a part of the model.
class Exports : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool canCut READ canCut NOTIFY changed)
    Q_PROPERTY(QString cutNote READ cutNote NOTIFY changed)

public:
    Exports(const Collaborators& collaborators, GraphState& graph);

    Q_INVOKABLE void saveTable(const QString& file);
    Q_INVOKABLE void saveTimeline(const QString& file);

    /// Adds the selection to the part that is to be cut out, or takes it away. The part also has whatever is selected
    /// when it is saved, and every layer in between.
    Q_INVOKABLE void toggleMark();
    Q_INVOKABLE void clearMarks();
    Q_INVOKABLE void saveCut(const QString& file);

    bool canCut() const;
    /// How large the part is; empty unless something is marked.
    QString cutNote() const;

Q_SIGNALS:
    void changed();
    void saved(const QString& news);

private:
    std::vector<LayerId> layersToCut() const;
    void showMarks();

    GraphState& m_graph;
    std::set<EntryId> m_marks;
};

} // namespace tensorscope
