#pragma once

#include "core/formats/Npz.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// Whether this is a Candle.js folder or its model.json, which has "chunks" and "layers". Never fails.
bool isCandle(const std::filesystem::path& folderOrModelJson);

/// The weights of a Candle.js folder in the order in which they are stored, under names such as "features.0.weight".
/// Fails with the file named for a chunk that is missing or short, and for sizes that disagree.
std::vector<NamedArray> readCandle(const std::filesystem::path& folderOrModelJson);

/// Writes floating copies of the weights as such a folder, whole or not at all. It replaces only another such folder.
void writeCandle(const std::filesystem::path& folder, std::span<const Value> weights, std::int64_t chunkSize);

} // namespace tensorscope
