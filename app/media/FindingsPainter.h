#pragma once

#include "app/session/Findings.h"
#include "core/formats/Labels.h"

#include <QImage>

class QPainter;

namespace tensorscope {

/// A picture with what was found on it.
struct FindingsScene {
    QImage picture;
    Findings findings;
    Labels labels;
};

/// Fills `area` with the picture. Lines and captions keep their size on the screen, whatever the picture's.
void paintFindings(QPainter& painter, const QRectF& area, const FindingsScene& scene);

} // namespace tensorscope
