#include "core/formats/language/Families.h"

#include <algorithm>

namespace tensorscope::language {
namespace {

constexpr Modules withNormedHeads(Modules modules)
{
    modules.queryNorm = {"self_attn.q_norm", "attn_q_norm"};
    modules.keyNorm = {"self_attn.k_norm", "attn_k_norm"};
    return modules;
}

constexpr Modules gemmaModules{.normAfterAttention = {"post_attention_layernorm", "post_attention_norm"},
    .mlpNorm = {"pre_feedforward_layernorm", "ffn_norm"},
    .normAfterMlp = {"post_feedforward_layernorm", "post_ffw_norm"}};

constexpr Family decoderFamilies[]{{.type = "llama",
                                       .architecture = "llama",
                                       .defaults = R"({"max_position_embeddings": 2048})",
                                       .interleavesRotaryRows = true},
    // Its GGUFs say "llama".
    {.type = "mistral",
        .defaults = R"({"max_position_embeddings": 131072, "num_key_value_heads": 8, "sliding_window": 4096})",
        .windows = Family::Windows::All},
    {.type = "qwen2",
        .architecture = "qwen2",
        .defaults = R"({"max_position_embeddings": 32768, "sliding_window": 4096, "max_window_layers": 28})",
        .windows = Family::Windows::FromMaxWindowLayers},
    {.type = "qwen3",
        .architecture = "qwen3",
        .defaults =
            R"({"max_position_embeddings": 32768, "sliding_window": 4096, "max_window_layers": 28, "head_dim": 128})",
        .modules = withNormedHeads({}),
        .windows = Family::Windows::FromMaxWindowLayers},
    {.type = "gemma2",
        .architecture = "gemma2",
        .defaults = R"({"vocab_size": 256000, "max_position_embeddings": 8192, "num_attention_heads": 8,
            "num_key_value_heads": 4, "head_dim": 256, "query_pre_attn_scalar": 256, "sliding_window": 4096,
            "sliding_window_pattern": 2, "attn_logit_softcapping": 50, "final_logit_softcapping": 30,
            "tie_word_embeddings": true})",
        .modules = gemmaModules,
        .windows = Family::Windows::ByPattern,
        .isGemma = true},
    {.type = "gemma3_text",
        .architecture = "gemma3",
        .defaults = R"({"vocab_size": 262208, "max_position_embeddings": 131072, "num_attention_heads": 8,
            "num_key_value_heads": 4, "head_dim": 256, "query_pre_attn_scalar": 256, "sliding_window": 4096,
            "sliding_window_pattern": 6, "rope_theta": 1000000, "rope_local_base_freq": 10000,
            "tie_word_embeddings": true})",
        .modules = withNormedHeads(gemmaModules),
        .windows = Family::Windows::ByPattern,
        .isGemma = true},
    {.type = "phi3",
        .architecture = "phi3",
        .defaults =
            R"({"max_position_embeddings": 4096, "original_max_position_embeddings": 4096, "rms_norm_eps": 1e-5})",
        .modules = {.queriesKeysValues = {"self_attn.qkv_proj", "attn_qkv"},
            .gate = {},
            .up = {"mlp.gate_up_proj", "ffn_up"},
            .upHoldsGate = true,
            .activation = "mlp.activation_fn"},
        .windows = Family::Windows::All},
    {.type = "gpt2",
        .architecture = "gpt2",
        .defaults =
            R"({"vocab_size": 50257, "max_position_embeddings": 1024, "hidden_size": 768, "num_hidden_layers": 12,
            "num_attention_heads": 12, "hidden_act": "gelu_new", "rms_norm_eps": 1e-5, "tie_word_embeddings": true})",
        .modules = {.trunk = "transformer",
            .blocks = "h",
            .embedding = {"wte", "token_embd"},
            .positions = {"wpe", "position_embd"},
            .finalNorm = {"ln_f", "output_norm"},
            .attentionNorm = {"ln_1", "attn_norm"},
            .attention = "attn",
            .queriesKeysValues = {"attn.c_attn", "attn_qkv"},
            .projection = {"attn.c_proj", "attn_output"},
            .mlpNorm = {"ln_2", "ffn_norm"},
            .gate = {},
            .up = {"mlp.c_fc", "ffn_up"},
            .activation = "mlp.act",
            .down = {"mlp.c_proj", "ffn_down"}},
        .hasLayerNorms = true,
        .hasTransposedWeights = true}};

const Family* familyWith(std::string_view Family::* member, std::string_view name)
{
    const auto* found = std::ranges::find(decoderFamilies, name, member);
    return name.empty() || found == std::end(decoderFamilies) ? nullptr : found;
}

} // namespace

const Family* familyOfType(std::string_view type)
{
    return familyWith(&Family::type, type);
}

const Family* familyOfArchitecture(std::string_view architecture)
{
    return familyWith(&Family::architecture, architecture);
}

} // namespace tensorscope::language
