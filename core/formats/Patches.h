#pragma once

#include "core/formats/Npz.h"

#include <map>

namespace tensorscope {

/// Where a file has a weight's values, densely and in the machine's byte order.
struct StoredPlace {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    DType dtype = DType::Float32;
};

/// Writes weights over their old values in a file's bytes, in the types that they have there. Fails for one that has no
/// place, and for one that shares its place with a weight that is to have other values.
void patchWeights(std::span<std::byte> file, const std::map<std::string, StoredPlace>& places,
    const std::vector<NamedArray>& weights);

} // namespace tensorscope
