#include "app/cli/Job.h"

#include "app/cli/Interruption.h"
#include "app/desktop/Desktop.h"
#include "core/inspect/Figures.h"
#include "gpu/Devices.h"

namespace tensorscope::cli {
namespace {

auto deviceOpener(const Options& options)
{
    return [devices = std::make_shared<Devices>(options.threads)](std::string_view id, Precision precision) {
        auto backend = devices->open(id, precision);
        if (!devices->whyNoGpu().empty())
            printError(devices->whyNoGpu());
        return backend;
    };
}

} // namespace

std::shared_ptr<Backend> backendFor(const Options& options)
{
    return deviceOpener(options)(options.backend, precisionNamed(options.precision));
}

Json backendJson(const Backend& backend)
{
    return {{"backend", familyOf(backend.info())}, {"device", backend.info().name},
        {"precision", nameOf(backend.precision())}};
}

Row deviceRow(const Backend& backend)
{
    return {"Device", fmt::format("{} ({})", backend.info().name, idAndPrecisionOf(backend))};
}

Job::Job(const Options& options, Wanted wanted, const std::optional<std::vector<InputHint>>& examples)
    : Session({.platform = &desktop(),
          .openDevice = deviceOpener(options),
          .analyser = {.host = Devices(options.threads).cpu()}})
{
    {
        Interruption interruption;
        const OpenOptions opening{.hints = [&] { return examples.value_or(std::vector<InputHint>()); },
            .anyBatch = examples.has_value(),
            .mayRunCode = true,
            .refusesWeights = wanted == Wanted::ModelOrWeights ? std::nullopt : std::optional(" with --weights"),
            .progress = interruption.progress()};
        open({options.model, options.inputs, options.shapes, opening, false});
        if (const auto caveat = model().metadata.find(caveatKey); caveat != model().metadata.end())
            printError(fmt::format("{}: {}", options.model, caveat->second));
        if (!options.weights.empty()) {
            const auto loaded = loadWeights(options.weights, {.mayRunCode = true, .progress = opening.progress});
            if (!loaded.missing.empty() || !loaded.unused.empty())
                printError(fmt::format("{}: {}", options.weights, loaded.summary()));
        }
    }
    if (wanted != Wanted::Run)
        return;
    auto chosen = choices();
    for (const auto id : graph().inputs)
        chosen[id].seed = options.randomSeed;
    for (auto& [id, choice] : chosen)
        choice.picture = options.picture;
    setInputs(chosen);
    setDevice(options.backend, precisionNamed(options.precision));
    setMemoryBudget(parseBytes(options.memoryBudget));
}

Json Job::toJson()
{
    auto list = Json::array();
    for (const auto& [id, input] : *setup().inputs) {
        const auto& choice = input.choice;
        Json entry{{"name", graph().value(id).name}, {"dtype", nameOf(input.data.dtype())},
            {"shape", input.data.shape()}, {"random", choice.file.empty()}};
        if (choice.file.empty())
            entry["seed"] = choice.seed;
        else
            entry["file"] = choice.file.string();
        for (const auto& step : input.picture.isNull() ? std::span<const PictureStep>() : pictureSteps())
            entry[step.name] = input.settings.*step.member;
        list.push_back(entry);
    }
    auto json = backendJson(backend());
    json["inputs"] = list;
    return json;
}

void Job::print()
{
    std::vector<Row> rows{{"Model", model().name}, deviceRow(backend())};
    for (const auto& [id, input] : *setup().inputs) {
        const auto& choice = input.choice;
        auto source = choice.file.empty() ? fmt::format("random values, seed {}", choice.seed) : choice.file.string();
        for (const auto& step : input.picture.isNull() ? std::span<const PictureStep>() : pictureSteps())
            source += fmt::format(", {} {}", step.name, input.settings.*step.member);
        rows.push_back({"Input",
            fmt::format(
                "{}, {}: {}", graph().value(id).name, typeText({input.data.dtype(), input.data.shape()}), source)});
    }
    printTable("ll", rows);
}

Analysis analyseModel(const Options& options)
{
    Job job(options, Job::Wanted::ModelOrWeights);
    auto analysis = job.analysis();
    if (options.shapes.empty())
        analysis.symbols = symbolicShapes(
            analysis.model, standardOperators(), Devices(1).cpu(), completeShapes(job.graph(), {}), analysis.inferred);
    return analysis;
}

Target targetOf(const Options& options)
{
    const bool namesClasses = !options.labels.empty() && !options.label.empty();
    return {.seeds = options.seeds,
        .expected = options.target,
        .label = options.label,
        .cells = options.of,
        .labels = namesClasses ? std::optional(readLabels(options.labels)) : std::nullopt};
}

} // namespace tensorscope::cli
