#pragma once

#include "app/media/CardPicture.h"
#include "app/media/GraphScene.h"
#include "app/media/Palette.h"
#include "core/formats/Destination.h"

namespace tensorscope {

/// Saves a picture as PNG, in one step.
void writePng(const Destination& destination, const QImage& image);

/// Something to save, which paints itself into an area from the origin. It is told the pixels to a unit.
struct Drawable {
    QString title;
    QSizeF size;
    std::function<void(QPainter&, double)> paint;

    /// The whole file. It needs a QGuiApplication, for fonts, as all that follows does.
    std::string svg() const;
    /// As SVG or PNG, by the extension. A PNG shrinks to at most 30,000 pixels a side and 100 million in all.
    void save(const Destination& destination) const;
};

/// These two refer to their arguments.
Drawable drawableOf(const GraphScene& scene, const Palette& palette);
Drawable drawableOf(const CardPicture& card, const Palette& palette);
/// Where the layout's origin lies in the first of those.
constexpr double graphMargin = 32;

} // namespace tensorscope
