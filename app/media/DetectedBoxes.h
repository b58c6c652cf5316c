#pragma once

#include "app/media/Detections.h"

/// The part of Findings.h that reads a detector's outputs.
namespace tensorscope {

/// Whether rows of this many numbers, so many of them, are what one of MediaPipe's detectors gives.
bool areAnchoredRows(std::int64_t rows, std::int64_t columns);
/// Rows of corners, as fractions or pixels.
Detections cornerBoxes(
    const Data& rows, const std::vector<Data>& companions, QSize picture, double threshold, bool yFirst);
Detections anchoredBoxes(const Data& rows, const std::vector<Data>& companions, QSize picture, double threshold);
/// Scores as they are if they all lie from 0 to 1, and else through a sigmoid.
std::vector<double> asProbabilities(std::vector<double> scores);

} // namespace tensorscope
