#pragma once

#include "core/formats/Npz.h"
#include "core/formats/Source.h"
#include "core/graph/Graph.h"

namespace tensorscope {

/// The tensors of a file in the order in which they are stored, each read when it is loaded. One of a type that cannot
/// be computed with has no constant.
std::vector<Value> openSafetensors(const std::filesystem::path& path);
std::vector<Value> openSafetensors(const std::shared_ptr<const Source>& source);

/// The same, all read. Fails for a tensor of a type that cannot be computed with.
std::vector<NamedArray> readSafetensors(const std::filesystem::path& path);

/// Replaces the file in one step. Fails if two arrays have one name.
void writeSafetensors(const Destination& destination, std::span<const NamedArray> arrays);

} // namespace tensorscope
