#pragma once

#include "core/debug/Run.h"
#include "core/inspect/AxisInfo.h"

namespace tensorscope {

/// The axes of all a graph's tensors, carried from its inputs by the traits of its layers. Immutable.
class GraphAxes {
public:
    GraphAxes() = default;
    /// Takes time in proportion to the graph. The record gives the shapes, and may lack any or all of them. An input
    /// whose axes are not `stated` has those that its first convolution or pool takes, or else a guess.
    GraphAxes(const Graph& graph, const RunRecord& record, const std::map<ValueId, AxisList>& stated = {});

    /// Empty if nothing is known of them. Their sizes are the record's; see fitted() for another run's.
    const AxisList& of(ValueId value) const;

private:
    /// By value. Most layers share their input's.
    std::vector<std::shared_ptr<const AxisList>> m_axes;
};

} // namespace tensorscope
