#pragma once

#include <cstdint>
#include <string_view>

namespace tensorscope::language {

/// A module's name in transformers, and its tensors' in a GGUF.
struct ModuleName {
    std::string_view module; ///< empty if the family has no such module
    std::string_view gguf;

    explicit operator bool() const { return !module.empty(); }
};

/// The modules of a decoder. Those from `attentionNorm` on are inside each block.
struct Modules {
    std::string_view trunk = "model";
    std::string_view blocks = "layers";
    ModuleName embedding{"embed_tokens", "token_embd"};
    ModuleName positions; ///< without it, positions are rotary
    ModuleName finalNorm{"norm", "output_norm"};

    ModuleName attentionNorm{"input_layernorm", "attn_norm"};
    std::string_view attention = "self_attn";
    ModuleName queriesKeysValues; ///< without it there are q_proj, k_proj and v_proj
    ModuleName queryNorm;
    ModuleName keyNorm;
    ModuleName projection{"self_attn.o_proj", "attn_output"};
    ModuleName normAfterAttention;
    ModuleName mlpNorm{"post_attention_layernorm", "ffn_norm"};
    ModuleName gate{"mlp.gate_proj", "ffn_gate"};
    ModuleName up{"mlp.up_proj", "ffn_up"};
    bool upHoldsGate = false;
    std::string_view activation = "mlp.act_fn";
    ModuleName down{"mlp.down_proj", "ffn_down"};
    ModuleName normAfterMlp;
};

/// What sets a family of decoders apart. The rest is in a model's own settings.
struct Family {
    std::string_view type; ///< a config.json's model_type
    std::string_view architecture; ///< a GGUF's
    /// What transformers takes for the settings that a config.json leaves out, as JSON.
    std::string_view defaults = "{}";
    Modules modules;

    /// Which blocks see only a window, if the settings do not list them.
    enum class Windows : std::uint8_t { None, All, FromMaxWindowLayers, ByPattern } windows = Windows::None;
    bool hasLayerNorms = false; ///< in place of RMSNorm
    bool isGemma = false; ///< its embedding is scaled, and its norms' weights count from 1
    bool hasTransposedWeights = false; ///< in its folders: inputs × outputs
    bool interleavesRotaryRows = false; ///< in its GGUFs
};

/// Null for any other.
const Family* familyOfType(std::string_view type);
const Family* familyOfArchitecture(std::string_view architecture);

} // namespace tensorscope::language
