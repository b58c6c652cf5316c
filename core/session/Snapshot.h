#pragma once

#include "core/debug/Timing.h"
#include "core/diagnose/Problems.h"
#include "core/session/Facts.h"
#include "core/session/Setup.h"

namespace tensorscope {

class Recording;

/// The most cells of a tensor that stands on its box; see Presentation::showsValues.
constexpr std::int64_t mostWrittenCells = 4;

/// Such a tensor's values and its gradient so far.
struct Written {
    std::optional<Data> values;
    std::optional<Data> gradient;
};

/// Of a value's gradient once it has one, and else of its tensor.
inline const Image& thumbnailIn(const SharedVector<Image>& forward, const BackwardSnapshot* backprop, ValueId value)
{
    return backprop != nullptr && !backprop->thumbnails[value].isNull() ? backprop->thumbnails[value] : forward[value];
}

/// The passes at one moment. Immutable, so any thread may read it while they go on. It shares with the snapshot before
/// it all that has not changed.
struct Snapshot {
    Setup setup;
    RunRecord record;
    FactList facts;
    /// By value; empty for a constant, and for what has not been computed. Of a run that fills much of its budget, it
    /// has only the inputs, the outputs and small tensors, as it would keep alive what the run drops.
    SharedVector<Tensor> tensors;
    SharedVector<Image> thumbnails; ///< by value
    std::map<ValueId, Written> written;
    LayerId next = noLayer; ///< where it is paused; noLayer at the end
    LayerId last = noLayer; ///< the latest layer that ran or failed
    LayerId firstNonFinite = noLayer;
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
    const Image& thumbnailOf(ValueId value) const { return thumbnailIn(thumbnails, backprop.get(), value); }

    /// These two are for the session's thread alone, and fail if the run has ended. A tensor may take computing.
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
