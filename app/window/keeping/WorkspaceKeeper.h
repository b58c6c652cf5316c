#pragma once

#include "app/window/looking/WatchList.h"
#include "app/window/state/ClassList.h"
#include "app/window/state/GraphState.h"
#include "app/window/training/Revisions.h"

namespace tensorscope {

/// Saves the window's state as a workspace, and restores that of a workspace or a recorded run that has opened.
class WorkspaceKeeper : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool possible READ isPossible NOTIFY changed)
    Q_PROPERTY(QString suggestion READ suggestion NOTIFY changed)

public:
    struct Parts {
        Revisions::Views views;
        Revisions& revisions;
        GraphState& graph;
        Inspector& inspector;
        ClassList& classes;
        WatchList& watches;
    };

    WorkspaceKeeper(Jobs& jobs, Parts parts);

    /// `corner` and `zoom` are the graph's camera.
    Q_INVOKABLE void save(const QString& file, QPointF corner, double zoom);

    bool isPossible() const;
    /// The open workspace's file, or a name for one.
    QString suggestion() const;

Q_SIGNALS:
    void changed();
    void saved(const QString& file);
    /// Comes once the graph is laid out.
    void cameraRestored(QPointF corner, double zoom);

private:
    void restore();

    Jobs& m_jobs;
    Parts m_parts;
    std::weak_ptr<const Workspace> m_restored;
    std::optional<std::pair<QPointF, double>> m_camera;
};

} // namespace tensorscope
