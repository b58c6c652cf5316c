#pragma once

#include "core/inspect/Planes.h"

#include <QImage>

namespace tensorscope {

/// The input's picture, dimmed outside a receptive field, with a frame around that. Inside, it glows where the slopes
/// are steep. `reach` is float32 in the input's shape, and so is `slopes` unless it is empty.
QImage drawField(const Data& reach, const Data& slopes, const PlaneAxes& axes, const QImage& picture);

} // namespace tensorscope
