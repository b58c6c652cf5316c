#include "core/debug/Stopwatch.h"
#include "tests/window/Driver.h"

#include <QApplication>
#include <sys/resource.h>

#include <random>

using namespace tensorscope;

/// Runs a model in the window, and looks at every layer's result in turn, then at some at random. It checks each
/// against the statistics from when it was first computed, and sets the process's peak memory beside its allowance.
int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const test::Driver driver(QApplication::arguments().mid(1) << "--run");
    auto& bench = driver.workbench();
    if (!bench.debugger()->isStarted()) {
        fmt::print(stderr, "usage: bench_budget MODEL --memory-budget 1G [the window's options]\n");
        return 2;
    }
    const auto& analysis = driver.analysis();
    std::vector<EntryId> entries;
    for (LayerId layer = 0; layer < std::ssize(analysis.graph().layers); ++layer) {
        if (const auto entry = analysis.outline->entryOf(layer); entry != noEntry)
            entries.push_back(entry);
    }
    const auto layers = entries.size();
    constexpr std::size_t randomLooks = 20;
    std::mt19937 random(1);
    for (std::size_t i = 0; i < randomLooks; ++i)
        entries.push_back(entries[random() % layers]);

    std::vector<double> times;
    int wrong = 0;
    for (const auto entry : entries) {
        const Stopwatch stopwatch;
        bench.selection()->select(entry);
        while (bench.jobs()->isBusy())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        times.push_back(stopwatch.milliseconds());
        const auto first = *bench.debugger()->record()->values[bench.inspector()->value()].statistics;
        const auto& view = driver.probe().view();
        const bool agrees = view && view->statistics().zeros == first.zeros
            && (first.finiteCount() == 0
                || std::pair(view->statistics().minimum, view->statistics().maximum)
                    == std::pair(first.minimum, first.maximum));
        wrong += agrees || first.count == 0 ? 0 : 1;
    }

    double weights = 0;
    for (const auto& value : analysis.graph().values) {
        if (value.constant && (value.producer == noLayer || analysis.graph().layer(value.producer).reads().empty()))
            weights += static_cast<double>(elementCount(value.constant->shape))
                * static_cast<double>(sizeOf(value.constant->dtype));
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const auto inOrder = spreadOf({times.begin(), times.end() - randomLooks});
    const auto atRandom = spreadOf({times.end() - randomLooks, times.end()});
    constexpr double mebibyte = 1 << 20;
    fmt::print("{} layers, {} unlike their first statistics; a look takes {:.0f} ms in order and {:.0f} ms at random "
               "(medians), "
               "and at most {:.0f} ms\n",
        layers, wrong, inOrder.median, atRandom.median, std::max(inOrder.slowest, atRandom.slowest));
    fmt::print("peak {} MiB; weights {:.0f} MiB, budget {:.0f} MiB, all results {:.0f} MiB\n", usage.ru_maxrss / 1024,
        weights / mebibyte, static_cast<double>(bench.debugger()->setup().memoryBudget) / mebibyte,
        bench.debugger()->snapshot()->computedBytes / mebibyte);
    return wrong > 0 ? 1 : 0;
}
