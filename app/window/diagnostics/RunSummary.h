#pragma once

#include "app/window/state/Debugger.h"

namespace tensorscope {

/// The run in a few words, for the status bar and the notices above the graph.
class RunSummary : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QString position MEMBER m_position NOTIFY changed)
    Q_PROPERTY(QString kept MEMBER m_kept NOTIFY changed)
    Q_PROPERTY(QString health MEMBER m_health NOTIFY changed)
    Q_PROPERTY(int nonFiniteEntry MEMBER m_nonFiniteEntry NOTIFY changed)
    Q_PROPERTY(QString failure MEMBER m_failure NOTIFY changed)
    Q_PROPERTY(int failedEntry MEMBER m_failedEntry NOTIFY changed)

public:
    explicit RunSummary(const Debugger& debugger);

Q_SIGNALS:
    void changed();

private:
    void describe(const Snapshot& snapshot);
    void describe(const Analysis& analysis, const BackwardSnapshot& backprop);

    QString m_position; ///< "Forward 0.21 ms", or where it is paused
    QString m_kept;
    QString m_health; ///< "No NaN", or where the first is
    EntryId m_nonFiniteEntry = noEntry;
    QString m_failure;
    EntryId m_failedEntry = noEntry;
};

} // namespace tensorscope
