#pragma once

#include "core/graph/Graph.h"

#include <filesystem>

namespace tensorscope {

/// Reads a model's structure. Its weights are read when they are loaded, so it opens even if its external ones are
/// missing. Fails with the file, the cause and the remedy named.
Model readOnnx(const std::filesystem::path& path);
/// The same for a model in memory, which can have no external weights. The name is for messages.
Model readOnnx(std::vector<std::byte> bytes, std::string name);
/// Reads a file that holds one TensorProto.
Data readOnnxTensor(const std::filesystem::path& path);

} // namespace tensorscope
