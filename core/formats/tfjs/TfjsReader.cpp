#include "core/formats/tfjs/TfjsReader.h"

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Text.h"
#include "core/formats/tfjs/ClassFile.h"
#include "core/formats/tfjs/GraphModel.h"
#include "core/formats/tfjs/KerasLayers.h"
#include "core/formats/tfjs/Manifest.h"
#include "core/tensor/Error.h"

#include <algorithm>
#include <istream>

namespace tensorscope {
namespace tfjs {
namespace {

namespace fs = std::filesystem;

void readTopology(const Json& document, const std::vector<Value>& weights, Model& model)
{
    // Keras's own to_json() gives a topology alone.
    const auto& topology = document.contains("class_name") ? document : memberOf(document, "modelTopology");
    if (topology.contains("node")) {
        const auto& signature = memberOf(document, "signature");
        model.vocabularies["tensorflow"] = 1;
        model.graph = readGraphModel(topology,
            signature.is_null() ? memberOf(memberOf(document, "userDefinedMetadata"), "signature") : signature,
            weights);
        if (model.graph.layers.empty() && model.graph.outputs.empty())
            fail("its graph is empty; export the model again");
        return;
    }
    const auto& keras = topology.contains("model_config") ? memberOf(topology, "model_config") : topology;
    if (!keras.contains("class_name")) {
        fail("this JSON is not a TensorFlow.js model, as it has no modelTopology with nodes or layers; choose the "
             "model.json");
    }
    const auto dialect = dialectOf(textAt(topology, "keras_version"), keras);
    model.vocabularies["keras"] = dialect.version;
    model.graph = KerasReader(keras, weights, dialect).read();
}

/// `source` is the name that messages give.
Model modelOf(std::span<const std::byte> bytes, const std::string& source, const ShardOpener& opener)
{
    Model model{.name = source, .format = &tfjsFormat()};
    try {
        const auto document = parseJson(documentText(bytes));
        readTopology(document, weightValues(readManifest(document, opener)), model);
        const auto converter = textAt(document, "convertedBy");
        model.producer = converter.empty() ? textAt(document, "generatedBy") : converter;
        for (const auto& [key, value] : memberOf(document, "userDefinedMetadata").items()) {
            if (key != "signature")
                model.metadata[key] = value.is_string() ? value.get<std::string>() : value.dump();
        }
    } catch (const Error& error) {
        fail("{}: {}", source, error.what());
    } catch (const Json::exception&) {
        fail("{}: a part of its JSON is not of the kind that a model has there; export it again", source);
    }
    return model;
}

std::vector<fs::path> modelFilesIn(const fs::path& folder)
{
    std::error_code problem;
    if (fs::exists(folder / "model.json", problem))
        return {folder / "model.json"};
    std::vector<fs::path> files;
    for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end; entry.increment(problem)) {
        if (extensionOf(entry->path()) == ".json" && holdsTfjsModel(entry->path()))
            files.push_back(entry->path());
    }
    std::ranges::sort(files);
    return files;
}

} // namespace
} // namespace tfjs

bool isTfjs(const Source& source)
{
    std::string head;
    source.view([&](std::string_view bytes) { head = bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0, 256); });
    head = decodeText(std::as_bytes(std::span(head)));
    return extensionOf(source.path()) == ".json"
        || (trimmed(head).starts_with('{') && head.find('\0') == std::string::npos);
}

bool holdsTfjsModel(const std::filesystem::path& file)
{
    constexpr std::size_t looked = 1 << 20;
    bool found = false;
    if (std::error_code problem; !std::filesystem::is_regular_file(file, problem))
        return false;
    try {
        Source(file).view([&](std::string_view bytes) {
            for (const auto part :
                {bytes.substr(0, looked), bytes.substr(bytes.size() - std::min(bytes.size(), looked))}) {
                const auto text = decodeText(std::as_bytes(std::span(part)));
                found = found || text.find("\"modelTopology\"") != std::string::npos
                    || text.find("\"weightsManifest\"") != std::string::npos;
            }
        });
    } catch (const Error&) {
        // Whoever opens it next says why it cannot be read.
        return false;
    }
    return found;
}

std::filesystem::path tfjsFileOf(const std::filesystem::path& path)
{
    if (!isFolder(path))
        return path;
    const auto files = tfjs::modelFilesIn(path);
    if (files.empty())
        fail("{}: this is a folder without a model.json; choose the file in it", path.string());
    if (files.size() > 1) {
        fail("{}: this folder has several models, such as {} and {}; choose one", path.string(),
            files[0].filename().string(), files[1].filename().string());
    }
    return files.front();
}

Model readTfjs(const std::filesystem::path& path)
{
    return readTfjs(Source(tfjsFileOf(path)));
}

Model readTfjs(const Source& json)
{
    Model model;
    json.view([&](std::string_view text) {
        model =
            tfjs::modelOf(std::as_bytes(std::span(text)), json.name(), tfjs::shardsBeside(json.name(), json.path()));
    });
    if (json.path().empty())
        return model;
    // Nearly every model's file has the same name, so its folder's says more.
    const auto file = json.path().lexically_normal();
    model.name =
        (file.filename() == "model.json" ? file.parent_path().filename() / file.filename() : file.filename()).string();
    if (const auto classes = tfjs::ClassFile::beside(file))
        model.metadata.try_emplace("labels", classes->names());
    return model;
}

Model readTfjs(std::span<const std::byte> json, const std::string& name, TfjsShards shards)
{
    const auto keyOf = [](const std::string& path) { return std::filesystem::path(path).lexically_normal().string(); };
    std::map<std::string, std::shared_ptr<const Source>> sources;
    for (auto& [path, bytes] : shards)
        sources[keyOf(path)] = std::make_shared<const Source>(std::move(bytes), path);
    return tfjs::modelOf(json, name, [sources, name, keyOf](const std::string& path) {
        const auto found = sources.find(keyOf(path));
        if (found == sources.end())
            fail("{}: its weights are in {}, which is missing; give that shard with the model", name, path);
        return found->second;
    });
}

Model readTfjs(std::span<const std::byte> json, const std::string& name, const std::filesystem::path& folder)
{
    return tfjs::modelOf(json, name, tfjs::shardsBeside(name, std::filesystem::absolute(folder / "-")));
}

Model readTfjs(std::istream& json, const std::string& name, const std::filesystem::path& folder)
{
    const std::string text(std::istreambuf_iterator<char>(json), {});
    return readTfjs(std::as_bytes(std::span(text)), name, folder);
}

} // namespace tensorscope
