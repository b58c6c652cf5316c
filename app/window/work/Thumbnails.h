#pragma once

#include "core/inspect/GraphAxes.h"

#include <QImage>

namespace tensorscope {

/// The picture on a box, of a value's tensor or its gradient. It waits for the device.
QImage thumbnailOf(const GraphAxes& axes, ValueId value, const Tensor& tensor);
/// Draws the wanted values' thumbnails, with one wait for the device. Both lists are by value.
void redrawThumbnails(const GraphAxes& axes, std::vector<QImage>& thumbnails, const std::vector<Tensor>& tensors,
    const std::vector<ValueId>& wanted);

} // namespace tensorscope
