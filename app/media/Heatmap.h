#pragma once

#include "app/media/ColourScale.h"
#include "core/inspect/Image.h"
#include "core/inspect/TensorView.h"

#include <QImage>

namespace tensorscope {

/// Some cells of one plane of a float32 array, a pixel each. Where that would exceed `largest`, a pixel stands for
/// several cells. It shows one that is not finite or far beyond the scale, or else the furthest from zero among so many
/// samples along each side.
QImage drawPlane(const Planes& planes, std::int64_t plane, const QRect& cells, const ColourScale& scale, QSize largest,
    QSize samples = {INT_MAX, INT_MAX});
/// The same for some blocks of a tile, with up to 4×4 of the tensor's cells as samples.
QImage drawTile(
    const TensorTile& tile, std::int64_t plane, const QRect& blocks, const ColourScale& scale, QSize largest);

/// All of a plane's cells.
QRect cellsOf(const PlaneLayout& planes);
/// Some cells of a plane, in blocks that are no larger than a pixel.
TileRange rangeOf(std::int64_t plane, const QRect& cells, QSize pixels);

/// The scale that spans the finite values.
ColourScale scaleOf(const Statistics& values);
ColourScale scaleOf(const Data& floats);

/// The result of thumbnail(), on its own scale.
QImage drawThumbnail(const Data& small);
/// The same as a session's ThumbnailPainter.
Image thumbnailPainter(const Data& small);
/// Planes side by side in one picture, each cell a square of whole pixels. It uses the view's backend.
QImage drawSheet(const TensorView& view, std::span<const std::int64_t> planes, bool sharedScale);

} // namespace tensorscope
