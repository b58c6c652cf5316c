#pragma once

#include "core/formats/language/Families.h"
#include "core/text/Json.h"

namespace tensorscope::language {

using Json = nlohmann::json;

/// Rotary positions: each pair of a head's first features turns by the position times its frequency.
struct Rope {
    std::vector<double> frequencies;
    /// For a text of more than `longestShortText` tokens; empty if they are the same.
    std::vector<double> longFrequencies;
    std::int64_t longestShortText = 0;
    double factor = 1; ///< of the sines and cosines

    bool operator==(const Rope&) const = default;
};

/// From a config.json's `rope_parameters`. A GGUF's factors for each frequency are `divisors` there.
Rope ropeOf(const Json& parameters, std::int64_t headSize, std::int64_t contextLength);

struct Settings {
    struct Block {
        std::int64_t window = 0; ///< the tokens that a query sees, itself included; 0 for all
        double scale = 1; ///< of attention's scores
    };

    const Family* family = nullptr;
    std::int64_t vocabulary = 0;
    std::int64_t width = 0;
    std::int64_t innerWidth = 0;
    std::int64_t heads = 0;
    std::int64_t sharedHeads = 0; ///< of keys and values
    std::int64_t headSize = 0;
    std::int64_t contextLength = 0;
    std::vector<Block> blocks;
    Rope rope;
    Rope ropeOfWindows;
    double epsilon = 0;
    double scoreCap = 0; ///< 0 for none
    double logitCap = 0;
    std::string activation; ///< "silu", "relu", "gelu" or "gelu_tanh"
    bool isTied = false;
};

/// From the contents of a config.json, by any version of transformers. Throws Unsupported, naming it, for a setting
/// that transformers would follow and we do not.
Settings settingsOf(const Family& family, Json config);

} // namespace tensorscope::language
