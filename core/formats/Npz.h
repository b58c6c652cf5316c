#pragma once

#include "core/tensor/Data.h"

#include <filesystem>

namespace tensorscope {

struct NamedArray {
    std::string name;
    Data data;
};

/// The arrays of a NumPy archive, compressed or not, in its order.
std::vector<NamedArray> readNpz(const std::filesystem::path& path);

/// Replaces the file in one step. Of arrays with one name, the last is kept.
void writeNpz(const std::filesystem::path& path, std::span<const NamedArray> arrays);

} // namespace tensorscope
