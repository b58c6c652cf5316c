#pragma once

#include "app/window/state/Collaborators.h"

namespace tensorscope {

/// The way into the bodies of If, Loop and their like. A body is opened as a model of its own, whose inputs are the
/// tensors of one iteration, so that everything that works on a model works on it.
class BodyTrail : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool inside READ isInside NOTIFY changed)
    Q_PROPERTY(QString path READ path NOTIFY changed)
    Q_PROPERTY(QStringList bodies READ bodies NOTIFY changed)
    Q_PROPERTY(int body READ body WRITE setBody NOTIFY changed)
    Q_PROPERTY(int iteration READ iteration WRITE setIteration NOTIFY changed)
    Q_PROPERTY(int iterations READ iterations NOTIFY changed)
    Q_PROPERTY(QString note READ note NOTIFY changed)

public:
    explicit BodyTrail(const Collaborators& collaborators);

    /// Returns to the graph around the body.
    Q_INVOKABLE void leave();

    bool isInside() const { return !m_levels.empty(); }
    /// "outer › inner".
    QString path() const;
    /// The names of the entered layer's bodies, and the position of the open one.
    QStringList bodies() const;
    int body() const;
    void setBody(int body);
    int iteration() const { return isInside() ? static_cast<int>(m_levels.back().visit.iteration) : 0; }
    void setIteration(int iteration);
    int iterations() const { return isInside() ? static_cast<int>(m_levels.back().visit.iterations) : 0; }
    /// Says if the model's run does not come here.
    QString note() const { return isInside() && iterations() == 0 ? "The model's run does not come here." : ""; }

Q_SIGNALS:
    void changed();

private:
    /// A layer that has been entered, with what it takes to return to its graph.
    struct Level {
        std::shared_ptr<const Analysis> analysis;
        Opening opening;
        LayerId layer = noLayer;
        std::shared_ptr<Run> run; ///< up to the layer; only for the engine's lane
        BodyVisit visit;
    };

    void enter(EntryId entry);
    /// An empty name stands for the body that ran, at the iteration that failed or else the first.
    void open(
        const Level& level, const std::string& name, std::int64_t iteration, bool isDeeper, const Setup& setup = {});

    std::vector<Level> m_levels;
    bool m_moving = false;
};

} // namespace tensorscope
