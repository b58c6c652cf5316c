#include "app/cli/Interruption.h"
#include "app/cli/Job.h"
#include "app/cli/Outputs.h"
#include "app/desktop/Desktop.h"
#include "core/debug/Stopwatch.h"
#include "core/debug/Timing.h"
#include "core/formats/Saving.h"
#include "core/inputs/Examples.h"
#include "core/inspect/Figures.h"
#include "core/train/Trainer.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tensorscope::cli {
namespace {

constexpr std::size_t mostTrainingRows = 20;

TrainingOptions trainingOptionsOf(const Options& options)
{
    const auto& given = options.training;
    using Method = OptimiserOptions::Method;
    if (given.optimiser == "adam" && given.momentum != 0)
        fail("--momentum is for sgd; Adam has its own");
    return {.loss = given.loss == "mse" ? Loss::MeanSquaredError : Loss::CrossEntropy,
        .optimiser = {given.optimiser == "adam" ? Method::Adam : Method::Sgd, given.rate, given.momentum},
        .batch = given.batch,
        .shuffle = !given.noShuffle,
        .seed = options.randomSeed,
        .mode = given.mode == "eval" ? Mode::Eval : Mode::Train,
        .freeze = given.freeze,
        .output = options.of};
}

struct TrainingRecord {
    std::vector<Score> scores;
    std::vector<double> milliseconds;
    std::optional<Score> test;

    double medianMilliseconds() const { return milliseconds.empty() ? 0 : spreadOf(milliseconds).median; }
};

Json optionalJson(const std::optional<double>& number)
{
    return number ? Json(*number) : Json();
}

std::string percentOf(const std::optional<double>& share)
{
    return share ? fmt::format("{:.2f}%", *share * 100) : "";
}

Json trainingJson(const Trainer& trainer, const TrainingRecord& record)
{
    auto json = backendJson(trainer.backend());
    json.update({{"loss", trainer.lossName()}, {"steps", record.scores.size()},
        {"steps_per_epoch", trainer.stepsPerEpoch()}, {"step_ms", record.medianMilliseconds()},
        {"fixed_batch", trainer.fixedBatch() ? Json(*trainer.fixedBatch()) : Json()}, {"losses", Json::array()},
        {"accuracies", Json::array()}, {"parameters", Json::array()}});
    for (const auto& score : record.scores) {
        json["losses"].push_back(score.loss);
        json["accuracies"].push_back(optionalJson(score.accuracy));
    }
    for (const auto& parameter : trainer.parameters()) {
        json["parameters"].push_back({{"name", parameter.name}, {"shape", parameter.shape},
            {"role", parameter.role == Parameter::Role::Weight ? "weight" : "statistic"},
            {"frozen", parameter.frozen}});
    }
    if (record.test)
        json.update({{"test_loss", record.test->loss}, {"test_accuracy", optionalJson(record.test->accuracy)}});
    return json;
}

/// The classes' names by number, with a subfolder's own for a class that has none.
Labels namesOfFolders(const Classes& classes)
{
    auto names = classes.names;
    for (const auto& [folder, number] : classes.numbers) {
        names.resize(std::max(names.size(), static_cast<std::size_t>(number) + 1));
        names[number] = names[number].empty() ? folder : names[number];
    }
    return names;
}

void printParameters(const Trainer& trainer)
{
    std::vector<Row> rows{{"parameter", "shape", ""}};
    for (const auto& each : trainer.parameters()) {
        rows.push_back({each.name, shapeText(each.shape),
            each.role == Parameter::Role::Statistic ? "statistic"
                : each.frozen                       ? "frozen"
                                                    : "learns"});
    }
    printTable("lll", rows);
}

void printScores(const TrainingRecord& record)
{
    std::vector<Row> rows{{"steps", "loss", record.scores.empty() || !record.scores[0].accuracy ? "" : "accuracy"}};
    const auto stride = (record.scores.size() + mostTrainingRows - 1) / mostTrainingRows;
    for (std::size_t first = 0; first < record.scores.size(); first += stride) {
        const auto count = std::min(stride, record.scores.size() - first);
        Score mean;
        for (const auto& [loss, accuracy] : std::span(record.scores).subspan(first, count)) {
            mean.loss += loss / static_cast<double>(count);
            if (accuracy)
                mean.accuracy = mean.accuracy.value_or(0) + *accuracy / static_cast<double>(count);
        }
        rows.push_back({count == 1 ? std::to_string(first + 1) : fmt::format("{}–{}", first + 1, first + count),
            fmt::format("{:.5g}", mean.loss), percentOf(mean.accuracy)});
    }
    if (record.test)
        rows.push_back({"test", fmt::format("{:.5g}", record.test->loss), percentOf(record.test->accuracy)});
    printTable("rrr", rows);
}

TrainingRecord trainAndTest(Trainer& trainer, std::int64_t steps, const std::optional<Dataset>& test)
{
    Interruption interruption;
    TrainingRecord record;
    for (ProgressLine progress("Step", steps); trainer.stepsTaken() < steps && !interruption.isAsked();) {
        const Stopwatch stopwatch;
        record.scores.push_back(trainer.step());
        record.milliseconds.push_back(stopwatch.milliseconds());
        progress.show(record.scores.size(), fmt::format(", loss {:.4g}", record.scores.back().loss));
    }
    if (test) {
        ProgressLine progress("Test example", test->size);
        record.test = trainer.evaluate(*test, [&](std::int64_t done) {
            progress.show(done);
            return !interruption.isAsked();
        });
    }
    if (interruption.isAsked())
        fail("the training was cancelled after {}, and nothing was written", plural(trainer.stepsTaken(), "step"));
    return record;
}

void checkTrainingTarget(const ModelFile& original, const Options& options)
{
    if (options.out.empty() && options.training.steps != 0)
        fail("--out is required, as the trained model would be lost; see --help");
    if (!options.out.empty())
        checkSaveTarget(original, outputAt(options.out, options, earlierSavesOf(original)));
}

} // namespace

void trainModel(const Options& options)
{
    const auto& given = options.training;
    if (given.steps < 0 && given.epochs == 0)
        fail("say how long to train, with --steps or --epochs");
    const auto trainingOptions = trainingOptionsOf(options);
    const Examples examples(given.data, desktop());
    const Job job(options, Job::Wanted::Model, examples.hints());
    const auto& original = job.file();
    const auto model = std::make_shared<const Model>(job.model());
    checkTrainingTarget(original, options);

    const auto classes = examples.classes(options.labels.empty() ? labelsOf(*model) : readLabels(options.labels));
    if (classes.areNew && !options.labels.empty())
        fail("{}: it does not name all the subfolders of {}; without --labels, they are numbered by themselves",
            options.labels, given.data);
    const auto& shapes = job.choices();
    const auto datasetIn = [&](const Examples& source) {
        return source.datasetFor(
            model, classes, options.picture, shapes.empty() ? std::nullopt : shapes.begin()->second.shape);
    };
    const auto dataset = datasetIn(examples);
    const auto test = given.test.empty() ? std::nullopt : std::optional(datasetIn(Examples(given.test, desktop())));
    Trainer trainer(*model, standardOperators(), backendFor(options), dataset, trainingOptions);
    // A test set that does not fit should not be found out only after the training.
    if (test)
        trainer.evaluate(*test, [](std::int64_t) { return false; });
    const auto record =
        trainAndTest(trainer, given.steps >= 0 ? given.steps : given.epochs * trainer.stepsPerEpoch(), test);
    if (!options.out.empty()) {
        Interruption interruption;
        saveModel(original, trainer.model(), outputAt(options.out, options, earlierSavesOf(original)),
            {&desktop(), interruption.progress(), true});
    }

    if (options.json) {
        auto json = trainingJson(trainer, record);
        json.update({{"classes", classes.numbers.empty() ? Labels() : namesOfFolders(classes)},
            {"class_numbers", classes.numbers}, {"out", options.out.empty() ? Json() : Json(options.out)}});
        printJson(json);
        return;
    }
    std::vector<Row> rows{{"Model", model->name}, deviceRow(trainer.backend()),
        {"Data",
            fmt::format("{}: {}, {} an epoch", dataset.name, plural(dataset.size, "example"),
                plural(trainer.stepsPerEpoch(), "step"))}};
    if (!classes.numbers.empty())
        rows.push_back({"Classes", classes.mapping()});
    if (!record.scores.empty() || record.test)
        rows.push_back({"Loss", std::string(trainer.lossName())});
    printTable("ll", rows);
    if (const auto fixed = trainer.fixedBatch(); fixed && *fixed != given.batch)
        printLine(noteOnFixedBatch(*fixed));
    printLine();
    printParameters(trainer);
    if (!record.scores.empty() || record.test) {
        printLine();
        printScores(record);
    }
    if (!options.out.empty()) {
        printLine();
        printLine(fmt::format("Wrote {} after {} of {} each", options.out, plural(trainer.stepsTaken(), "step"),
            timeText(record.medianMilliseconds())));
    }
}

} // namespace tensorscope::cli
