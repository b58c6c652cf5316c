#pragma once

#include "core/debug/Run.h"

namespace tensorscope {

/// The axes of a tensor that run down and across a picture.
struct PictureAxes {
    int rows = 0;
    int columns = 0;

    auto operator<=>(const PictureAxes&) const = default;
};

/// Follows a tensor's axes back to a convolution, a pool or an input. Nothing for one whose cells are no places in a
/// picture, such as a table of tokens, or of queries and keys.
std::optional<PictureAxes> pictureAxesOf(const Graph& graph, const RunRecord& record, ValueId value);
/// Whether these two of its axes lead back there. They may be one axis, along which the places lie in a line.
bool comeFromPicture(const Graph& graph, const RunRecord& record, ValueId value, PictureAxes axes);

} // namespace tensorscope
