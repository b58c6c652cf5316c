#pragma once

#include "core/formats/Source.h"
#include "core/graph/Graph.h"

#include <filesystem>
#include <iosfwd>

namespace tensorscope {

/// The shards of a model in memory, by their paths in its manifest.
using TfjsShards = std::map<std::string, std::vector<std::byte>>;

/// Whether a file is called .json, or begins as a JSON object does.
bool isTfjs(const Source& source);
/// Whether a JSON file is a model rather than, say, a list of classes. It looks only at the first and last megabyte.
bool holdsTfjsModel(const std::filesystem::path& file);
/// The model.json of a folder, or its only JSON file that is a model; any other path as it is.
std::filesystem::path tfjsFileOf(const std::filesystem::path& path);

/// Reads a graph model or a layers model from its model.json or its folder. Its shards are read when a weight is
/// loaded, so it opens even if they are missing. Fails with the file, the cause and the remedy named.
Model readTfjs(const std::filesystem::path& path);
/// The same for a file that is open. If it is a pipe or memory, the shards are those in the working folder.
Model readTfjs(const Source& json);
/// The same for a model.json in memory, with its shards in memory or in a folder. The name is for messages.
Model readTfjs(std::span<const std::byte> json, const std::string& name, TfjsShards shards);
Model readTfjs(std::span<const std::byte> json, const std::string& name, const std::filesystem::path& folder);
Model readTfjs(std::istream& json, const std::string& name, const std::filesystem::path& folder);

} // namespace tensorscope
