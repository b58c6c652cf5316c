#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// Whether a layer has attention weights: it is a softmax between two matrix products, or attention as one operator.
bool attends(const Graph& graph, LayerId layer);

/// The weights of such a layer that is done, as [batch, head, query, key]. Fails if it turns out to have none.
Tensor attentionMaps(Run& run, LayerId layer);

} // namespace tensorscope
