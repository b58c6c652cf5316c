#include "core/debug/Stopwatch.h"
#include "core/system/System.h"
#include "tests/window/Driver.h"
#include "tests/window/Frames.h"

#include <QApplication>

using namespace tensorscope;

namespace {

constexpr auto trainingLoop = R"(const net = new Sequential(new Linear(2, 32), new Tanh(), new Linear(32, 1));
const adam = new Adam(net, {lr: 0.01});
for (let step = 1; step <= 10000; step++) {
  const x = randn([64, 2]);
  const loss = mse(net.forward(x), x.prod(1, true));
  adam.step(loss.backward());
  plot("loss", loss);
})";

/// From an action until the script has run, both passes have followed, and the graph and the card are on the screen.
void time(const test::Driver& driver, const char* what, const std::function<void(int)>& act)
{
    auto& bench = driver.workbench();
    const auto isBusy = [&] {
        const auto& script = *bench.playground()->script();
        return script.isDue() || script.isRunning() || bench.playground()->trace()->isSettling()
            || bench.jobs()->isBusyOn(Jobs::Lane::Engine);
    };
    std::vector<double> delays;
    for (int round = 0; round < 60; ++round) {
        const auto before = bench.debugger()->snapshot();
        const Stopwatch stopwatch;
        act(round);
        while (isBusy())
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        test::awaitFrame(driver.window());
        delays.push_back(stopwatch.milliseconds());
        if (bench.debugger()->snapshot() == before || !bench.playground()->script()->error().isEmpty())
            qFatal("%s changed nothing.", what);
        driver.settle();
    }
    std::ranges::sort(delays);
    fmt::print("{}: {:.0f} ms (median), {:.0f} ms (nine in ten), {:.0f} ms (slowest)\n", what, delays[30], delays[54],
        delays.back());
    std::fflush(stdout);
}

void timeSheet(const test::Driver& driver, const std::string& name, const QString& addition)
{
    auto& playground = *driver.workbench().playground();
    const auto text = playground.document()->text();
    time(driver, (name + ", a drag").c_str(),
        [&](int round) { playground.controls()->setValue(0, 0, 0.013 * round - 0.4); });
    time(driver, (name + ", an edit that changes the graph").c_str(),
        [&](int round) { driver.item("editor").setProperty("text", round % 2 == 0 ? text + addition : text); });
}

void timePython(const test::Driver& driver)
{
    auto& playground = *driver.workbench().playground();
    const Stopwatch stopwatch;
    driver.click("tab Python");
    if (const auto& error = playground.script()->error(); !error.isEmpty()) {
        fmt::print("{}\n", error.toStdString());
        return;
    }
    fmt::print("Python, until PyTorch is imported: {:.0f} ms\n", stopwatch.milliseconds());
    const auto text = playground.document()->text();
    time(driver, "Python, an edit that changes the graph, and Ctrl+Enter", [&](int round) {
        driver.item("editor").setProperty("text", round % 2 == 0 ? QString(text).replace("tanh", "relu") : text);
        playground.script()->run();
    });
}

} // namespace

/// Times drags and edits in the playground's three examples, and follows the memory of a long training loop.
int main(int argc, char** argv)
{
    const QTemporaryDir home;
    qputenv("XDG_DATA_HOME", home.path().toLocal8Bit());
    const QApplication application(argc, argv);
    const test::Driver driver(QApplication::arguments().mid(1));
    driver.click("Type a formula");
    timeSheet(driver, "formulas", "M = L + exp(z)");
    timePython(driver);
    driver.click("tab Script");
    timeSheet(driver, "script", "loss.exp().backward();");

    auto& script = *driver.workbench().playground()->script();
    std::map<std::int64_t, double> memory;
    QObject::connect(&script, &ScriptRunner::reported, [&] {
        if (const auto plot = script.plots().value(0).value<std::shared_ptr<const Plot>>())
            memory[(plot->curves.front().appended + 1999) / 2000 * 2000] =
                static_cast<double>(host_system::residentBytes()) / (1 << 20);
    });
    driver.item("editor").setProperty("text", trainingLoop);
    driver.settle();
    for (const auto& [steps, mebibytes] : memory)
        fmt::print("after {} steps of training: {:.0f} MiB\n", steps, mebibytes);
    return 0;
}
