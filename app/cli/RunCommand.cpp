#include "app/cli/Outputs.h"
#include "app/cli/RunReport.h"
#include "app/report/Exports.h"
#include "core/debug/Stopwatch.h"
#include "core/formats/Files.h"
#include "core/formats/Npz.h"
#include "core/graph/LowBits.h"
#include "core/inspect/Quantisation.h"
#include "core/language/Logits.h"
#include "core/session/Recording.h"
#include "core/tensor/Sequences.h"

#include <nlohmann/json.hpp>

namespace tensorscope::cli {
namespace {

/// A run skips constant layers, but the report lists every node.
void summariseConstants(Run& run, RunRecord& record)
{
    std::vector<ValueId> ids;
    std::vector<Tensor> tensors;
    const auto& graph = run.program().graph();
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
        if (graph.value(id).constant && graph.value(id).producer != noLayer && !record.values[id].type) {
            ids.push_back(id);
            tensors.push_back(run.tensor(id));
        }
    }
    const auto summaries = run.program().backend().statistics(tensors);
    for (std::size_t i = 0; i < ids.size(); ++i)
        record.values.edit(ids[i]) = {tensors[i].type(), summaries[i]};
}

void save(const Destination& file, Run& run, const RunRecord& record, bool all)
{
    const auto& graph = run.program().graph();
    auto ids = graph.outputs;
    for (ValueId id = 0; all && id < std::ssize(graph.values); ++id) {
        if (record.values[id].type && std::ranges::count(graph.outputs, id) == 0)
            ids.push_back(id);
    }
    std::vector<PendingArray> arrays;
    for (const auto id : ids) {
        const auto& name = graph.value(id).name;
        // NumPy has no low-bit types. All become float32, as bfloat16 does.
        const auto values = [&run, id, isLowBit = lowBitTypeOf(graph.value(id)) != nullptr] {
            const auto data = run.tensor(id).toData();
            return isLowBit ? data.converted(DType::Float32) : data;
        };
        if (!run.isContainer(id) && (run.canGive(id) || graph.value(id).constant))
            arrays.push_back({name, values});
        if (!run.isContainer(id) || isEmptyOptional(run.tensor(id)))
            continue;
        for (int position = 0; const auto& item : itemsOf(run.tensor(id)))
            arrays.push_back({fmt::format("{}[{}]", name, position++), [item] { return item.toData(); }});
    }
    streamNpz(file, arrays);
}

void saveSound(const Options& options, Job& job, const RunRecord& record)
{
    auto sounds = job.graph().outputs;
    std::erase_if(sounds, [&](ValueId id) {
        const auto& type = record.values[id].type;
        return !type || !isFloating(type->dtype) || !canBeSound(type->shape);
    });
    if (sounds.size() != 1) {
        fail("{}: {} of the model's outputs can be sound, which is floats along one long axis; save them as .npz",
            options.out, sounds.empty() ? "none" : "more than one");
    }
    const auto rate = options.sound.rate != 0 ? options.sound.rate : playbackRate(job.model(), *job.setup().inputs);
    if (rate == 0)
        fail("{}: {} does not state its sample rate; give that with --sample-rate", options.out, job.model().name);
    writeWav(outputAt(options.out, options), job.tensor(sounds.front()).toData(), rate);
}

void saveReports(const Options& options, Job& job, const RunRecord& record)
{
    if (!options.trace.empty())
        writeFile(outputAt(options.trace, options), chromeTrace(job.graph(), record, nullptr, job.backend().info()));
    if (!options.table.empty())
        writeFile(outputAt(options.table, options), layerCsv(job.analysis(), &record, nullptr));
    if (!options.record.empty())
        job.saveRecording(outputAt(options.record, options), record, options.labels);
}

/// A list with a heading, or a background class, too many or too few would put every name on the wrong class.
void checkLabels(const std::string& file, const Labels& labels, const Tensor& scores)
{
    if (!scores)
        fail("{}: it names {} classes, but no output has a score for each", file, labels.size());
    if (scores.size() / (scores.rank() > 1 ? scores.size(0) : 1) != std::ssize(labels))
        fail("{}: it names {} classes, but the scores are {}{}", file, labels.size(), shapeText(scores.shape()),
            labels.front().empty() ? "; classes count from 0, and it has no name for that one" : "");
}

} // namespace

void runModel(const Options& options)
{
    const bool savesSound = extensionOf(options.out) == ".wav";
    if (!options.out.empty() && extensionOf(options.out) != ".npz" && !savesSound)
        fail("{}: tensors are saved as a NumPy archive, so the name must end in .npz, or in .wav for sound",
            options.out);
    if (savesSound && options.keep == "all")
        fail("{}: a WAV holds one output; save all the tensors as .npz", options.out);
    if (!options.record.empty() && !isRecordingFile(options.record))
        fail("{}: a recorded run's name must end in .tsrun", options.record);
    checkOutputs(options);
    Job job(options);
    RunReport report{.job = job, .labels = options.labels.empty() ? labelsOf(job.model()) : readLabels(options.labels)};
    if (!options.profile.empty())
        report.profile = readProfile(options.profile, job.graph());
    const bool keepAll = options.keep == "all";
    SaturationCounter saturation;
    job.passOptions().forward.keepAll = keepAll || (!options.record.empty() && options.recordKeep == "all");
    job.passOptions().hooks.push_back({.afterLayer = std::bind_front(&SaturationCounter::count, &saturation)});
    job.program();
    const Stopwatch stopwatch;
    job.runForward(ProgressLine("Layer", job.graph().layers.size()).follower());
    auto& run = job.forward();
    report.record = run.record();
    report.wallMilliseconds = stopwatch.milliseconds();
    if (options.repeats > 0) {
        report.timing = timeLayers(job.program(), job.setup().feeds(), options.repeats, [] { return true; });
        report.timing->applyTo(report.record);
        report.roof = measureRoofline(job.backend());
    }
    report.saturated = saturation.counts();
    report.problems = job.problems();

    const bool complete = report.record.failures.empty();
    if (complete) {
        run.outputs();
        summariseConstants(run, report.record);
        const auto output = savesSound
            ? noValue
            : classifierOutputFor(job.model(), *job.setup().inputs, report.record, report.labels.size());
        const auto scores = output == noValue ? Tensor() : run.tensor(output);
        if (!options.labels.empty())
            checkLabels(options.labels, report.labels, scores);
        const auto logits =
            scores || !(job.model().decoder || takesText(job.model())) ? noValue : logitsOf(job.graph(), report.record);
        if (logits != noValue) {
            report.prediction = nextTokens(
                run.tensor(logits), answerPlaceIn(job.model(), *job.setup().inputs, run.tensor(logits)).position, 5);
            report.labels.resize(run.tensor(logits).size(2));
            for (const auto& each : report.prediction)
                report.labels[each.index] = "“" + textOfToken(job.model(), each.index) + "”";
        }
        if (scores)
            report.prediction = topClasses(
                realScores(job.graph(), output, scores.toData()), 5, finalActivationOf(job.graph(), output).kind);
    }
    // What ran before a failure is what helps to explain it.
    if (savesSound && complete)
        saveSound(options, job, report.record);
    else if (!options.out.empty() && (complete || keepAll))
        save(outputAt(options.out, options), run, report.record, keepAll);
    saveReports(options, job, report.record);
    if (options.json)
        printJson(report.toJson());
    else
        report.print(options.sums);
    if (!complete)
        throw Error(report.record.failures.front().message);
}

} // namespace tensorscope::cli
