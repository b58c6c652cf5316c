#pragma once

#include "core/language/Logits.h"

namespace tensorscope {

/// What a head may attend to.
struct HeadQuery {
    enum class Kind : std::uint8_t {
        PreviousToken,
        Itself,
        FirstToken,
        Duplicate, ///< an earlier copy of the same token
        Induction, ///< the token after such a copy
        Token ///< the key below, from the last position
    };

    Kind kind = Kind::PreviousToken;
    std::int64_t key = 0;
};

struct HeadMatch {
    LayerId layer = noLayer;
    std::int64_t block = 0; ///< among the layers that attend
    std::int64_t head = 0;
    double share = 0; ///< of its attention, over the positions that have such a token
};

/// The heads of all the layers that attend over these tokens, best first; none if no position has such a token. The
/// run must have kept its tensors.
std::vector<HeadMatch> findHeads(Run& run, const TokenIds& ids, const HeadQuery& query, const Progress& progress = {});

} // namespace tensorscope
