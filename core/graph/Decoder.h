#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tensorscope {

/// Where the parts of a language model are in the graph that was built for it. They go by name, as a changed copy of
/// the graph has other layers.
struct Decoder {
    struct Block {
        // Tensors. The first three are batch × head × token × feature.
        std::string keys;
        std::string values;
        std::string heads; ///< before the output projection
        std::string attentionWrite; ///< what is added to the residual stream
        std::string mlpWrite;
        std::string result;
        // Layers.
        std::string attention;
        std::string projection;
        std::string normAfterProjection; ///< empty in most families
    };

    std::vector<Block> blocks;
    // Tensors.
    std::string positions; ///< of the tokens that are given
    std::string keyPositions; ///< of all that they can see, which are more where there is a cache
    std::string embedding;
    std::string normed; ///< what the head reads
    // Layers.
    std::string finalNorm;
    std::string head;

    std::int64_t contextLength = 0;
    /// A text that is longer has other rotary frequencies, so that a cache of a shorter one is of no use; 0 if none is.
    std::int64_t longestShortText = 0;
    std::vector<std::int64_t> endTokens;
};

} // namespace tensorscope
