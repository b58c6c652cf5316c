#pragma once

#include "app/media/Detections.h"
#include "core/formats/Labels.h"

#include <QImage>

class QPainter;

namespace tensorscope {

/// A picture with what was found on it.
struct DetectionScene {
    QImage picture;
    Detections findings;
    Labels labels;
};

/// Fills `area` with the picture. Lines and captions keep their size on the screen, whatever the picture's.
void paintDetections(QPainter& painter, const QRectF& area, const DetectionScene& scene);

} // namespace tensorscope
