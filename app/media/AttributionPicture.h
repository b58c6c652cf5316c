#pragma once

#include "app/media/ColourScale.h"
#include "core/tensor/Data.h"

#include <QImage>

namespace tensorscope {

/// The scale for an attribution's map. A large one's ends at the 99.5th percentile of its magnitudes, as a few pixels
/// would otherwise leave all the rest black.
ColourScale attributionScale(const Data& map);

/// The map over a grey copy of the picture, which may be null.
QImage drawAttribution(const Data& map, const QImage& picture);

} // namespace tensorscope
