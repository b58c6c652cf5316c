#include "core/debug/Stopwatch.h"
#include "tests/window/Driver.h"
#include "tests/window/Frames.h"

#include <QApplication>

using namespace tensorscope;

/// Steps backward through a model with every group open, and times each step from the end of its computation
/// until its card and graph are drawn.
int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const test::Driver driver(QApplication::arguments().mid(1) << "--run");
    const auto& debugger = *driver.workbench().debugger();
    driver.press(Qt::Key_BracketRight, Qt::ControlModifier);
    driver.workbench().debugger()->differentiate({});
    driver.settle();

    std::vector<double> delays;
    Stopwatch stopwatch;
    while (debugger.goesBackward() && debugger.isPaused()) {
        QTest::keyClick(&driver.window(), Qt::Key_F10);
        // The engine's lane takes its jobs in order, so this one follows the step at once.
        driver.workbench().jobs()->post(
            {Jobs::Lane::Engine, driver.workbench().jobs()}, [&](Ticket&) { stopwatch = {}; });
        while (driver.workbench().jobs()->isBusy())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        test::awaitFrame(driver.window());
        delays.push_back(stopwatch.milliseconds());
        driver.settle();
    }
    if (delays.empty()) {
        fmt::print(stderr, "usage: bench_steps MODEL [the window's options]\n");
        return 2;
    }
    std::ranges::sort(delays);
    fmt::print("{} steps; after its computation, a step is drawn in {:.0f} ms (median) and at most {:.0f} ms\n",
        delays.size(), delays[delays.size() / 2], delays.back());
    return 0;
}
