#pragma once

#include "app/window/playground/ScriptRunner.h"

namespace tensorscope {

/// A script's plots at one of their steps, and whether they have the window to themselves.
class PlotPlayer : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The playground has the player")
    /// For PlotItem.
    Q_PROPERTY(QVariantList plots READ plots NOTIFY changed)
    /// How many steps there are to stop at, and which of them is shown.
    Q_PROPERTY(int count READ count NOTIFY changed)
    Q_PROPERTY(int place READ place WRITE setPlace NOTIFY changed)
    Q_PROPERTY(double step READ step NOTIFY changed)
    Q_PROPERTY(double lastStep READ lastStep NOTIFY changed)
    Q_PROPERTY(bool playing READ isPlaying WRITE setPlaying NOTIFY playingChanged)
    /// Whether one of them has steps or asks for the room, so that they are never squeezed under the graph.
    Q_PROPERTY(bool large READ isLarge NOTIFY changed)
    Q_PROPERTY(bool enlarged READ isEnlarged WRITE setEnlarged NOTIFY changed)

public:
    PlotPlayer(ScriptDocument& scriptDocument, ScriptRunner& runner);

    const QVariantList& plots() const { return m_shown; }
    int count() const { return static_cast<int>(m_steps.size()); }
    int place() const;
    /// Pauses there.
    void setPlace(int place);
    double step() const { return m_steps.empty() ? 0 : m_steps[place()]; }
    double lastStep() const { return m_steps.empty() ? 0 : m_steps.back(); }
    bool isPlaying() const { return m_clock.isActive(); }
    /// From the last step, it starts again at the first.
    void setPlaying(bool playing);
    bool isLarge() const;
    /// Until the person chooses, large ones are.
    bool isEnlarged() const;
    void setEnlarged(bool enlarged);

Q_SIGNALS:
    void changed();
    void playingChanged();

private:
    void follow();
    void moveTo(int place);
    void show();

    ScriptRunner& m_runner;
    std::vector<std::shared_ptr<const Plot>> m_plots;
    std::vector<double> m_steps;
    std::optional<double> m_wantedStep; ///< none for the last, wherever that comes to be
    std::optional<bool> m_isEnlarged;
    QVariantList m_shown;
    QTimer m_clock;
};

} // namespace tensorscope
