#pragma once

#include "core/formats/Npz.h"

namespace tensorscope {

/// Whether this is a Candle.js folder or its model.json, which has "chunks" and "layers". Never fails.
bool isCandle(const std::filesystem::path& folderOrModelJson);

/// The weights of a Candle.js folder in the order in which they are stored, under names such as "features.0.weight".
/// Fails with the file named for a chunk that is missing or short, and for sizes that disagree.
std::vector<NamedArray> readCandle(const std::filesystem::path& folderOrModelJson);

} // namespace tensorscope
