#pragma once

#include "app/media/Detections.h"

/// The part of Findings.h that reads a detector's outputs.
namespace tensorscope {

/// Whether rows of this many numbers, so many of them, are what one of MediaPipe's detectors gives.
bool areAnchoredRows(std::int64_t rows, std::int64_t columns);
/// Whether an output of this shape, without its batch, has a box for each cell of a YOLO's grids over the picture.
bool areGridBoxes(const Shape& shape, QSize picture);
/// YOLOv5 has a row for each box, with its objectness. Later ones have a column, and no objectness. After so many
/// classes, all if that is 0, there may be the coefficients of masks, or key points of so many numbers each.
Detections gridBoxes(
    const Data& output, std::int64_t classes, std::int64_t pointNumbers, QSize picture, double threshold);
/// Rows of corners, as fractions or pixels.
Detections cornerBoxes(
    const Data& rows, const std::vector<Data>& companions, QSize picture, double threshold, bool yFirst);
Detections anchoredBoxes(const Data& rows, const std::vector<Data>& companions, QSize picture, double threshold);
/// Scores as they are if they all lie from 0 to 1, and else through a sigmoid.
std::vector<double> asProbabilities(std::vector<double> scores);

} // namespace tensorscope
