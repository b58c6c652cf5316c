#include "app/media/Export.h"

#include "app/media/GraphPainter.h"
#include "app/media/SvgCanvas.h"
#include "core/formats/Files.h"

#include <QBuffer>

#include <cmath>

namespace tensorscope {

void writePng(const Destination& destination, const QImage& image)
{
    QBuffer buffer;
    if (!image.save(&buffer, "PNG"))
        fail("{}: cannot make a picture of {}×{} pixels", destination.path().string(), image.width(), image.height());
    writeFile(destination, std::as_bytes(std::span(buffer.data())));
}

std::string Drawable::svg() const
{
    SvgCanvas canvas(size.toSize(), title);
    {
        QPainter painter(&canvas);
        paint(painter, 1);
    }
    return canvas.text();
}

void Drawable::save(const Destination& destination) const
{
    if (extensionOf(destination.path()) == ".svg")
        return writeFile(destination, svg());
    if (extensionOf(destination.path()) != ".png")
        fail("{}: a picture is saved as .svg or .png", destination.path().string());
    const auto zoom =
        std::min({2.0, 30'000 / std::max(size.width(), size.height()), std::sqrt(1e8 / size.width() / size.height())});
    QImage image((size * zoom).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
    {
        QPainter painter(&image);
        painter.scale(zoom, zoom);
        paint(painter, zoom);
    }
    writePng(destination, image);
}

Drawable drawableOf(const GraphScene& scene, const Palette& palette)
{
    // Room for the shapes beside the rightmost edges.
    const auto rightMargin = scene.analysis->presentation.showsValues ? 2 * graphMargin : 120;
    const auto& layout = scene.layout->layout;
    const QRectF area(
        -graphMargin, -graphMargin, layout.width + graphMargin + rightMargin, layout.height + 2 * graphMargin);
    return {"Layer graph", area.size(), [&scene, &palette, area](QPainter& painter, double zoom) {
                painter.translate(-area.topLeft());
                painter.fillRect(area.adjusted(0, 0, 1 / zoom, 1 / zoom), palette.background);
                GraphPainter(painter, scene, palette, zoom).paint(area);
            }};
}

Drawable drawableOf(const CardPicture& card, const Palette& palette)
{
    const QSizeF size(CardPicture::usualWidth, card.heightFor(CardPicture::usualWidth));
    return {QString::fromStdString(card.title), size, [&card, &palette, size](QPainter& painter, double /*zoom*/) {
                painter.fillRect(QRectF({}, size), palette.panel);
                card.paint(painter, palette, size.width());
            }};
}

} // namespace tensorscope
