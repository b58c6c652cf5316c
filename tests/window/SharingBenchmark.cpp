#include "core/system/System.h"
#include "tests/window/Driver.h"

#include <QApplication>

using namespace tensorscope;

/// Uses, in the window, each feature that runs the model again, and prints the most memory that the process held
/// meanwhile. A second copy of the weights would show as a step of their size.
int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    if (argc < 3) {
        fmt::print(stderr, "usage: bench_sharing PICTURES MODEL --input PICTURE [the window's options]\n");
        return 2;
    }
    const test::Driver driver(QApplication::arguments().mid(2));
    auto& bench = driver.workbench();
    const auto measure = [&](const char* what, const auto& start, const auto& hasWorked) {
        std::size_t most = 0;
        for (start(); bench.jobs()->isBusy(); QTest::qWait(2))
            most = std::max(most, host_system::residentBytes());
        driver.settle();
        fmt::print("{:<26}{:>6} MiB\n", what, std::max(most, host_system::residentBytes()) >> 20U);
        if (!hasWorked())
            qFatal("That had no result. %s", qPrintable(bench.problem()));
    };
    measure(
        "a run", [&] { QTest::keyClick(&driver.window(), Qt::Key_F5); }, [&] { return bench.debugger()->isStarted(); });
    driver.select(toQt(driver.analysis().graph().layers.front().name));
    measure(
        "comparing after a change", [&] { bench.changes()->scale("2"); },
        [&] { return bench.effect()->property("summary").toString().contains("moves by"); });
    measure(
        "searching pictures", [&] { bench.pictures()->search(QApplication::arguments()[1]); },
        [&] { return bench.pictures()->isActive(); });
}
