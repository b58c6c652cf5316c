#pragma once

#include "app/media/GraphScene.h"
#include "app/session/InputChoices.h"

namespace tensorscope {

/// What a run is made from.
struct Setup {
    std::shared_ptr<const Study> study;
    std::shared_ptr<const PreparedInputs> inputs;
    std::shared_ptr<Backend> backend;

    bool operator==(const Setup&) const = default;
};

/// A forward pass at one moment. Immutable, so any thread may read it while the run goes on.
struct Snapshot {
    Setup setup;
    RunRecord record;
    std::vector<Facts> facts; ///< by entry
    std::vector<Tensor> tensors; ///< by value; empty for a constant, and for what has not been computed
    std::vector<QImage> thumbnails; ///< by value
    std::map<ValueId, Written> written;
    LayerId next = noLayer; ///< where it is paused; noLayer at the end
    LayerId last = noLayer; ///< the latest layer that ran or failed
    double keptBytes = 0;
    std::shared_ptr<const Wave> wave; ///< the backward pass, if one has started
};

/// A part of a snapshot that keeps the whole alive; null without one.
template <typename Whole, typename Part>
std::shared_ptr<const Part> partOf(const std::shared_ptr<const Whole>& whole, Part Whole::* part)
{
    return whole ? std::shared_ptr<const Part>(whole, &((*whole).*part)) : nullptr;
}

} // namespace tensorscope
