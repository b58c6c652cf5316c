#include "app/cli/Job.h"
#include "core/backward/BackwardRun.h"
#include "core/backward/GradientPass.h"
#include "core/debug/Stopwatch.h"
#include "core/debug/Timing.h"
#include "core/inspect/Figures.h"
#include "core/language/Generation.h"
#include "core/tensor/IntervalScope.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {
namespace {

/// Every weight's gradient is computed, and stays on the device; the inputs' are read back, with the outputs.
std::function<void()> bothPassesOf(Job& job, const Options& options)
{
    struct Prepared {
        std::vector<ValueId> sources;
        std::optional<GradientPass> pass;
    };
    return [&job, &options, prepared = std::make_shared<Prepared>()] {
        auto& [sources, pass] = *prepared;
        if (!pass) {
            const auto objective = job.objectiveOf(targetOf(options));
            job.forward().outputs();
            sources = inputsAndWeights(job.forward(), false);
            pass.emplace(job.program(), objective, sources);
            job.stop();
        }
        const auto feeds = job.setup().feeds();
        auto [gradients, wanted] = pass->run(feeds);
        for (std::size_t i = 0; i < sources.size(); ++i) {
            if (feeds.contains(sources[i]))
                wanted.push_back(gradients[i]);
        }
        toData(wanted);
    };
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
        checkShape(job.graph().value(job.graph().inputs.front()), {1, count});
        const auto ids = randomInput(job.graph(), job.graph().inputs.front(), {count}, options.randomSeed).toIntegers();
        const auto model = std::make_shared<Continuer>(job.program());
        if (options.language.summarises)
            model->summariseLayers();
        return [ids, first = options.mode == "prompt" ? count : 1, model] {
            model->forget();
            for (auto length = first; length <= std::ssize(ids); ++length)
                model->logitsAfter({ids.begin(), ids.begin() + length}).toData();
        };
    }
    if (options.mode != "backward") {
        return [&job, kept = options.mode == "inspect" ? RunOptions::inspect() : RunOptions()] {
            Run(job.program(), job.setup().feeds(), kept).outputs();
        };
    }
    return bothPassesOf(job, options);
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
    // The second run is recorded, and the third makes a plan's commands.
    for (int run = 0; run < 2; ++run)
        work();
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
