#pragma once

#include "core/debug/NonFinite.h"
#include "core/diagnose/Problems.h"

namespace tensorscope {

/// The first cell of an outbreak, and what its layer was given there.
struct Cause {
    std::int64_t cell = -1; ///< -1 if the tensor was not kept
    std::string text; ///< sentences that end in a space; may be empty
};

Cause causeOf(const Graph& graph, const Outbreak& outbreak, const TensorSource& tensorOf);

} // namespace tensorscope
