#pragma once

#include "core/inspect/GraphAxes.h"

/// The tokens of a vision transformer.
namespace tensorscope {

/// Which tokens of a tensor of three axes are a picture's patches, row by row. The others are class, distillation or
/// register tokens.
struct PatchGrid {
    std::int64_t tokenAxis = 1;
    std::int64_t channelAxis = 2;
    std::int64_t tokens = 0;
    std::int64_t first = 0; ///< patch among them
    std::int64_t rows = 0;
    std::int64_t columns = 0;

    /// From a vector with a number for each token, the matrix of the patches'.
    Data laidOut(const Data& byToken) const;
};

/// Nothing unless the tensor has a token for each patch of a picture.
std::optional<PatchGrid> patchGridOf(const AxisList& axes);

/// The tokens that a layer's queries, keys and values are projected from, or the last before it that any weights are
/// applied to; noValue if they are no patches.
ValueId tokensAttendedBy(const Graph& graph, const GraphAxes& axes, LayerId layer);

} // namespace tensorscope
