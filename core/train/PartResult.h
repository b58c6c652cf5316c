#pragma once

#include "core/graph/Graph.h"
#include "core/plan/Replayer.h"

namespace tensorscope {

/// What the passes over one part of a batch give. None of it has been read back, so that they can be replayed.
struct PartResult {
    /// One call's move of a running statistic.
    struct Statistic {
        ValueId id = noValue;
        double momentum = 0;
        Tensor old;
        Tensor next;
    };

    std::vector<Tensor> losses; ///< by the objective's terms
    Tensor accuracy; ///< empty for a loss that has none
    std::vector<Tensor> gradients; ///< by weight; empty for one that none reaches
    std::vector<Statistic> statistics;

    Replayer::Outcome asOutcome() const;
    static PartResult of(const Replayer::Outcome& outcome);
};

} // namespace tensorscope
