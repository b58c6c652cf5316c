#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Tensor.h"

#include <QImage>

namespace tensorscope {

/// The picture on a box, of a value's tensor or its gradient. It waits for the device.
QImage thumbnailOf(const Graph& graph, ValueId value, const Tensor& tensor);
/// Draws the wanted values' thumbnails, with one wait for the device. Both lists are by value.
void redrawThumbnails(const Graph& graph, std::vector<QImage>& thumbnails, const std::vector<Tensor>& tensors,
    const std::vector<ValueId>& wanted);

} // namespace tensorscope
