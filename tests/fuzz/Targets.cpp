#include "tests/fuzz/Targets.h"

#include "app/desktop/Desktop.h"
#include "app/desktop/Strings.h"
#include "app/report/Details.h"
#include "app/script/Formulas.h"
#include "app/script/Lesson.h"
#include "app/script/Markdown.h"
#include "app/script/Rewriting.h"
#include "core/cpu/CpuBackend.h"
#include "core/debug/Stopwatch.h"
#include "core/diagnose/Problems.h"
#include "core/formats/Archive.h"
#include "core/formats/Candle.h"
#include "core/formats/Labels.h"
#include "core/formats/Npy.h"
#include "core/formats/Opening.h"
#include "core/formats/Safetensors.h"
#include "core/formats/language/Tokenizers.h"
#include "core/formats/onnx/OnnxReader.h"
#include "core/formats/tfjs/TfjsReader.h"
#include "core/layout/Layout.h"
#include "core/session/Query.h"
#include "core/session/Session.h"
#include "core/session/Workspace.h"
#include "core/text/jinja/Template.h"
#include "tests/support/Checks.h"
#include "tests/support/Scratch.h"

#include <algorithm>

namespace tensorscope::fuzz {

namespace {

constexpr std::int64_t mostCells = 1 << 18;
constexpr double mostFlops = 3e7;
constexpr double mostMilliseconds = 200;
constexpr std::size_t mostBytes = std::size_t{16} << 20U;

struct Bench {
    Bench() { cpu->limitMemory(mostBytes); }

    std::shared_ptr<const Registry> registry = standardOperators();
    std::shared_ptr<Backend> cpu = makeCpuBackend(1);
    test::Scratch folder;
    Analysis sample = Analyser{registry, cpu}(
        std::make_shared<const Model>(readOnnx(test::sourceFile("resources/samples/fashion-cnn.onnx"))));
};

Bench& bench()
{
    static Bench shared;
    return shared;
}

std::vector<std::byte> bytesOf(std::string_view text)
{
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

std::map<std::string, std::string_view> filesIn(std::string_view input)
{
    std::map<std::string, std::string_view> files;
    for (auto start = input.find(fileMark); start != std::string_view::npos;) {
        input.remove_prefix(start + fileMark.size());
        start = input.find(fileMark);
        const auto file = input.substr(0, start);
        if (const auto end = file.find('\n'); end != std::string_view::npos)
            files[std::string(file.substr(0, end))] = file.substr(end + 1);
    }
    return files;
}

void exercise(const std::shared_ptr<const Model>& model)
{
    const auto& [registry, cpu, folder, sample] = bench();
    const auto& graph = model->graph;
    const auto shapes = completeShapes(graph, {});
    const auto analysis = Analyser{registry, cpu}(model, shapes);
    layOut(graph, *analysis.outline, expandUpTo(*analysis.outline, SIZE_MAX));
    const auto facts = gatherFacts(analysis, nullptr);
    for (EntryId entry = 1; entry < std::min(analysis.outline->size(), 16); ++entry)
        detailsOf(analysis, nullptr, facts[entry], entry);

    const auto isLarge = [](const Value& value) {
        return value.constant && elementCount(value.constant->shape) > mostCells;
    };
    if (analysis.inferred.flops > mostFlops || std::ranges::any_of(graph.values, isLarge))
        return;
    Feeds feeds;
    for (const auto& [id, shape] : shapes) {
        if (elementCount(shape) <= mostCells)
            feeds[id] = Tensor::from(randomInput(graph, id, shape, 0), *cpu);
    }
    Run run(std::make_shared<Program>(model, registry, cpu), feeds, RunOptions::inspect());
    const Stopwatch stopwatch;
    const auto isLate = [&] { return stopwatch.milliseconds() > mostMilliseconds; };
    run.cancelWhen(isLate);
    run.advance([&](LayerId) { return isLate(); });
    problemsOf(*model, run.record(), [&](ValueId id) { return run.keptTensor(id); });
}

void tfjs(std::string_view input)
{
    TfjsShards shards;
    for (const auto& [name, bytes] : filesIn(input))
        shards[name] = bytesOf(bytes);
    const auto json = shards["model.json"];
    exercise(std::make_shared<const Model>(readTfjs(json, "model.json", shards)));
}

void candle(std::string_view input)
{
    auto files = filesIn(input);
    for (const std::string name : {"model.json", "0.bin", "1.bin", "2.bin"})
        bench().folder.write("candle/" + name, files[name]);
    readCandle(bench().folder / "candle");
}

void safetensors(std::string_view input)
{
    for (const auto& value : openSafetensors(std::make_shared<const Source>(bytesOf(input), "weights"))) {
        if (value.constant)
            value.constant->load();
    }
}

/// Opens a copy of one of the tests' archives, with the input's files in place of its own.
ModelFile openChanged(const std::string& sample, std::string_view mark, std::string_view input)
{
    Archive::Changes changes;
    for (const auto& [name, bytes] : filesIn(input))
        changes[name] = bytesOf(bytes);
    const Archive archive(std::make_shared<const Source>(test::sourceFile("tests/data/" + sample)), mark);
    const auto copy = bench().folder / std::filesystem::path(sample).filename();
    archive.writeCopy(copy, changes);
    return openModelFile(copy);
}

void checkpoint(std::string_view input)
{
    const auto file = openChanged("pytorch/checkpoint.pth", "data.pkl", input);
    for (const auto& value : file.model->graph.values) {
        if (value.constant && elementCount(value.constant->shape) <= mostCells)
            value.constant->load();
    }
}

void gguf(std::string_view input)
{
    const auto model = openModelFile(std::make_shared<const Source>(bytesOf(input), "model.gguf")).model;
    if (const auto* tokenizer = model->tokenizer ? model->tokenizer->ifReadable() : nullptr)
        tokenizer->decode(tokenizer->encode("The lamp, été 12"));
    exercise(model);
}

void wholeFile(std::string_view input)
{
    exercise(openModelFile(std::make_shared<const Source>(bytesOf(input), "model")).model);
}

void tokenizer(std::string_view input)
{
    const auto source = openTokenizer(bench().folder.write("tokenizer.json", input));
    source->get().decode(source->get().encode("The lamp, été 12"));
}

/// Opens one of the tests' folders with the input's JSON files in place of its own, and prepares what they describe.
void settings(std::string_view input)
{
    auto files = filesIn(input);
    const auto name = std::ranges::find(foldersWithSettings, files["folder"]);
    if (name == foldersWithSettings.end())
        return;
    const test::Scratch copy;
    for (const auto& entry : std::filesystem::directory_iterator(test::sourceFile("tests/data") / *name)) {
        const auto file = entry.path().filename().string();
        if (entry.path().extension() == ".json")
            copy.write(file, files[file]);
        else
            copy_file(entry.path(), copy / file);
    }
    if (name->starts_with("language"))
        return exercise(openModelFile(copy / "").model);
    const bool isOfPictures = name->starts_with("inputs/described");
    if (isOfPictures)
        copy_file(test::sourceFile("tests/data/inputs/pictures.onnx"), copy / "model.onnx");
    Session session({.platform = &desktop(), .analyser = {bench().registry, bench().cpu}});
    session.open({copy / "model.onnx",
        {test::sourceFile(isOfPictures ? "tests/data/inputs/picture.png" : "tests/data/inputs/sound.wav")}});
    session.setup();
}

void chatTemplate(std::string_view input)
{
    jinja::render(input, jinja::Value::parse(R"({"messages": [{"role": "user", "content": "A lamp"}]})"));
}

void arrays(std::string_view input)
{
    if (input.starts_with("PK"))
        readNpz(bench().folder.write("arrays.npz", input));
    else
        parseNpy(bytesOf(input), "array");
}

void workspace(std::string_view input)
{
    const auto folder = bench().folder / "";
    auto parsed = parseWorkspace(bytesOf(input), folder);
    parseWorkspace(bytesOf(workspaceText(parsed, folder)), folder);
    // No file that an input names is read.
    parsed.inputs.clear();
    std::erase_if(parsed.changes, [](const Change& change) { return change.hasFile(); });
    if (std::ranges::all_of(
            parsed.changes, [](const Change& change) { return elementCount(change.shape) <= mostCells; }))
        exercise(fitWorkspace(parsed, bench().sample.model).edits.model);
}

void formulas(std::string_view input)
{
    const auto text = toQt(input);
    std::vector<Assignment> assignments;
    rewritten(text, assignments);
    htmlOfMarkdown(text, {});
    rewritten(scriptOfFormulas(text.startsWith("# ") ? parseLesson(text).code : text), assignments);
}

void search(std::string_view input)
{
    const Query query{std::string(input)};
    const auto& analysis = bench().sample;
    for (LayerId layer = 0; layer < std::ssize(analysis.graph().layers); ++layer)
        query.stopsAt(analysis, layer, analysis.inferred.record, nullptr);
}

} // namespace

const std::map<std::string, Target>& targets()
{
    static const std::map<std::string, Target> all{
        {"onnx",
            [](std::string_view input) { exercise(std::make_shared<const Model>(readOnnx(bytesOf(input), "model"))); }},
        {"pt2",
            [](std::string_view input) {
                exercise(openChanged("pytorch/exported.pt2", "archive_format", input).model);
            }},
        {"keras",
            [](std::string_view input) {
                exercise(openChanged("keras/keras3-layers.keras", "config.json", input).model);
            }},
        {"tflite", wholeFile}, {"h5", wholeFile}, {"checkpoint", checkpoint}, {"tfjs", tfjs}, {"candle", candle},
        {"safetensors", safetensors}, {"gguf", gguf}, {"tokenizer", tokenizer}, {"template", chatTemplate},
        {"settings", settings}, {"arrays", arrays}, {"workspace", workspace}, {"formulas", formulas},
        {"search", search}, {"labels", [](std::string_view input) { parseLabels(input); }}};
    return all;
}

} // namespace tensorscope::fuzz
