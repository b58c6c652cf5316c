#pragma once

#include <QEventLoop>
#include <QQuickWindow>

namespace tensorscope::test {

/// Waits for a frame that is begun from now on.
inline void awaitFrame(QQuickWindow& window)
{
    QEventLoop loop;
    bool begun = false;
    QObject::connect(&window, &QQuickWindow::afterSynchronizing, &loop, [&] { begun = true; }, Qt::QueuedConnection);
    QObject::connect(
        &window, &QQuickWindow::frameSwapped, &loop,
        [&] {
            if (begun)
                loop.quit();
        },
        Qt::QueuedConnection);
    window.update();
    loop.exec();
}

} // namespace tensorscope::test
