#pragma once

#include "app/media/GraphScene.h"
#include "app/window/graph/OutlineModel.h"

namespace tensorscope {

/// The scene that the graph, its minimap and its export draw, kept up to date. Layouts are made off the UI thread.
class GraphState : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(int metric READ metric WRITE setMetric NOTIFY changed)
    Q_PROPERTY(QStringList metrics READ metrics NOTIFY metricsChanged)
    Q_PROPERTY(bool simplifies READ simplifies NOTIFY changed)
    Q_PROPERTY(bool foldsAlike MEMBER m_foldsAlike NOTIFY simplificationChanged)
    Q_PROPERTY(bool hidesAuxiliary MEMBER m_hidesAuxiliary NOTIFY simplificationChanged)

public:
    GraphState(const Collaborators& collaborators, OutlineModel& outline);

    /// Whether there is a scene to draw.
    bool isReady() const { return m_scene.layout && m_scene.facts; }
    const GraphScene& scene() const { return m_scene; }
    /// Whether the graph is large enough for its blocks to be folded, and its auxiliary edges hidden.
    bool simplifies() const { return m_document.isOpen() && m_document.graph().layers.size() > comfortableBoxCount; }
    bool isRevision() const { return m_document.opening().revises; }
    const Expansion& expansion() const { return m_folding.expansion(); }
    /// Colours the boxes by these, until it is given null.
    void showErrors(std::shared_ptr<const std::vector<EntryError>> errors);
    /// Puts its times beside these, likewise.
    void showProfile(std::shared_ptr<const ForeignProfile> profile);
    void showPredictions(std::map<EntryId, std::string> predictions);
    /// Sets some entries off beside the selection, until that changes.
    void mark(std::set<EntryId> entries);
    /// A position in Metric.
    int metric() const { return static_cast<int>(m_metric); }
    void setMetric(int metric);
    QStringList metrics() const;

    /// Moves the selection along an edge, up (-1) or down (1), or to the nearest box to the left or right.
    Q_INVOKABLE void followEdge(int direction);
    Q_INVOKABLE void moveSideways(int direction);
    /// Saves the whole graph as SVG or PNG.
    Q_INVOKABLE void save(const QString& file, bool dark);

Q_SIGNALS:
    void changed();
    void metricsChanged();
    void simplificationChanged();
    /// `before` is where the anchor was in the last layout. A new model's first layout has `first` set.
    void laidOut(int anchor, QRectF before, bool first);

private:
    void layOutAgain(EntryId anchor);
    void refresh();
    std::vector<EntryId> neighboursOf(EntryId entry, bool downstream) const;
    void selectNearest(const std::vector<EntryId>& entries);

    OutlineModel& m_outline;
    Metric m_metric = Metric::Time;
    bool m_foldsAlike = true;
    bool m_hidesAuxiliary = true;
    GraphScene m_scene;
};

} // namespace tensorscope
