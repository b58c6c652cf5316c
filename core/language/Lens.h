#pragma once

#include "core/language/Logits.h"

namespace tensorscope {

/// The best next token at each position, if the model ended after a block.
struct LensRow {
    std::string block; ///< its result's name
    std::vector<ClassScore> positions;
};

/// Each block's result through the final norm and the head. The run must have kept its tensors. Only the positions
/// from `first` on are worked out.
std::vector<LensRow> lensOf(
    const std::shared_ptr<Program>& program, Run& run, std::int64_t first = 0, const Progress& progress = {});

/// What each part writes into the residual stream at a position adds to a logit directly, with the norms' scales held
/// as they are. With `rest`, which is the biases of the final norm and the head, they add up to it before any cap.
struct LogitShares {
    struct Block {
        std::vector<double> heads;
        double attention = 0; ///< all of them, with the projection's bias
        double mlp = 0;
    };

    double embedding = 0;
    std::vector<Block> blocks;
    double rest = 0;
    double total = 0;
};

/// The run must have kept its tensors, and the target be settled.
LogitShares sharesOfLogit(Run& run, const TokenTarget& target);

} // namespace tensorscope
