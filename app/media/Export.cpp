#include "app/media/Export.h"

#include "app/media/GraphPainter.h"
#include "app/media/SvgCanvas.h"
#include "core/formats/Files.h"

#include <QBuffer>

#include <cmath>

namespace tensorscope {
namespace {

constexpr double margin = 32;
/// Room for the shapes beside the rightmost edges.
constexpr double labelMargin = 120;

void paintAll(QPaintDevice& device, const GraphScene& scene, const Palette& palette, const QRectF& area, double zoom)
{
    QPainter painter(&device);
    painter.scale(zoom, zoom);
    painter.translate(-area.topLeft());
    painter.fillRect(area, palette.background);
    GraphPainter(painter, scene, palette, zoom).paint(area);
}

} // namespace

void writePng(const Destination& destination, const QImage& image)
{
    QBuffer buffer;
    if (!image.save(&buffer, "PNG"))
        fail("{}: cannot make a picture of {}×{} pixels", destination.path().string(), image.width(), image.height());
    writeFile(destination, std::as_bytes(std::span(buffer.data())));
}

void writeGraphPicture(const Destination& destination, const GraphScene& scene, const Palette& palette)
{
    const auto& layout = scene.layout->layout;
    const QRectF area(-margin, -margin, layout.width + margin + labelMargin, layout.height + 2 * margin);
    if (extensionOf(destination.path()) == ".svg") {
        SvgCanvas svg(area.size().toSize(), "Layer graph");
        paintAll(svg, scene, palette, area, 1);
        writeFile(destination, svg.text());
    } else if (extensionOf(destination.path()) == ".png") {
        const auto zoom = std::min(
            {2.0, 30'000 / std::max(area.width(), area.height()), std::sqrt(1e8 / area.width() / area.height())});
        QImage image((area.size() * zoom).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
        image.fill(palette.background);
        paintAll(image, scene, palette, area, zoom);
        writePng(destination, image);
    } else {
        fail("{}: a graph is saved as .svg or .png", destination.path().string());
    }
}

} // namespace tensorscope
