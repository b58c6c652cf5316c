#pragma once

#include "core/operators/Traits.h"

namespace tensorscope {

/// Puts every layer in a mode, those of subgraphs too. A layer whose statistics are not constants of the graph itself
/// stays in Mode::Eval. Fails for a layer that cannot be trained as its authors meant.
std::vector<StatisticUpdate> enterMode(Graph& graph, Mode mode);

} // namespace tensorscope
