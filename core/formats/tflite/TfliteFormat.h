#pragma once

#include "core/formats/Source.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// Its weights are read when they are needed. Fails with the file and the cause named.
Model readTflite(const std::shared_ptr<const Source>& source);

/// The names that its tensors have in the model, by their numbers in the file, as "SUBGRAPH:TENSOR".
std::map<std::string, std::string> tfliteTensorNames(const Source& source);

} // namespace tensorscope
