#include "app/cli/Job.h"

#include "app/cli/Interruption.h"
#include "app/desktop/Desktop.h"
#include "core/formats/Files.h"
#include "core/formats/Text.h"
#include "core/graph/Containers.h"
#include "core/inspect/Figures.h"
#include "core/session/Loading.h"
#include "core/system/MutedErrors.h"
#include "core/system/System.h"
#include "gpu/Devices.h"

#include <nlohmann/json.hpp>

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

std::string typeNameOf(const Value& value, const PreparedInput& input)
{
    return value.foreignType.empty() || (isOptional(value) && !input.container)
        ? std::string(nameOf(input.data.dtype()))
        : value.foreignType;
}

std::string sourceText(const Model& model, const PreparedInput& input)
{
    const auto& choice = input.choice;
    if (choice.text)
        return transcribes(model) && choice.text->words.empty() ? "the start of a transcript"
                                                                : fmt::format("“{:.200}”", choice.text->words);
    if (!choice.file.empty())
        return choice.file.string();
    if (input.container)
        return input.container->isAbsent ? "no value" : plural(std::ssize(input.container->items), "item");
    if (input.isImplied)
        return tokenInputOf(model.graph) == noValue ? "fitted to the sound" : "fitted to the tokens";
    return choice.given && !isFloating(input.data.dtype()) ? "a built-in text"
                                                           : fmt::format("random values, seed {}", choice.seed);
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
            .progress = interruption.progress(),
            .tokenizer = options.tokenizer};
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
    if (const auto text = textOf(options)) {
        if (!options.inputs.empty() && chosen.contains(tokenInputOf(graph()))
            && !chosen[tokenInputOf(graph())].file.empty())
            fail("the token ids come from --text or from --input, not from both");
        naming(options.model, [&] { chooseText(chosen, graph(), *text); });
    }
    for (const auto id : graph().inputs)
        chosen[id].seed = options.randomSeed;
    for (auto& [id, choice] : chosen) {
        // A recording's pictures and sounds come with their settings.
        for (const auto& step : pictureSteps()) {
            if (const auto& option = options.picture.*step.member; !option.empty())
                choice.picture.*step.member = option;
        }
        choice.sound = {options.sound.rate != 0 ? options.sound.rate : choice.sound.rate,
            options.sound.start ? options.sound.start : choice.sound.start};
    }
    {
        // libmpg123 prints remarks of its own on a damaged MP3, which libsndfile cannot turn off.
        std::optional<host_system::MutedErrors> muted;
        if (std::ranges::any_of(chosen, [](const auto& entry) { return extensionOf(entry.second.file) == ".mp3"; }))
            muted.emplace();
        setInputs(chosen);
    }
    setDevice(options.backend, precisionNamed(options.precision));
    setMemoryBudget(parseBytes(options.memoryBudget));
    if (setup().memoryBudget != Program::unlimited)
        host_system::returnLargeBlocks();
}

Json Job::toJson()
{
    auto list = Json::array();
    for (const auto& [id, input] : *setup().inputs) {
        const auto& choice = input.choice;
        Json entry{{"name", graph().value(id).name}, {"dtype", typeNameOf(graph().value(id), input)},
            {"shape", input.data.shape()}, {"random", choice.isRandom() && !input.isImplied && !input.container}};
        if (input.container)
            entry["items"] = input.container->isAbsent ? Json() : Json(input.container->items);
        if (choice.text)
            entry["text"] = choice.text->words;
        else if (entry["random"] == true)
            entry["seed"] = choice.seed;
        else if (!choice.file.empty())
            entry["file"] = choice.file.string();
        for (const auto& step : input.picture.isNull() ? std::span<const PictureStep>() : pictureSteps())
            entry[step.name] = input.settings.*step.member;
        for (const auto& step : input.steps) {
            entry["preprocessing"].push_back({{"step", step.name}, {"value", step.words}, {"origin", step.originName()},
                {"source", step.origin == PreprocessingStep::Origin::Stated ? Json(step.source) : Json()}});
        }
        if (const auto& sound = input.sound) {
            entry.update({{"sample_rate", sound->heard.rate}, {"start", sound->start},
                {"seconds", sound->heard.seconds()}, {"file_seconds", sound->fileSeconds}});
        }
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
        const auto& value = graph().value(id);
        const auto type = typeNameOf(value, input) + (input.container ? "" : ' ' + shapeText(input.data.shape()));
        rows.push_back({"Input", fmt::format("{}, {}: {}", value.name, type, sourceText(model(), input))});
        for (const auto& step : input.steps)
            rows.push_back({"  " + step.name, fmt::format("{} ({})", step.words, step.originText())});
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

std::optional<Text> textOf(const Options& options)
{
    const auto& flags = options.language;
    if (flags.textFile.empty() && !flags.text && flags.isChat)
        fail("--chat needs a text");
    if (flags.textFile.empty())
        return flags.text ? std::optional(Text{*flags.text, flags.isChat}) : std::nullopt;
    return Text{readPrompt(flags.textFile), flags.isChat};
}

Target targetOf(const Options& options)
{
    const bool namesClasses = !options.labels.empty() && !options.label.empty();
    return {.seeds = options.seeds,
        .expected = options.target,
        .label = options.label,
        .cells = options.of,
        .labels = namesClasses ? std::optional(readLabels(options.labels)) : std::nullopt,
        .token = options.language.token,
        .minus = options.language.minus};
}

} // namespace tensorscope::cli
