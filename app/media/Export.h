#pragma once

#include "app/media/GraphScene.h"
#include "app/media/Palette.h"
#include "core/formats/Destination.h"

namespace tensorscope {

/// Saves a picture as PNG, in one step.
void writePng(const Destination& destination, const QImage& image);

/// Saves the whole graph as SVG or PNG, by the extension. A PNG shrinks to at most 30,000 pixels a side and
/// 100 million in all. Needs a QGuiApplication, for fonts.
void writeGraphPicture(const Destination& destination, const GraphScene& scene, const Palette& palette);

} // namespace tensorscope
