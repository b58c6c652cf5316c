#pragma once

#include "app/launch/LaunchOptions.h"
#include "app/window/Workbench.h"

#include <QQmlApplicationEngine>
#include <QQuickWindow>

namespace tensorscope {

/// Shows the window, and does what the options ask, one thing after another.
class Launch : public QObject {
    Q_OBJECT

public:
    explicit Launch(LaunchOptions options);

    /// Null if it could not be made.
    QQuickWindow* window() const { return m_window; }
    Workbench& workbench() const { return *m_workbench; }
    /// Whether no work is under way, and nothing moves.
    bool isSettled() const;
    /// The same, once all that the options ask has been done.
    bool isDone() const { return m_steps.isEmpty() && isSettled(); }

protected:
    /// Holds the window's frames back while a program's new trace is half shown.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void proceed();
    void takeScreenshot();

    LaunchOptions m_options;
    QQmlApplicationEngine m_engine;
    QQuickWindow* m_window = nullptr;
    Workbench* m_workbench = nullptr;
    QList<std::function<void()>> m_steps;
    QTimer m_poll;
};

} // namespace tensorscope
