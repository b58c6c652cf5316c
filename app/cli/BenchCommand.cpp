#include "app/cli/Job.h"
#include "app/cli/Target.h"
#include "app/session/Figures.h"
#include "core/backward/BackwardRun.h"
#include "core/debug/Stopwatch.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {
namespace {

/// Every weight's gradient is computed, and stays on the device as it would for training; the inputs' are read back.
void forwardAndBackward(const Job& job, const Objective& objective)
{
    // Traces hold the layers' inputs and outputs anyway, so keeping all costs nothing more.
    Run run(job.program, upload(job.inputs, job.backend()), {.keepAll = true, .traces = true});
    run.advance();
    BackwardRun pass(run, objective, {.sources = inputsAndWeights(run, false)});
    pass.finish();
    for (const auto id : pass.sources()) {
        if (run.isFed(id))
            pass.gradient(id).toData();
    }
    run.outputs();
}

std::function<void()> workOf(const Job& job, const Options& options)
{
    if (options.mode != "backward") {
        return [&job, kept = options.mode == "inspect" ? RunOptions::inspect() : RunOptions()] {
            Run(job.program, upload(job.inputs, job.backend()), kept).outputs();
        };
    }
    return [&job, &options, objective = std::optional<Objective>()]() mutable {
        if (!objective) {
            Run run(job.program, upload(job.inputs, job.backend()), {.keepAll = true});
            run.advance();
            objective = objectiveOf(options, run);
        }
        forwardAndBackward(job, *objective);
    };
}

double timeOf(const std::function<void()>& work)
{
    const Stopwatch stopwatch;
    work();
    return stopwatch.milliseconds();
}

} // namespace

void benchmarkModel(const Options& options)
{
    const Job job(options);
    const auto work = workOf(job, options);
    const auto first = timeOf(work);
    std::vector<double> times;
    for (Progress progress("Run", options.runs); std::ssize(times) < options.runs; progress.show(times.size()))
        times.push_back(timeOf(work));
    std::ranges::sort(times);
    const auto median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    const auto peak = job.backend().peakBytes();

    if (options.json) {
        auto json = job.toJson();
        json.update({{"mode", options.mode}, {"runs", options.runs}, {"first_ms", first}, {"median_ms", median},
            {"min_ms", times.front()}, {"max_ms", times.back()}, {"peak_bytes", peak}});
        printJson(json);
        return;
    }
    job.print();
    printLine();
    printTable("lrrrrrr",
        {{"mode", "runs", "first", "median", "fastest", "slowest", "peak memory"},
            {options.mode, std::to_string(options.runs), timeText(first), timeText(median), timeText(times.front()),
                timeText(times.back()), bytesText(static_cast<double>(peak))}});
}

} // namespace tensorscope::cli
