#pragma once

#include "core/formats/Destination.h"
#include "core/tensor/Data.h"

#include <filesystem>

namespace tensorscope {

/// A NumPy array of any numeric type, order and endianness. Errors begin with `name`.
Data parseNpy(std::span<const std::byte> bytes, std::string_view name);
Data readNpy(const std::filesystem::path& path);
/// How long the file should be that begins so. Fails likewise unless its header is there and sound.
std::size_t statedNpySize(std::span<const std::byte> start, std::string_view name);

/// What comes before the values of an array that is not bfloat16.
std::string npyHeader(const Data& stored);
/// The contents of a .npy file. NumPy has no bfloat16, which becomes float32.
std::string toNpy(const Data& data);
void writeNpy(const Destination& destination, const Data& data);

} // namespace tensorscope
