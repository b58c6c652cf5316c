#pragma once

#include "app/media/ColourScale.h"
#include "core/inspect/Planes.h"

#include <QImage>

namespace tensorscope {

/// Some cells of one plane of a float32 array, a pixel each. Where that would exceed `largest`, a pixel stands for
/// several cells, and shows one that is not finite or else the one furthest from zero. If all are known to be
/// finite, it samples at most 4×4 of them.
QImage drawPlane(const Planes& planes, std::int64_t plane, const QRect& cells, const ColourScale& scale, QSize largest,
    bool areFinite = false);

/// All of a plane's cells.
QRect cellsOf(const Planes& planes);

/// The scale that spans one plane's finite values.
ColourScale scaleOfPlane(const Planes& planes, std::int64_t plane);

/// The result of thumbnail(), on its own scale.
QImage drawThumbnail(const Data& small);

} // namespace tensorscope
