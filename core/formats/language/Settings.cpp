#include "core/formats/language/Settings.h"

#include <cmath>

namespace tensorscope::language {
namespace {

constexpr std::int64_t mostBlocks = 1024;
constexpr std::int64_t largestSetting = 1 << 24;

std::int64_t sizeIn(const Json& config, const char* key, std::int64_t usual = 0, std::int64_t most = largestSetting)
{
    const auto size = memberOr(config, key, static_cast<double>(usual));
    if (usual == 0 && memberOf(config, key).is_null())
        fail("it does not say its {}", key);
    if (size < 1 || size > static_cast<double>(most) || size != std::floor(size))
        fail("its {} is {}, but must be a whole number from 1 to {}", key, size, most);
    return static_cast<std::int64_t>(size);
}

/// GPT-2 and Gemma have names of their own for some.
void useUsualNames(const Family& family, Json& config)
{
    constexpr std::pair<const char*, const char*> ofGpt2[]{{"n_embd", "hidden_size"}, {"n_layer", "num_hidden_layers"},
        {"n_head", "num_attention_heads"}, {"n_positions", "max_position_embeddings"}, {"n_inner", "intermediate_size"},
        {"activation_function", "hidden_act"}, {"layer_norm_epsilon", "rms_norm_eps"}};
    for (const auto& [own, usual] : ofGpt2) {
        if (family.hasLayerNorms && config.contains(own))
            config[usual] = config[own];
    }
    if (family.isGemma)
        config["hidden_act"] = memberOr(config, "hidden_activation", "gelu_pytorch_tanh");
}

void refuseWhatIsNotBuilt(const Family& family, const Json& config)
{
    for (const auto* key : {"quantization_config", "add_cross_attention", "use_bidirectional_attention",
             "per_layer_config", "rope_interleaved"}) {
        if (const auto& value = memberOf(config, key); !value.empty() && value != false)
            throw Unsupported(fmt::format("its setting {} is not supported", key));
    }
    if (!memberOr(config, "is_causal", true))
        throw Unsupported("its setting is_causal: false is not supported");
    // Libraries disagree on whether it counts there.
    if (family.modules.queryNorm && family.isGemma && memberOr(config, "attn_logit_softcapping", 0.0) != 0)
        throw Unsupported("its setting attn_logit_softcapping is not supported for Gemma 3");
}

std::string activationIn(const Json& config)
{
    auto name = memberOr(config, "hidden_act", "silu");
    if (name == "gelu_new" || name == "gelu_pytorch_tanh" || name == "gelu_fast" || name == "gelu_python_tanh")
        return "gelu_tanh";
    if (name != "silu" && name != "swish" && name != "gelu" && name != "relu")
        throw Unsupported(fmt::format("its activation {} is not supported", name));
    return name == "swish" ? "silu" : name;
}

std::int64_t windowOf(const Family& family, const Json& config, std::int64_t block)
{
    using enum Family::Windows;
    if (family.windows == None || memberOf(config, "sliding_window").is_null()
        || (family.windows == FromMaxWindowLayers && !memberOr(config, "use_sliding_window", false)))
        return 0;
    const auto& listed = memberOf(config, "layer_types");
    const auto type = listed.is_null() ? "" : listed.at(block).get<std::string>();
    if (!listed.is_null() && type != "sliding_attention" && type != "full_attention")
        throw Unsupported(fmt::format("its layer type {} is not supported", type));
    const bool slides = !listed.is_null()       ? type == "sliding_attention"
        : family.windows == FromMaxWindowLayers ? block >= memberOr(config, "max_window_layers", 0)
        : family.windows == ByPattern           ? (block + 1) % sizeIn(config, "sliding_window_pattern") != 0
                                                : true;
    return slides ? sizeIn(config, "sliding_window") : 0;
}

double scaleOf(const Settings& settings, const Json& config, std::int64_t block)
{
    const auto size = static_cast<double>(settings.headSize);
    if (!settings.family->hasLayerNorms)
        return 1 / std::sqrt(settings.family->isGemma ? memberOr(config, "query_pre_attn_scalar", size) : size);
    return (memberOr(config, "scale_attn_weights", true) ? 1 / std::sqrt(size) : 1)
        / (memberOr(config, "scale_attn_by_inverse_layer_idx", false) ? static_cast<double>(block + 1) : 1);
}

/// Before transformers 5, they were `rope_scaling` and several settings beside it.
Json ropeParameters(const Family& family, const Json& config, bool ofWindows)
{
    const auto& all = memberOf(config, "rope_parameters");
    const bool isLocal = ofWindows && config.contains("rope_local_base_freq");
    const bool isByType = all.contains("full_attention") || all.contains("sliding_attention");
    auto parameters = isByType ? memberOf(all, ofWindows ? "sliding_attention" : "full_attention")
        : isLocal              ? Json()
                               : all;
    parameters = parameters.is_null() ? Json::object() : parameters;
    if (const auto& scaling = memberOf(config, "rope_scaling"); !isLocal && !scaling.is_null())
        parameters.update(scaling);
    parameters["rope_theta"] =
        memberOr(parameters, "rope_theta", memberOr(config, isLocal ? "rope_local_base_freq" : "rope_theta", 10'000.0));
    parameters["partial_rotary_factor"] =
        memberOr(parameters, "partial_rotary_factor", memberOr(config, "partial_rotary_factor", 1.0));
    if (const auto& trained = memberOf(config, "original_max_position_embeddings"); !trained.is_null())
        parameters["original_max_position_embeddings"] = trained;
    const bool isPhi = family.modules.upHoldsGate;
    if (const auto type = memberOr(parameters, "rope_type", memberOr(parameters, "type", ""));
        isPhi && (type == "su" || type == "yarn"))
        parameters["rope_type"] = "longrope";
    if (!isPhi && parameters["partial_rotary_factor"] != 1)
        throw Unsupported(fmt::format("its setting partial_rotary_factor is not supported for {}", family.type));
    return parameters;
}

/// YaRN stretches the context, which the settings often state as it was before.
std::int64_t contextOf(const Json& rope, std::int64_t stated)
{
    const auto type = memberOr(rope, "rope_type", memberOr(rope, "type", ""));
    const auto trained = memberOr(rope, "original_max_position_embeddings", static_cast<double>(stated));
    const auto stretched = type == "yarn" ? trained * memberOr(rope, "factor", 1.0) : 0;
    return std::max(stated, static_cast<std::int64_t>(std::clamp(stretched, 0.0, static_cast<double>(largestSetting))));
}

} // namespace

Settings settingsOf(const Family& family, Json config)
{
    useUsualNames(family, config);
    const auto defaults = Json::parse(family.defaults);
    for (const auto& entry : defaults.items())
        config.emplace(entry.key(), entry.value());
    refuseWhatIsNotBuilt(family, config);

    Settings settings{&family, sizeIn(config, "vocab_size"), sizeIn(config, "hidden_size")};
    settings.innerWidth = sizeIn(config, "intermediate_size", family.hasLayerNorms ? 4 * settings.width : 0);
    settings.heads = sizeIn(config, "num_attention_heads");
    settings.sharedHeads = sizeIn(config, "num_key_value_heads", settings.heads);
    settings.headSize = sizeIn(config, "head_dim", settings.width / settings.heads, 1 << 16);
    settings.contextLength = sizeIn(config, "max_position_embeddings");
    if (settings.heads % settings.sharedHeads != 0)
        fail("its {} heads cannot share {} heads of keys and values", settings.heads, settings.sharedHeads);
    for (std::int64_t block = 0; block < sizeIn(config, "num_hidden_layers", 0, mostBlocks); ++block)
        settings.blocks.push_back({windowOf(family, config, block), scaleOf(settings, config, block)});
    if (!family.modules.positions) {
        const auto parameters = ropeParameters(family, config, false);
        settings.rope = ropeOf(parameters, settings.headSize, settings.contextLength);
        settings.ropeOfWindows =
            ropeOf(ropeParameters(family, config, true), settings.headSize, settings.contextLength);
        settings.contextLength = contextOf(parameters, settings.contextLength);
    }
    settings.epsilon = memberOr(config, "rms_norm_eps", 1e-6);
    settings.scoreCap = family.isGemma ? memberOr(config, "attn_logit_softcapping", 0.0) : 0;
    settings.logitCap = family.isGemma ? memberOr(config, "final_logit_softcapping", 0.0) : 0;
    settings.activation = activationIn(config);
    settings.isTied = memberOr(config, "tie_word_embeddings", false);
    return settings;
}

} // namespace tensorscope::language
