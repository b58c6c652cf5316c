#pragma once

#include "app/window/editing/Revisions.h"
#include "app/window/graph/GraphState.h"
#include "app/window/inspector/ClassList.h"
#include "app/window/inspector/WatchList.h"

namespace tensorscope {

/// Saves the window's state as a workspace, and restores that of a workspace or a recorded run that has opened.
/// It also keeps the model's view while a body or the playground is shown.
class WorkspaceState : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool possible READ isPossible NOTIFY changed)
    // The graph's camera, which its pane sets.
    Q_PROPERTY(QRectF view MEMBER m_view NOTIFY moved)
    Q_PROPERTY(double zoom MEMBER m_zoom NOTIFY moved)
    Q_PROPERTY(QString suggestion READ suggestion NOTIFY changed)

public:
    WorkspaceState(const Collaborators& collaborators, Revisions& revisions, GraphState& graph, Inspector& inspector,
        ClassList& classes, WatchList& watches);

    /// `corner` and `zoom` are the graph's camera.
    Q_INVOKABLE void save(const QString& file, QPointF corner, double zoom);

    bool isPossible() const;
    /// The open workspace's file, or a name for one.
    QString suggestion() const;

Q_SIGNALS:
    void changed();
    void moved();
    void saved(const QString& file);
    /// Comes once the graph is laid out.
    void cameraRestored(QPointF corner, double zoom);

private:
    struct Left {
        std::weak_ptr<const ModelFile> source;
        ViewState view;
        QPointF corner;
        double zoom = 1;
    };

    void restore();
    void leave(const Opening& next);
    void comeBack();

    Revisions& m_revisions;
    GraphState& m_graph;
    Inspector& m_inspector;
    ClassList& m_classes;
    WatchList& m_watches;
    std::weak_ptr<const Workspace> m_restored;
    Left m_left;
    bool m_isRerun = false; ///< whether the model is what a Python file gave after it was saved again
    bool m_isAway = false;
    QRectF m_view;
    double m_zoom = 1;
    std::optional<std::pair<QPointF, double>> m_camera;
};

} // namespace tensorscope
