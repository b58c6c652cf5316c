#include "tests/fuzz/Seeds.h"

#include "core/formats/Archive.h"
#include "core/formats/Files.h"
#include "core/formats/Npy.h"
#include "core/formats/Safetensors.h"
#include "core/formats/onnx/OnnxWriter.h"
#include "tests/fuzz/Targets.h"
#include "tests/operators/RecordedCases.h"
#include "tests/support/RecordedFiles.h"
#include "tests/support/Scratch.h"

#include <nlohmann/json.hpp>

#include <set>

namespace tensorscope::fuzz {

namespace {

constexpr auto weightsOfProgram = "data/weights/model_weights_config.json";

std::string contentsOf(const std::filesystem::path& file)
{
    return std::string(asText(readFile(file)));
}

std::set<std::filesystem::path> entriesOf(const std::filesystem::path& folder)
{
    return {std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator()};
}

std::string fileSection(const std::string& name, std::string_view contents)
{
    return fmt::format("{}{}\n{}", fileMark, name, contents);
}

/// Its inputs are weights, so that their shapes and values can be mutated.
std::string modelOfCase(const test::Case& recorded)
{
    GraphBuilder builder;
    auto layer = recorded.layer;
    for (const auto& input : recorded.inputs) {
        const auto id = input ? builder.valueNamed(fmt::format("x{}", layer.inputs.size())) : noValue;
        if (input)
            builder.value(id).constant = test::constantOf(*input);
        layer.inputs.push_back(id);
    }
    while (layer.outputs.size() < recorded.outputs.size()) {
        layer.outputs.push_back(builder.valueNamed(fmt::format("y{}", layer.outputs.size())));
        builder.addOutput(layer.outputs.back());
    }
    builder.addLayer(std::move(layer));
    return toOnnx({.graph = std::move(builder).finish()});
}

} // namespace

std::map<std::string, std::vector<std::string>> seeds()
{
    std::map<std::string, std::vector<std::string>> all;
    for (const auto& recorded : test::readCases()) {
        if (recorded.layer.vocabulary != "aten" && recorded.layer.vocabulary != "tflite")
            all["onnx"].push_back(modelOfCase(recorded));
    }
    QFile calls(test::sourceFile("tests/data/tflite.jsonl"));
    for (const bool isOpen = calls.open(QIODevice::ReadOnly); isOpen && !calls.atEnd();)
        all["tflite"].push_back(test::tfliteFileOf(QJsonDocument::fromJson(calls.readLine())).toStdString());
    for (const auto& file : test::recordedFiles()) {
        if (file.extension() == ".keras"
            && (file.stem() == "keras3-layers" || file.stem().string().ends_with("operations")))
            all["keras"].push_back(
                fileSection("config.json", asText(Archive(std::make_shared<const Source>(file)).whole("config.json"))));
        else if (file.extension() != ".keras")
            all[file.extension().string().substr(1)].push_back(contentsOf(file));
    }
    const Archive exported(
        std::make_shared<const Source>(test::sourceFile("tests/data/pytorch/exported.pt2")), "archive_format");
    all["pt2"] = {fileSection("models/model.json", asText(exported.whole("models/model.json")))};
    all["pt2"][0] += fileSection(weightsOfProgram, asText(exported.whole(weightsOfProgram)));
    const Archive checkpoint(
        std::make_shared<const Source>(test::sourceFile("tests/data/pytorch/checkpoint.pth")), "data.pkl");
    all["checkpoint"] = {fileSection("data.pkl", asText(checkpoint.whole("data.pkl")))};
    for (const auto* folder : {"resources/samples", "tests/data/models", "tests/data/training"}) {
        for (const auto& file : entriesOf(test::sourceFile(folder))) {
            if (file.extension() == ".onnx")
                all["onnx"].push_back(contentsOf(file));
        }
    }
    for (const auto& folder : entriesOf(test::sourceFile("tests/data/tfjs"))) {
        if (!exists(folder / "model.json"))
            continue;
        auto& seed = all["tfjs"].emplace_back();
        for (const auto& file : entriesOf(folder))
            seed += file.extension() == ".npz" ? "" : fileSection(file.filename(), contentsOf(file));
    }
    for (const auto& file : entriesOf(test::sourceFile("resources/lessons")))
        all["formulas"].push_back(contentsOf(file));
    all["formulas"].emplace_back("w = 2\nx = [1, 2]\nL = sum((w*x + 1e-3)^2) / -tanh(w) # a comment");
    std::erase_if(all["formulas"], [](const std::string& text) { return text.find("```js") != std::string::npos; });

    for (const std::string name : {"healthy", "gemma2-caps", "gpt2-plain", "phi3-longrope"})
        all["gguf"].push_back(contentsOf(test::sourceFile("tests/data/language/" + name + ".gguf")));
    const auto texts = nlohmann::json::parse(contentsOf(test::sourceFile("tests/data/language/texts.json")));
    for (const auto& each : texts.at("tokenizers"))
        all["tokenizer"].push_back(each.at("description").dump());
    for (const auto name : foldersWithSettings) {
        auto& seed = all["settings"].emplace_back(fileSection("folder", name));
        for (const auto& file : entriesOf(test::sourceFile("tests/data") / name))
            seed += file.extension() == ".json" ? fileSection(file.filename(), contentsOf(file)) : "";
    }
    all["template"] = {
        "{% for m in messages if m.role == 'user' %}{{ m.content[1:] | trim ~ loop.index }}{% endfor %}"};

    const test::Scratch folder;
    const std::vector<NamedArray> arrays{{"a.weight", test::floats({1, 2, 3, 4, 5, 6}, {2, 3})},
        {"b", Data::scalar(3, DType::Int64)}, {"c", Data::scalar(1, DType::Float16)}};
    writeSafetensors(folder / "weights", arrays);
    writeNpz(folder / "arrays", arrays);
    all["safetensors"] = {contentsOf(folder / "weights")};
    all["arrays"] = {contentsOf(folder / "arrays"), contentsOf(test::sourceFile("tests/data/compressed.npz"))};
    for (const auto& array : arrays)
        all["arrays"].push_back(toNpy(array.data));
    all["candle"] = {
        fileSection("model.json",
            R"({"chunks": 2, "chunksize": 16, "layers": {"fc": {"weight": {"start": 0, "end": 6, "size": [2, 3]}}}})")
        + fileSection("0.bin", std::string(16, 'a')) + fileSection("1.bin", std::string(8, 'b'))};
    all["workspace"] = {contentsOf(test::sourceFile("tests/data/workspaces/version-1.tensorscope")),
        R"({"format": "tensorscope-workspace", "version": 1, "model": "m", "changes": [
            {"kind": "attribute", "target": "/stem/stem.0/Conv", "attribute": "pads", "value": "2, 2, 0, 0"},
            {"kind": "zero", "target": "image", "dtype": "float32", "shape": [1, 1, 28, 28], "region": [0, 0, 3, -1]}]})"};
    all["search"] = {
        "op:Conv time>1ms shape:*x64x*", "grad.norm < 1e-8 zeros>=90% bytes=4MiB nan", "block name:*conv* dtype:f*"};
    all["labels"] = {"cat\r\ndog\n\n", "0,cat\n1,\"a, dog\"", R"({"id2label": {"0": "cat", "1": "dog"}})",
        "{0: 'cat', 1: 'dog'}", "n01440764 tench\nn01443537 goldfish"};
    return all;
}

} // namespace tensorscope::fuzz
