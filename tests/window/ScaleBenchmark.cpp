#include "app/launch/Launch.h"
#include "app/window/items/GraphItem.h"
#include "app/window/items/MinimapItem.h"
#include "core/debug/Stopwatch.h"
#include "tests/support/Tally.h"
#include "tests/window/Frames.h"

#include <QApplication>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>

using namespace tensorscope;

namespace {

double peakMegabytes()
{
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

/// This thread's own time, which other programs do not lengthen.
double busyMilliseconds()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// Does something, and says how long it takes until all its work is drawn, and the longest that a key would wait.
void timeAction(const Launch& launch, std::string_view title, const std::function<void()>& action)
{
    const Stopwatch stopwatch;
    const auto clockBefore = std::clock();
    double stall = 0;
    double previous = busyMilliseconds();
    QTimer pulse;
    QObject::connect(&pulse, &QTimer::timeout, [&] {
        const auto now = busyMilliseconds();
        stall = std::max(stall, now - std::exchange(previous, now));
    });
    pulse.start(2);
    action();
    do {
        while (!launch.isDone())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        test::awaitFrame(*launch.window());
    } while (!launch.isDone());
    stall = std::max(stall, busyMilliseconds() - previous);
    fmt::print("{:<24} {:6.0f} ms, busy {:5.0f} ms, longest stall {:4.0f} ms, peak {:4.0f} MB\n", title,
        stopwatch.milliseconds(), 1e3 * static_cast<double>(std::clock() - clockBefore) / CLOCKS_PER_SEC, stall,
        peakMegabytes());
}

/// Pans at zooms from the whole graph to 4, and gives the median frame of the slowest.
void timePanning(QQuickWindow& window)
{
    constexpr int frames = 15;
    auto& graph = *window.findChild<GraphItem*>("graph");
    auto& minimap = *window.findChild<MinimapItem*>("minimap");
    const auto median = [](std::vector<double>& times) {
        std::ranges::sort(times);
        return times[times.size() / 2];
    };
    std::pair<double, double> ours;
    std::pair<double, double> whole;
    graph.fit();
    while (graph.isMoving())
        test::awaitFrame(window);
    for (; graph.zoom() < 4; graph.zoomBy(1.5)) {
        std::vector<double> prepared;
        std::vector<double> drawn;
        for (int frame = 0; frame < frames; ++frame) {
            const auto start = busyMilliseconds();
            graph.centreOn(graph.view().center() + QPointF(0, (frame % 2 == 0 ? 40 : -37) / graph.zoom()));
            for (auto* item : std::initializer_list<QQuickPaintedItem*>{&graph, &minimap}) {
                test::Tally nowhere(item->size().toSize());
                QPainter painter(&nowhere);
                item->paint(&painter);
            }
            prepared.push_back(busyMilliseconds() - start);
            const auto before = std::clock();
            test::awaitFrame(window);
            drawn.push_back(1e3 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
        }
        ours = std::max(ours, {median(prepared), graph.zoom()});
        whole = std::max(whole, {median(drawn), graph.zoom()});
    }
    fmt::print("{:<24} {:6.1f} ms outside the rasteriser (at zoom {:.2g}), {:.1f} ms with it (at {:.2g})\n",
        "the slowest panning", ours.first, ours.second, whole.first, whole.second);
}

} // namespace

/// Times the window's start, and with a model its opening. With --run or --backward it goes on to open every group,
/// pan, run the passes, step and search.
int main(int argc, char** argv)
{
    const Stopwatch stopwatch;
    const auto sinceStart = [&, linking = busyMilliseconds()] { return linking + stopwatch.milliseconds(); };
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    const QApplication application(argc, argv);
    auto options = parseLaunchOptions(QApplication::arguments());
    const bool goesBackward = std::exchange(options.opening.backward, false);
    const bool runs = std::exchange(options.opening.run, false) || goesBackward;
    const Launch launch(options);
    if (launch.window() == nullptr)
        return 2;
    auto& workbench = launch.workbench();
    test::awaitFrame(*launch.window());
    fmt::print("{:<24} {:6.0f} ms\n", "the first frame", sinceStart());
    if (options.opening.file.isEmpty())
        return 0;
    while (!workbench.graph()->isReady() && workbench.jobs()->isBusy())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    if (!workbench.graph()->isReady()) {
        fmt::print(stderr, "{}\n", workbench.problem().toStdString());
        return 2;
    }
    test::awaitFrame(*launch.window());
    fmt::print("{:<24} {:6.0f} ms\n", "the graph is shown", sinceStart());
    timeAction(launch, "the window comes to rest", [] {});
    if (!runs)
        return 0;

    timeAction(launch, "opening every group", [&] { workbench.folding()->setAllExpanded(true); });
    timePanning(*launch.window());
    timeAction(launch, "the forward pass", [&] { workbench.debugger()->forward(); });
    if (goesBackward)
        timeAction(launch, "the backward pass", [&] { workbench.debugger()->backward(); });
    timeAction(launch, "a step back", [&] { workbench.debugger()->stepBack(); });
    timeAction(launch, "a step", [&] { workbench.debugger()->step(); });
    // Without the frames in which the camera then glides to it.
    std::vector<double> waits;
    for (int turn = 0; turn < 20; ++turn) {
        const Stopwatch sinceKey;
        turn < 10 ? workbench.debugger()->stepBack() : workbench.debugger()->step();
        while (workbench.jobs()->isBusy())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        waits.push_back(sinceKey.milliseconds());
        while (!launch.isDone())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    std::ranges::sort(waits);
    fmt::print("{:<24} {:6.0f} ms\n", "a step's work, median", waits[waits.size() / 2]);
    timeAction(launch, "following an edge", [&] { workbench.graph()->followEdge(1); });
    timePanning(*launch.window());
    timeAction(launch, "a search", [&] { workbench.outline()->setQuery("MatMul"); });
    timeAction(launch, "closing", [&] { workbench.document()->close(); });
    return 0;
}
