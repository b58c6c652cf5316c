#include "app/cli/Job.h"

#include "app/cli/Interruption.h"
#include "app/desktop/Strings.h"
#include "core/formats/Weights.h"
#include "core/inspect/Figures.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {

std::shared_ptr<Backend> backendFor(const Options& options)
{
    Devices devices(options.threads, precisionNamed(options.precision));
    auto backend = devices.open(options.backend);
    if (!devices.whyNoGpu().empty())
        printError(devices.whyNoGpu());
    return backend;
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

ModelFile openFor(const Options& options, Wanted wanted, const std::optional<std::vector<InputHint>>& examples)
{
    const auto hints = [&] {
        auto all = examples.value_or(std::vector<InputHint>());
        std::ranges::move(hintsIn(options.shapes, options.inputs), std::back_inserter(all));
        return all;
    };
    Interruption interruption;
    return openModelFile(fromPath(options.model),
        {.hints = hints,
            .anyBatch = examples.has_value(),
            .refusesWeights = wanted == Wanted::Model ? std::optional(" with --weights") : std::nullopt,
            .watch = interruption.watch()});
}

std::shared_ptr<const Model> withChosenWeights(const std::shared_ptr<const Model>& model, const Options& options)
{
    if (options.weights.empty())
        return model;
    auto loaded = loadWeights(*model, *openFor({.model = options.weights}, Wanted::ModelOrWeights).model);
    if (!loaded.missing.empty() || !loaded.unused.empty())
        printError(fmt::format("{}: {}", options.weights, loaded.summary()));
    return std::make_shared<Model>(std::move(loaded.model));
}

Job::Job(const Options& options)
    : file(openFor(options, Wanted::Model)), model(withChosenWeights(file.model, options)),
      choices(parseInputArguments(graph(), options.inputs, options.shapes))
{
    for (const auto id : graph().inputs)
        choices[id].seed = options.randomSeed;
    for (auto& [id, choice] : choices)
        choice.picture = options.picture;
    inputs = prepareInputs(*model, choices);
    program = std::make_shared<Program>(model, standardOperators(), backendFor(options));
    program->setMemoryBudget(parseBytes(options.memoryBudget));
}

Json Job::toJson() const
{
    auto list = Json::array();
    for (const auto& [id, input] : inputs) {
        const auto& choice = choices.at(id);
        Json entry{{"name", graph().value(id).name}, {"dtype", nameOf(input.data.dtype())},
            {"shape", input.data.shape()}, {"random", choice.file.isEmpty()}};
        if (choice.file.isEmpty())
            entry["seed"] = choice.seed;
        else
            entry["file"] = choice.file.toStdString();
        for (const auto& step : input.picture.isNull() ? std::span<const PictureStep>() : pictureSteps())
            entry[step.name] = input.settings.*step.member;
        list.push_back(entry);
    }
    auto json = backendJson(backend());
    json["inputs"] = list;
    return json;
}

void Job::print() const
{
    std::vector<Row> rows{{"Model", model->name}, deviceRow(backend())};
    for (const auto& [id, input] : inputs) {
        const auto& choice = choices.at(id);
        auto source =
            choice.file.isEmpty() ? fmt::format("random values, seed {}", choice.seed) : choice.file.toStdString();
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
    const auto model = withChosenWeights(openFor(options, Wanted::ModelOrWeights).model, options);
    const auto shapes = chosenShapes(model->graph, parseInputArguments(model->graph, {}, options.shapes));
    auto analysis = analyse(model, standardOperators(), Devices(1).cpu(), shapes);
    if (!options.shapes.empty())
        analysis.symbols.clear();
    return analysis;
}

} // namespace tensorscope::cli
