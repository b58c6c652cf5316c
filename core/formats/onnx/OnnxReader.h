#pragma once

#include "core/graph/Graph.h"

#include <filesystem>
#include <set>

namespace tensorscope {

class Source;

/// Reads a model's structure. Its weights are read when they are loaded, so it opens even if its external ones are
/// missing. Fails with the file, the cause and the remedy named.
Model readOnnx(const std::filesystem::path& path);
/// The same for a model in memory, which can have no external weights. The name is for messages.
Model readOnnx(std::vector<std::byte> bytes, std::string name);
/// The same for a stream, which is read to its end.
Model readOnnx(std::istream& stream, std::string name);
/// The same for a source that the caller keeps, such as to patch it later.
Model readOnnx(const std::shared_ptr<const Source>& source);
/// The files in which a model says that its external weights are, relative to it.
std::set<std::string> externalLocationsOf(const std::shared_ptr<const Source>& source);
/// Reads a file that holds one TensorProto.
Data readOnnxTensor(const std::filesystem::path& path);

} // namespace tensorscope
