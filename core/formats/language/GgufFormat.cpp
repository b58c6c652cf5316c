// A GGUF's settings are put as a config.json has them, so that one builder serves both.

#include "core/formats/Files.h"
#include "core/formats/Format.h"
#include "core/formats/Weights.h"
#include "core/formats/language/DecoderBuilder.h"
#include "core/formats/language/Gguf.h"
#include "core/formats/language/Tokenizers.h"
#include "core/formats/onnx/ExternalFiles.h"

namespace tensorscope {
namespace language {
namespace {

/// Keys after the architecture's name. Those of the rope are in rope_scaling.
constexpr std::pair<std::string_view, const char*> ggufSettings[]{{"block_count", "/num_hidden_layers"},
    {"context_length", "/max_position_embeddings"}, {"embedding_length", "/hidden_size"},
    {"feed_forward_length", "/intermediate_size"}, {"vocab_size", "/vocab_size"},
    {"attention.head_count", "/num_attention_heads"}, {"attention.head_count_kv", "/num_key_value_heads"},
    {"attention.key_length", "/head_dim"}, {"attention.value_length", "/value_length"},
    {"attention.layer_norm_rms_epsilon", "/rms_norm_eps"}, {"attention.layer_norm_epsilon", "/rms_norm_eps"},
    {"attention.sliding_window", "/sliding_window"}, {"attention.sliding_window_pattern", "/sliding_window_pattern"},
    {"attention.causal", "/is_causal"}, {"attn_logit_softcapping", "/attn_logit_softcapping"},
    {"final_logit_softcapping", "/final_logit_softcapping"}, {"rope.freq_base", "/rope_theta"},
    {"rope.freq_base_swa", "/rope_local_base_freq"}, {"rope.dimension_count", "/rotary_length"},
    {"rope.scaling.type", "/rope_scaling/rope_type"}, {"rope.scaling.factor", "/rope_scaling/factor"},
    {"rope.scale_linear", "/rope_scaling/factor"}, {"rope.scaling.finetuned", "/rope_scaling/finetuned"},
    {"rope.scaling.original_context_length", "/original_max_position_embeddings"},
    {"rope.scaling.attn_factor", "/rope_scaling/attention_factor"},
    {"rope.scaling.yarn_beta_fast", "/rope_scaling/beta_fast"},
    {"rope.scaling.yarn_beta_slow", "/rope_scaling/beta_slow"}};

Json statedSettings(const Family& family, const Json& metadata)
{
    const auto prefix = std::string(family.architecture) + '.';
    // What it leaves out is not the family's default but follows from the rest, or is off.
    Json config{{"num_key_value_heads", nullptr}, {"head_dim", nullptr}, {"rope_theta", 10'000},
        {"rope_scaling", Json::object()}};
    if (family.windows != Family::Windows::ByPattern || family.modules.queryNorm)
        config["sliding_window"] = nullptr;
    for (const auto& entry : metadata.items()) {
        if (!entry.key().starts_with(prefix))
            continue;
        const auto key = entry.key().substr(prefix.size());
        const auto* known = std::ranges::find(ggufSettings, key, [](const auto& each) { return each.first; });
        const bool isOff = entry.value() == 0 && (key.starts_with("expert") || key == "attention.sliding_window");
        if (!isOff && (known == std::end(ggufSettings) || entry.value().is_array()))
            throw Unsupported(fmt::format("its setting {} is not supported", entry.key()));
        if (!isOff)
            config[Json::json_pointer(known->second)] = entry.value();
    }
    if (family.windows == Family::Windows::None && !config["sliding_window"].is_null())
        throw Unsupported(fmt::format("its setting {}attention.sliding_window is not supported", prefix));
    config["use_sliding_window"] = false;
    return config;
}

void addRope(Json& config, StoredWeights& weights)
{
    auto& scaling = config["rope_scaling"];
    const auto type = memberOr(scaling, "rope_type", "linear");
    const bool isOff = type == "none" || memberOr(scaling, "factor", 0.0) == 0;
    scaling["rope_type"] = isOff ? "default" : type;
    for (const auto& [name, key] : {std::pair("rope_freqs.weight", "divisors"),
             {"rope_factors_short.weight", "short_factor"}, {"rope_factors_long.weight", "long_factor"}}) {
        if (const auto entry = weights.tensors.extract(name); !entry.empty() && entry.mapped().constant)
            scaling[key] = entry.mapped().constant->load().toDoubles();
    }
    if (scaling.contains("long_factor")) {
        scaling["rope_type"] = "longrope";
        scaling.emplace("attention_factor", 1);
    } else if (memberOr(scaling, "attention_factor", 1.0) != 1) {
        throw Unsupported("its setting rope.scaling.attn_factor is not supported without LongRoPE");
    } else {
        scaling.erase("attention_factor");
    }
}

Settings settingsOfGguf(const Family& family, const Json& metadata, StoredWeights& weights)
{
    auto config = statedSettings(family, metadata);
    addRope(config, weights);
    if (!weights.tensors.contains("token_embd.weight"))
        throw Unsupported("it lacks the weight token_embd.weight");
    if (const auto& shape = *weights.tensors.at("token_embd.weight").shape; !shape.empty())
        config["vocab_size"] = shape.front().size;
    config["tie_word_embeddings"] = !weights.tensors.contains("output.weight");
    const auto perHead = memberOr(config, "hidden_size", 0.0) / memberOr(config, "num_attention_heads", 1.0);
    const auto headSize = memberOr(config, "head_dim", perHead);
    if (memberOr(config, "value_length", headSize) != headSize)
        throw Unsupported("its keys and values of different lengths are not supported");
    config["partial_rotary_factor"] = memberOr(config, "rotary_length", headSize) / headSize;
    // The file does not say. Only the models of 27B, which llama.cpp too knows by their blocks, differ.
    config["query_pre_attn_scalar"] =
        config["num_hidden_layers"] == (family.modules.queryNorm ? 62 : 46) ? perHead : headSize;
    return settingsOf(family, config);
}

std::vector<std::int64_t> endTokensOfGguf(const Json& metadata)
{
    std::vector<std::int64_t> ids;
    for (const auto* role : {"eos", "eot", "eom"}) {
        if (const auto id = memberOr(metadata, fmt::format("tokenizer.ggml.{}_token_id", role), std::int64_t{-1});
            id >= 0)
            ids.push_back(id);
    }
    // A file seldom names the token that ends a turn.
    static const std::set<std::string> ends{
        "<|eot_id|>", "<|eom_id|>", "<|im_end|>", "<|end|>", "<end_of_turn>", "<|endoftext|>", "<|end_of_text|>"};
    const std::set stated(ids.begin(), ids.end());
    for (std::int64_t id = 0; const auto& token : memberOf(metadata, "tokenizer.ggml.tokens")) {
        if (token.is_string() && ends.contains(token.get_ref<const std::string&>()) && !stated.contains(id))
            ids.push_back(id);
        ++id;
    }
    return ids;
}

/// With the tensors of all its parts, and the metadata of the first.
Gguf readAllParts(const std::shared_ptr<const Source>& source)
{
    auto whole = naming(source->name(), [&] { return readGguf(source); });
    const auto count = naming(source->name(), [&] { return memberOr(whole.metadata, "split.count", std::size_t{1}); });
    if (count <= 1)
        return whole;
    const auto parts = partsOfGguf(source->fileName());
    if (parts.size() != count)
        fail("{}: it is one of {} parts; give them their names back, which end as -00001-of-{:05}.gguf", source->name(),
            count, count);
    whole.tensors.clear();
    for (onnx::ExternalFiles beside(source); const auto& name : parts) {
        auto part = naming(name, std::bind_front(readGguf, beside.open(name)));
        if (name == parts.front())
            whole.metadata = std::move(part.metadata);
        std::ranges::move(part.tensors, std::back_inserter(whole.tensors));
    }
    return whole;
}

void addMetadata(Model& model, const Json& metadata)
{
    constexpr std::size_t longestList = 16;
    for (const auto& entry : metadata.items()) {
        const auto& value = entry.value();
        // A file cannot set what is ours.
        if (!entry.key().starts_with("tensorscope."))
            model.metadata[entry.key()] = value.is_string() ? value.get<std::string>()
                : value.size() > longestList                ? fmt::format("a list of {}", value.size())
                                                            : value.dump();
    }
    model.description = model.metadata.contains("general.name") ? model.metadata["general.name"] : "";
}

const Format& ggufOfWeights()
{
    static const Format format{.name = "gguf",
        .extensions = {".gguf"},
        .holds = Format::Holds::Weights,
        .whyItCannotRun = "opens only as metadata and tensors"};
    return format;
}

Model decoderOrWeights(ModelFile& file, const Gguf& gguf)
try {
    const auto architecture = memberOr(gguf.metadata, "general.architecture", "");
    const auto* family = familyOfArchitecture(architecture);
    if (family == nullptr)
        throw Unsupported(fmt::format("its architecture “{}” is not one that can be built", architecture));
    StoredWeights weights{.isGguf = true};
    for (const auto& tensor : gguf.tensors)
        weights.tensors[tensor.name] = tensor;
    const auto settings = settingsOfGguf(*family, gguf.metadata, weights);
    return buildDecoder(settings, std::move(weights), endTokensOfGguf(gguf.metadata));
} catch (const Unsupported& reason) {
    file.format = &ggufOfWeights();
    auto model = gguf.tensors.empty() ? Model() : modelOfWeights(gguf.tensors, "", *file.format);
    model.metadata[caveatKey] = fmt::format("It opens only as metadata and tensors, as {}.", reason.what());
    return model;
}

Model readGgufModel(ModelFile& file, const OpenOptions& /*options*/)
{
    auto gguf = readAllParts(file.source);
    auto model = naming(file.source->name(), [&] { return readingJson([&] { return decoderOrWeights(file, gguf); }); });
    model.name = file.source->fileName();
    addMetadata(model, gguf.metadata);
    model.tokenizer = tokenizerOfGguf(model.name, std::move(gguf.metadata));
    return model;
}

} // namespace
} // namespace language

const Format& ggufFormat()
{
    static const Format format{.name = "gguf",
        .extensions = {".gguf"},
        .holds = Format::Holds::FixedGraph,
        .probe = language::isGguf,
        .read = language::readGgufModel,
        .companions = [](const std::shared_ptr<const Source>& source) {
            const auto parts = language::partsOfGguf(source->fileName());
            return std::set(parts.begin(), parts.end());
        }};
    return format;
}

} // namespace tensorscope
