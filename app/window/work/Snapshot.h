#pragma once

#include "app/media/GraphScene.h"
#include "core/debug/Timing.h"
#include "core/inputs/InputChoices.h"

namespace tensorscope {

class Recording;

/// What a run is made from.
struct Setup {
    std::shared_ptr<const Analysis> analysis;
    std::shared_ptr<const PreparedInputs> inputs;
    std::shared_ptr<Backend> backend;
    std::size_t memoryBudget = Program::unlimited;

    bool operator==(const Setup&) const = default;
};

/// A forward pass at one moment. Immutable, so any thread may read it while the run goes on.
struct Snapshot {
    Setup setup;
    RunRecord record;
    std::vector<Facts> facts; ///< by entry
    /// By value; empty for a constant, and for what has not been computed. Of a run that fills much of its budget, it
    /// has only the inputs, the outputs and small tensors, as it would keep alive what the run drops.
    std::vector<Tensor> tensors;
    std::vector<QImage> thumbnails; ///< by value
    std::map<ValueId, Written> written;
    LayerId next = noLayer; ///< where it is paused; noLayer at the end
    LayerId last = noLayer; ///< the latest layer that ran or failed
    double keptBytes = 0;
    std::shared_ptr<const BackwardSnapshot> backprop; ///< the backward pass, if one has started
    double computedBytes = 0; ///< more than is kept, if the budget has bitten
    double budgetBytes = 0; ///< the setup's, or less on a small device
    int takenOver = 0; ///< layers, from the run before a change
    std::shared_ptr<const Recording> recording; ///< if it was run elsewhere
    std::weak_ptr<Run> run;
    std::shared_ptr<const Timing> timing; ///< whose medians the record has, if it was measured
    std::optional<Roofline> roof;

    /// Where it ran.
    DeviceInfo device() const;
    /// These two are for the engine's lane alone, and fail if the run has ended. A tensor may take computing.
    std::shared_ptr<Run> liveRun() const;
    Tensor fetch(ValueId value) const;
};

/// A part of a snapshot that keeps the whole alive; null without one.
template <typename Whole, typename Part>
std::shared_ptr<const Part> partOf(const std::shared_ptr<const Whole>& whole, Part Whole::* part)
{
    return whole ? std::shared_ptr<const Part>(whole, &((*whole).*part)) : nullptr;
}

} // namespace tensorscope
