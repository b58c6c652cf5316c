#pragma once

#include "core/language/Logits.h"

namespace tensorscope {

struct PatchRequest {
    TokenIds text;
    TokenIds source; ///< whose activations are put in; as many
    TokenTarget target;
    /// A head's values at all positions, and not a block's result at one.
    bool isByHead = false;
    /// One backward pass estimates every effect to the first order. Else each takes a run.
    bool isByGradient = false;
};

struct PatchMap {
    /// The change in L, by block, and by position or head.
    std::vector<std::vector<double>> effects;
    TokenTarget target;
    std::string of; ///< what L is
    double unpatched = 0;
    double ofSource = 0; ///< L for the other text
    double milliseconds = 0; ///< of the patches, without the runs of the two texts
};

/// Runs a text with one activation at a time taken from another.
PatchMap patch(const std::shared_ptr<Program>& program, const PatchRequest& request, const Progress& progress = {});

} // namespace tensorscope
