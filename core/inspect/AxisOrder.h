#pragma once

#include "core/graph/Graph.h"
#include "core/inspect/Planes.h"

namespace tensorscope {

/// What the convolutions and pools nearest to a value say of its axes, if it is in a TensorFlow.js model. A weight of
/// theirs counts as ChannelsLast, as its window comes first.
AxisOrder axisOrderOf(const Graph& graph, ValueId value);

} // namespace tensorscope
