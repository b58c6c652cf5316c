#include "app/cli/Job.h"
#include "core/backward/BackwardRun.h"
#include "core/debug/IntervalScope.h"
#include "core/debug/Stopwatch.h"
#include "core/debug/Timing.h"
#include "core/inspect/Figures.h"
#include "core/language/Generation.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {
namespace {

/// Every weight's gradient is computed, and stays on the device as it would for training; the inputs' are read back.
void forwardAndBackward(Job& job, const Objective& objective)
{
    // Traces hold the layers' inputs and outputs anyway, so keeping all costs nothing more.
    Run run(job.program(), job.setup().feeds(), {.keepAll = true, .traces = true});
    run.advance();
    BackwardRun pass(run, objective, {.sources = inputsAndWeights(run, false)});
    pass.finish();
    for (const auto id : pass.sources()) {
        if (run.isFed(id))
            pass.gradient(id).toData();
    }
    run.outputs();
}

/// 0 for the modes that do not count tokens.
std::int64_t tokensToTime(const Options& options)
{
    const auto usual = options.mode == "generate" ? 64 : options.mode == "prompt" ? 512 : 0;
    return usual > 0 && options.language.tokens > 0 ? options.language.tokens : usual;
}

std::function<void()> workOf(Job& job, const Options& options)
{
    if (const auto count = tokensToTime(options); count > 0) {
        decoderOf(job.model(), "timing tokens");
        const auto ids = randomInput(job.graph(), job.graph().inputs.front(), {count}, options.randomSeed).toIntegers();
        return [&job, ids, first = options.mode == "prompt" ? count : 1] {
            Continuer model(job.program());
            for (auto length = first; length <= std::ssize(ids); ++length)
                model.logitsAfter({ids.begin(), ids.begin() + length}).toData();
        };
    }
    if (options.mode != "backward") {
        return [&job, kept = options.mode == "inspect" ? RunOptions::inspect() : RunOptions()] {
            Run(job.program(), job.setup().feeds(), kept).outputs();
        };
    }
    return [&job, &options, objective = std::optional<Objective>()]() mutable {
        if (!objective) {
            objective = job.objectiveOf(targetOf(options));
            job.stop();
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

/// What a forward run's kernels take on the device by its own clock, without the host's part.
struct DeviceTimes {
    double whole = 0; ///< timed as one, so that layers may overlap and no timestamp comes between them
    double layers = 0; ///< timed one by one, and added up
};

DeviceTimes deviceTimesOf(Job& job, int runs)
{
    auto& backend = job.backend();
    const auto feeds = job.setup().feeds();
    std::vector<double> wholes;
    std::vector<double> sums;
    for (int turn = 0; turn < runs; ++turn) {
        {
            // A run that keeps histories opens no intervals of its own.
            const IntervalScope interval(backend, noLayer, true);
            Run(job.program(), feeds, {.histories = true}).advance();
        }
        wholes.push_back(backend.takeIntervals().back().milliseconds);
        Run run(job.program(), feeds, {.timings = true});
        run.advance();
        sums.push_back(0);
        for (const auto& layer : run.record().layers)
            sums.back() += layer.onHost ? 0 : layer.milliseconds;
    }
    return {spreadOf(wholes).median, spreadOf(sums).median};
}

} // namespace

void benchmarkModel(const Options& options)
{
    Job job(options);
    job.passOptions().forward = {.keepAll = true};
    const auto work = workOf(job, options);
    const auto first = timeOf(work);
    std::vector<double> times;
    for (ProgressLine progress("Run", options.runs); std::ssize(times) < options.runs; progress.show(times.size()))
        times.push_back(timeOf(work));
    const auto spread = spreadOf(times);
    const auto peak = job.backend().peakBytes();
    const auto device = deviceTimesOf(job, std::min(options.runs, 5));

    const auto rate = 1000 * static_cast<double>(tokensToTime(options)) / spread.median;
    if (options.json) {
        auto json = job.toJson();
        if (rate > 0)
            json["tokens_per_s"] = rate;
        json.update({{"mode", options.mode}, {"runs", options.runs}, {"first_ms", first}, {"median_ms", spread.median},
            {"min_ms", spread.fastest}, {"max_ms", spread.slowest}, {"peak_bytes", peak}, {"device_ms", device.whole},
            {"layers_ms", device.layers}});
        printJson(json);
        return;
    }
    job.print();
    printLine();
    printTable("lrrrrrr",
        {{"mode", "runs", "first", "median", "fastest", "slowest", "peak memory"},
            {options.mode, std::to_string(options.runs), timeText(first), timeText(spread.median),
                timeText(spread.fastest), timeText(spread.slowest), bytesText(static_cast<double>(peak))}});
    printLine();
    if (rate > 0)
        printLine(fmt::format("That is {} tokens a second.", numberText(rate, 4)));
    printLine(fmt::format("A forward run keeps the device busy for {}; its layers' own times add up to {}.",
        timeText(device.whole), timeText(device.layers)));
}

} // namespace tensorscope::cli
