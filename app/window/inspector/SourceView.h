#pragma once

#include "app/window/graph/GraphState.h"

namespace tensorscope {

struct SourceRow {
    VALUE_TYPE(SourceRow, sourceRow);
    VALUE_FIELD(int, number);
    VALUE_FIELD(QString, text);
    VALUE_FIELD(int, layers);
    VALUE_FIELD(bool, followsGap);
};

/// The line of Python that made the selected layer, among its neighbours.
class SourceView : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<tensorscope::SourceRow> rows MEMBER m_rows NOTIFY fileChanged)
    /// "model.py:12"; empty if the selection has no line.
    Q_PROPERTY(QString place READ place NOTIFY changed)
    Q_PROPERTY(QString path READ path NOTIFY fileChanged)
    Q_PROPERTY(int current READ current NOTIFY changed)

public:
    SourceView(const Collaborators& collaborators, GraphState& graph);

    /// Marks the layers of a line and selects one of them: the next, if one is selected already.
    Q_INVOKABLE void choose(int number);

    QString place() const;
    QString path() const;
    /// The row of the line, or −1.
    int current() const;

Q_SIGNALS:
    void fileChanged();
    void changed();

private:
    void follow();
    void showFile(std::shared_ptr<const SourceFile> file);

    GraphState& m_graph;
    SourceLine m_line;
    std::shared_ptr<const SourceFile> m_file;
    QList<SourceRow> m_rows;
};

} // namespace tensorscope
