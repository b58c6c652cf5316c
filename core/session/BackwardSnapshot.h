#pragma once

#include "core/backward/BackwardRun.h"
#include "core/inspect/Image.h"

namespace tensorscope {

/// A backward pass at one moment. Immutable, so any thread may read it while the pass goes on.
struct BackwardSnapshot {
    BackwardSnapshot(BackwardRun& pass, std::shared_ptr<const BackwardPlan> shared,
        std::shared_ptr<const Objective> target, double targetValue);

    int position() const { return static_cast<int>(record.steps.size()); }
    int length() const { return static_cast<int>(plan.layers.size()); }
    /// The layers of the next and of the latest step; noLayer if there is none.
    LayerId next() const { return position() < length() ? plan.layers[position()] : noLayer; }
    LayerId last() const { return position() > 0 ? plan.layers[position() - 1] : noLayer; }
    /// Null if it has not been taken.
    const LayerStep* stepAt(LayerId layer) const;
    bool isComplete(ValueId value) const { return record.arrived[value] >= plan.uses[value]; }
    /// The norm of what has come back to a value from a layer or, for one past the last, from the objective.
    std::optional<double> flowTo(ValueId value, LayerId from) const;
    /// A norm's place from 0 to 1 on a logarithmic scale, which spans the activations' gradients so far.
    double shareOf(double norm) const;

    std::shared_ptr<const Objective> objective; ///< the same one throughout a pass
    double objectiveValue;
    std::shared_ptr<const BackwardPlan> sharedPlan; ///< likewise
    const BackwardPlan& plan = *sharedPlan;
    BackwardRecord record;
    SharedVector<Tensor> sums; ///< by value
    SharedVector<Image> thumbnails; ///< likewise
    /// Powers of ten below and above the norms of the activations' gradients.
    int lowestPower = 0;
    int highestPower = 1;
};

} // namespace tensorscope
