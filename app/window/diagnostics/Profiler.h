#pragma once

#include "app/window/diagnostics/LayerTable.h"
#include "app/window/graph/GraphState.h"

namespace tensorscope {

/// Times the layers over repeated runs, and measures the device's limits, while the profile is in view.
class Profiler : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool watched MEMBER m_watched NOTIFY changed)
    Q_PROPERTY(bool possible READ isPossible NOTIFY changed)
    Q_PROPERTY(QString note READ note NOTIFY changed)
    /// The runtime whose profile is open, if any.
    Q_PROPERTY(QString runtime READ runtime NOTIFY changed)

public:
    Profiler(const Collaborators& collaborators, LayerTable& table, GraphState& graph);

    /// Takes up to three seconds, or two runs.
    Q_INVOKABLE void measure();
    /// Puts the times of another runtime beside these, in the table and on the graph.
    Q_INVOKABLE void openProfile(const QString& file);
    Q_INVOKABLE void closeProfile() { show(nullptr); }

    bool isPossible() const;
    /// What the times are made of.
    QString note() const;
    QString runtime() const;

Q_SIGNALS:
    void changed();

private:
    void measureIfQuick();
    void show(std::shared_ptr<const ForeignProfile> profile);

    LayerTable& m_table;
    GraphState& m_graph;
    std::shared_ptr<const ForeignProfile> m_profile;
    std::weak_ptr<Run> m_tried;
    bool m_watched = false;
};

} // namespace tensorscope
