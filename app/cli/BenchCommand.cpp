#include "app/cli/Job.h"
#include "app/session/Figures.h"
#include "core/debug/Stopwatch.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {
namespace {

double timeOneRun(const Job& job, RunOptions options)
{
    const Stopwatch stopwatch;
    Run(job.program, upload(job.inputs, job.backend()), options).outputs();
    return stopwatch.milliseconds();
}

} // namespace

void benchmarkModel(const Options& options)
{
    const Job job(options);
    const auto runOptions = options.mode == "inspect" ? RunOptions::inspect() : RunOptions();
    const auto first = timeOneRun(job, runOptions);
    std::vector<double> times;
    for (Progress progress("Run", options.runs); std::ssize(times) < options.runs; progress.show(times.size()))
        times.push_back(timeOneRun(job, runOptions));
    std::ranges::sort(times);
    const auto median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    const auto peak = job.backend().peakBytes();

    if (options.json) {
        auto json = job.toJson();
        json.update(
            {{"mode", options.mode}, {"precision", options.precision}, {"runs", options.runs}, {"first_ms", first},
                {"median_ms", median}, {"min_ms", times.front()}, {"max_ms", times.back()}, {"peak_bytes", peak}});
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
