#pragma once

#include "core/graph/Graph.h"

#include <filesystem>

namespace tensorscope {

/// The tensors in a file that holds the SequenceProto or the OptionalProto of a value, or the one of any other's
/// TensorProto. Nothing for an optional without a value.
std::optional<std::vector<Data>> readOnnxTensors(const std::filesystem::path& path, const Value& value);

} // namespace tensorscope
