#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// NaNs or infinities that begin at one layer.
struct NonFiniteTrail {
    LayerId origin = noLayer;
    ValueId value = noValue; ///< the origin's output that has them
    std::vector<LayerId> path; ///< the later layers that hand them on
    bool reachesOutput = false;
};

/// The trails that matter, in the order of their layers. Left out are those that a model makes on purpose: a mask's
/// infinities, and whatever ends in a softmax, a selection or a test for it without reaching an output. A NaN that is
/// made of a mask begins where it is made. Needs statistics.
std::vector<NonFiniteTrail> nonFiniteTrailsIn(const Graph& graph, const RunRecord& record);

/// By value: whether one of those trails is made of it or reaches it. Any other infinity is meant.
std::vector<bool> valuesOnNonFiniteTrails(const Graph& graph, const RunRecord& record);

} // namespace tensorscope
