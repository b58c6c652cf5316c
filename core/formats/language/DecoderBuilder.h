#pragma once

#include "core/formats/language/Settings.h"
#include "core/graph/Graph.h"

namespace tensorscope::language {

/// A file's tensors, by its own names.
struct StoredWeights {
    std::map<std::string, Value> tensors;
    bool isGguf = false;
};

/// The graph of a decoder, from `input_ids` to `logits`, under the names of its modules in transformers. Fails for a
/// weight that is missing, is of another shape than the settings say, or has no place.
Model buildDecoder(const Settings& settings, StoredWeights weights, std::vector<std::int64_t> endTokens);

/// A matrix of 16-bit floats as float32 that stays packed, and any other floating array as float32.
Constant computedInFloat32(const Constant& stored);

} // namespace tensorscope::language
