#pragma once

#include "core/debug/NonFinite.h"
#include "core/diagnose/Problems.h"

namespace tensorscope {

/// The first cell of a trail of NaNs or infinities, and what its layer was given there.
struct Cause {
    std::int64_t cell = -1; ///< -1 if the tensor was not kept
    std::string text; ///< sentences that end in a space; may be empty
};

Cause causeOf(const Graph& graph, const NonFiniteTrail& trail, const TensorSource& tensorOf);

/// The same for the gradient that a layer's backward step gave to one of its inputs.
Cause causeOfGradient(
    const Graph& graph, const Layer& layer, ValueId input, const Tensor& gradient, const TensorSource& tensorOf);

} // namespace tensorscope
