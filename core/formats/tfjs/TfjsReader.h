#pragma once

#include "core/graph/Graph.h"

#include <filesystem>
#include <iosfwd>

namespace tensorscope {

/// The shards of a model in memory, by their paths in its manifest.
using TfjsShards = std::map<std::string, std::vector<std::byte>>;

/// Whether a path is a .json file, or a folder that holds a TensorFlow.js model's.
bool isTfjs(const std::filesystem::path& path);
/// Whether bytes begin as a JSON object does.
bool isTfjs(std::span<const std::byte> bytes);
/// The model.json of a folder, or its only JSON file that is a model; any other path as it is.
std::filesystem::path tfjsFileOf(const std::filesystem::path& path);

/// Reads a graph model or a layers model from its model.json or its folder. Its shards are read when a weight is
/// loaded, so it opens even if they are missing. Fails with the file, the cause and the remedy named.
Model readTfjs(const std::filesystem::path& path);
/// The same for a model.json in memory, with its shards in memory or in a folder. The name is for messages.
Model readTfjs(std::span<const std::byte> json, const std::string& name, TfjsShards shards);
Model readTfjs(std::span<const std::byte> json, const std::string& name, const std::filesystem::path& folder);
Model readTfjs(std::istream& json, const std::string& name, const std::filesystem::path& folder);

} // namespace tensorscope
