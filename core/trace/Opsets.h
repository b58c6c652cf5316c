#pragma once

#include "core/graph/Graph.h"

namespace tensorscope {

/// A file has one version of each vocabulary, and a trace may mix a loaded model's layers with newer ones. This
/// rewrites the older layers and sets Model::vocabularies. Fails, naming the layer, for one that it cannot rewrite.
void bringToOneOpset(Model& model);

} // namespace tensorscope
