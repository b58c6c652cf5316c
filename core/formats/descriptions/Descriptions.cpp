#include "core/formats/descriptions/Descriptions.h"

#include "core/formats/Files.h"
#include "core/formats/Labels.h"
#include "core/formats/language/Tokenizers.h"
#include "core/text/Json.h"

namespace tensorscope {
namespace {

constexpr auto unreadableKey = "tensorscope.unreadable";

std::string asEntry(const nlohmann::json& json)
{
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::filesystem::path describedFolder(const std::filesystem::path& file)
{
    const auto folder = absolute(file).lexically_normal().parent_path();
    const bool hasOwn = isPresent(folder / preprocessorConfig.name) || isPresent(folder / "config.json");
    return !hasOwn && folder.filename() == "onnx" ? folder.parent_path() : folder;
}

/// Empty if it is missing. One that cannot be read holds only the reason.
nlohmann::json settingsOrFault(const std::filesystem::path& file)
try {
    if (std::error_code problem; !is_regular_file(file, problem))
        return nlohmann::json::object();
    return language::readSettingsFile(file);
} catch (const Error& error) {
    return {{unreadableKey, error.what()}};
}

Metadata descriptionsWith(const std::filesystem::path& folder, const nlohmann::json& config)
{
    Metadata entries;
    auto preprocessor = settingsOrFault(folder / preprocessorConfig.name);
    // A processor of several parts keeps each one's settings in one file.
    const auto whole = preprocessor.empty() ? settingsOrFault(folder / "processor_config.json") : nlohmann::json();
    if (whole.contains(unreadableKey))
        preprocessor = whole;
    for (const auto* part : {"image_processor", "feature_extractor"}) {
        if (memberOf(whole, part).is_object())
            preprocessor = whole[part];
    }
    if (!preprocessor.empty()) {
        preprocessor.erase("mel_filters");
        preprocessor["model_type"] = memberOf(config, "model_type");
        entries[preprocessorConfig.key] = asEntry(preprocessor);
    }
    // timm's first files had those settings at the top.
    if (const auto& own = memberOf(config, "pretrained_cfg"); own.is_object())
        entries[timmConfig.key] = asEntry(own);
    else if (config.contains("architecture") && config.contains("input_size"))
        entries[timmConfig.key] = asEntry(config);
    if (memberOf(config, "model_type") == "whisper") {
        auto generation = settingsOrFault(folder / generationConfig.name);
        for (const auto* key : {"decoder_start_token_id", "eos_token_id", "forced_decoder_ids", "suppress_tokens",
                 "begin_suppress_tokens", "max_target_positions"}) {
            // The newer settings for the language replace the forced tokens.
            if (std::string_view(key) != "forced_decoder_ids" || !generation.contains("lang_to_id"))
                generation.emplace(key, memberOf(config, key));
        }
        entries[generationConfig.key] = asEntry(generation);
    }
    return entries;
}

bool hasOutputOf(const Graph& graph, std::size_t classes)
{
    return std::ranges::any_of(graph.outputs, [&](ValueId id) {
        const auto& shape = graph.value(id).shape;
        return !shape || std::ranges::any_of(*shape, [&](const Dimension& axis) {
            // A detector has one more, for no object.
            return std::cmp_equal(axis.size, classes) || std::cmp_equal(axis.size, classes + 1);
        });
    });
}

} // namespace

Metadata descriptionsBeside(const std::filesystem::path& file)
{
    const auto folder = describedFolder(file);
    return descriptionsWith(folder, settingsOrFault(folder / "config.json"));
}

Metadata metadataBeside(const std::filesystem::path& file, const Model& model)
{
    if (file.empty() || isBuiltIn(file))
        return {};
    const auto folder = describedFolder(file);
    const auto config = settingsOrFault(folder / "config.json");
    auto entries = descriptionsWith(folder, config);
    const auto& names = memberOf(config, config.contains("label_names") ? "label_names" : "id2label");
    if (!entries.empty() && names.is_structured() && labelsOf(model).empty() && hasOutputOf(model.graph, names.size()))
        entries["labels"] = asEntry(names);
    // Piper's voices have their settings in NAME.onnx.json.
    const auto voice = settingsOrFault(file.string() + ".json");
    if (const auto& rate = memberOf(memberOf(voice, "audio"), "sample_rate"); rate.is_number_integer())
        entries["sample_rate"] = asEntry(rate);
    return entries;
}

Metadata descriptionsOf(const Model& model)
{
    Metadata entries;
    for (const auto* key :
        {preprocessorConfig.key, timmConfig.key, generationConfig.key, "labels", "sample_rate", "sampling_rate"}) {
        if (const auto found = model.metadata.find(key); found != model.metadata.end())
            entries.insert(*found);
    }
    return entries;
}

nlohmann::json descriptionIn(const Metadata& metadata, const DescriptionFile& file)
{
    const auto found = metadata.find(file.key);
    if (found == metadata.end())
        return {};
    auto json = naming(file.name, [&] { return parseJson(found->second); });
    if (const auto& fault = memberOf(json, unreadableKey); fault.is_string())
        fail("{}", fault.get<std::string>());
    return json;
}

} // namespace tensorscope
