#pragma once

#include "app/window/inspector/Inspector.h"

namespace tensorscope {

/// Checks the inspector's picked cell of a gradient against finite differences.
class CellCheck : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool possible READ isPossible NOTIFY changed)
    Q_PROPERTY(QString verdict MEMBER m_verdict NOTIFY changed)
    Q_PROPERTY(QString figures MEMBER m_figures NOTIFY changed)
    Q_PROPERTY(bool agrees MEMBER m_agrees NOTIFY changed)

public:
    CellCheck(const Collaborators& collaborators, Inspector& inspector);

    /// Whether the inspected tensor's gradient has had all its contributions.
    bool isPossible() const;
    /// Without a picked cell, it picks the steepest; from a tab without a tensor, of the output.
    Q_INVOKABLE void run();

Q_SIGNALS:
    void changed();

private:
    void show(const Slope& slope);

    Inspector& m_inspector;
    std::pair<const Buffer*, std::int64_t> m_checked; ///< the gradient and the cell that the verdict is for
    QString m_verdict;
    QString m_figures;
    bool m_agrees = false;
};

} // namespace tensorscope
