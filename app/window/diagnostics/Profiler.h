#pragma once

#include "app/window/state/Collaborators.h"

namespace tensorscope {

/// Times the layers over repeated runs, and measures the device's limits, while the profile is in view.
class Profiler : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool watched MEMBER m_watched NOTIFY changed)
    Q_PROPERTY(bool possible READ isPossible NOTIFY changed)
    Q_PROPERTY(QString note READ note NOTIFY changed)

public:
    explicit Profiler(const Collaborators& collaborators);

    /// Takes up to three seconds, or two runs.
    Q_INVOKABLE void measure();

    bool isPossible() const;
    /// What the times are made of.
    QString note() const;

Q_SIGNALS:
    void changed();

private:
    void measureIfQuick();

    std::weak_ptr<Run> m_tried;
    bool m_watched = false;
};

} // namespace tensorscope
