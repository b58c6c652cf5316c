// A model's folder as transformers or timm saves it. Opening begins with its config.json.

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Labels.h"
#include "core/formats/Safetensors.h"
#include "core/formats/Text.h"
#include "core/formats/descriptions/PictureDescription.h"
#include "core/formats/language/DecoderBuilder.h"
#include "core/formats/language/Tokenizers.h"
#include "core/formats/onnx/ExternalFiles.h"
#include "core/formats/pytorch/ExportedProgram.h"

namespace tensorscope {
namespace language {
namespace {

namespace fs = std::filesystem;

constexpr const char* weightFiles[]{"model.safetensors", "pytorch_model.bin"};

bool hasWeights(const fs::path& folder)
{
    return std::ranges::any_of(weightFiles, [&](const std::string& name) {
        return isPresent(folder / name) || isPresent(folder / (name + ".index.json"));
    });
}

bool isModelConfig(const Source& source)
{
    // Whatever it holds, so that its fault is named.
    if (source.path().filename() == "config.json" && hasWeights(source.path().parent_path()))
        return true;
    constexpr std::uint64_t largest = 16 << 20;
    if (source.path().empty() || source.size() > largest || extensionOf(source.path()) != ".json")
        return false;
    const auto start = source.start(largest);
    const auto text = decodeText(std::as_bytes(std::span(start)));
    const auto has = [&](std::string_view key) { return text.find(fmt::format("\"{}\"", key)) != std::string::npos; };
    return (has("model_type") || (has("architecture") && has("num_classes"))) && !has("weightsManifest");
}

/// With an index, that comes first. Empty if the folder has no weights.
std::vector<std::string> weightFilesIn(const fs::path& folder)
{
    for (const std::string name : weightFiles) {
        if (isPresent(folder / name))
            return {name};
        const auto index = name + ".index.json";
        if (!isPresent(folder / index))
            continue;
        std::set<std::string> shards;
        for (const auto listed = readSettingsFile(folder / index); const auto& shard : memberOf(listed, "weight_map"))
            shards.insert(shard.is_string() ? shard.get<std::string>() : "");
        std::vector files{index};
        files.insert(files.end(), shards.begin(), shards.end());
        return files;
    }
    return {};
}

StoredWeights weightsBeside(const std::shared_ptr<const Source>& config, const Family& family)
{
    StoredWeights weights;
    const auto trunk = std::string(family.modules.trunk) + '.';
    for (onnx::ExternalFiles beside(config); const auto& name : weightFilesIn(config->path().parent_path())) {
        if (name.ends_with(".json"))
            continue;
        const auto shard = beside.open(name);
        for (auto& value :
            name.ends_with(".safetensors") ? openSafetensors(shard) : checkpointFormat().stateDict(shard)) {
            // Gemma 3 keeps its text model beside one for pictures, and GPT-2 was saved without its head.
            auto own = replaced(value.name, "language_model.", "");
            if (!mentions(own, {"vision_tower.", "multi_modal_projector."}))
                weights.tensors[own.starts_with(trunk) || own.starts_with("lm_head.") ? own : trunk + own] =
                    std::move(value);
        }
    }
    return weights;
}

/// transformers leaves apart two matrices that are said to be tied, but differ.
void settleTie(Settings& settings, StoredWeights& weights)
{
    const auto& modules = settings.family->modules;
    const auto table = fmt::format("{}.{}.weight", modules.trunk, modules.embedding.module);
    const auto head = weights.tensors.find("lm_head.weight");
    if (!settings.isTied || head == weights.tensors.end())
        return;
    const auto& [own, other] =
        std::tie(head->second.constant, weights.tensors.try_emplace(table, head->second).first->second.constant);
    settings.isTied = own && other && own->load() == other->load();
    if (settings.isTied)
        weights.tensors.erase(head);
}

std::vector<std::int64_t> endTokensIn(const fs::path& folder, const Json& config)
{
    const auto generation = readSettingsFile(folder / "generation_config.json");
    const auto read = [](const Json& settings) {
        return memberOf(settings, "eos_token_id").is_number() ? TokenIds{memberOr(settings, "eos_token_id", TokenId{0})}
                                                              : memberOr(settings, "eos_token_id", TokenIds());
    };
    return generation.contains("eos_token_id") ? naming(generationConfig.name, [&] { return read(generation); })
                                               : read(config);
}

/// Null unless it is a decoder with a head for the next token.
const Family* familyOfConfig(const Json& config)
{
    const auto classes = memberOr(config, "architectures", std::vector<std::string>());
    const bool predicts =
        classes.empty() || mentions(classes.front(), {"forcausallm", "gpt2lmheadmodel", "gemma3forconditional"});
    const auto type = memberOr(config, "model_type", "");
    return predicts ? familyOfType(type == "gemma3" ? "gemma3_text" : type) : nullptr;
}

/// "SmolLM2-135M" for a snapshot in the hub's cache too.
std::string nameOfFolder(const fs::path& folder)
{
    const auto holder = folder.parent_path().parent_path().filename().string();
    return folder.parent_path().filename() == "snapshots" && holder.starts_with("models--")
        ? holder.substr(holder.rfind("--") + 2)
        : folder.filename().string();
}

Model builtFrom(const ModelFile& file, const Family& family, const Json& config)
{
    auto weights = weightsBeside(file.source, family);
    return naming(file.source->name(), [&] {
        return readingJson([&] {
            auto own = memberOr(config, "text_config", config);
            if (config.contains("quantization_config"))
                own["quantization_config"] = config["quantization_config"];
            auto settings = settingsOf(family, own);
            settleTie(settings, weights);
            return buildDecoder(settings, std::move(weights), endTokensIn(file.source->path().parent_path(), config));
        });
    });
}

/// A capture is for one size of picture, which is the one that the folder states.
std::vector<InputHint> statedPictureSize(const fs::path& config)
try {
    const auto description = pictureDescriptionIn(descriptionsBeside(config));
    const auto [height, width] = description.size;
    // Zeros stand for sizes that go by the picture.
    return height > 0 || description.shortestEdge > 0 ? std::vector<InputHint>{{"pixel_values", {height, width}}}
                                                      : std::vector<InputHint>();
} catch (const Error&) {
    // Whoever gives the model a picture is told.
    return {};
}

Model readFolder(ModelFile& file, const OpenOptions& options)
{
    const auto folder = file.source->path().lexically_normal().parent_path();
    const auto config = naming(folder, [&] { return readSettingsFile(file.source->path(), true); });
    if (memberOf(config, "model_type").is_null() && !config.contains("architecture"))
        fail("{}: it does not say its model_type; open the file of weights to see those alone", file.source->name());
    const auto* family = naming(file.source->name(), [&] { return familyOfConfig(config); });
    std::vector files{file.source->path()};
    for (const onnx::ExternalFiles beside(file.source);
        const auto& name : naming(folder, [&] { return weightFilesIn(folder); }))
        files.push_back(beside.resolve(name));
    if (files.size() == 1)
        fail("{}: there is no model.safetensors or pytorch_model.bin in it; download the weights, or choose a model's "
             "file",
            folder.string());

    auto capturing = options;
    capturing.hints = [&] { return statedPictureSize(file.source->path()); };
    if (family == nullptr)
        file.program = options.platform->captureFolder(folder, files, capturing);
    auto model = family != nullptr ? builtFrom(file, *family, config) : pytorch::readProgram(file);
    model.name = nameOfFolder(folder);
    for (const auto& entry : config.items()) {
        if (!entry.value().is_structured() && !entry.value().is_null() && !entry.key().starts_with("tensorscope."))
            model.metadata[entry.key()] =
                entry.value().is_string() ? entry.value().get<std::string>() : entry.value().dump();
    }
    if (family != nullptr)
        model.producer = "transformers " + model.metadata["transformers_version"];
    else if (config.contains("id2label"))
        model.metadata["labels"] = config["id2label"].dump();
    return model;
}

std::set<std::string> filesOfFolder(const std::shared_ptr<const Source>& config)
{
    const auto weights = weightFilesIn(config->path().parent_path());
    std::set<std::string> files(weights.begin(), weights.end());
    files.insert(std::begin(tokenizerFiles), std::end(tokenizerFiles));
    files.insert({generationConfig.name, preprocessorConfig.name});
    return files;
}

fs::path configIn(const fs::path& folder)
{
    const auto file = snapshotIn(folder) / "config.json";
    // TensorFlow.js models lie beside such files too.
    return isPresent(file) && !isPresent(folder / "model.json") && isModelConfig(Source(file)) ? file : "";
}

} // namespace

fs::path snapshotIn(const fs::path& folder)
{
    if (!isPresent(folder / "refs/main") || !isFolder(folder / "snapshots"))
        return folder;
    return folder / "snapshots" / fs::path(trimmed(decodeText(readFile(folder / "refs/main")))).filename();
}

} // namespace language

const Format& huggingFaceFormat()
{
    static const Format format{.name = "huggingface",
        .extensions = {".json"},
        .holds = Format::Holds::FixedGraph,
        .probe = language::isModelConfig,
        .read = language::readFolder,
        .companions = language::filesOfFolder,
        .fileIn = language::configIn};
    return format;
}

} // namespace tensorscope
