#include "app/media/PlotFile.h"

#include "app/desktop/Strings.h"
#include "app/media/Export.h"
#include "app/media/PlotPainter.h"
#include "app/media/SvgCanvas.h"
#include "core/formats/Files.h"

#include <QPainter>

namespace tensorscope {

namespace {

void paintWholePlot(QPaintDevice& device, const Plot& plot, const Palette& palette, QSize size, int cell)
{
    constexpr double border = 14;
    constexpr double typeScale = 1.2;
    QPainter painter(&device);
    const QRectF area({}, size);
    painter.fillRect(area, palette.panel);
    PlotPainter(plot, palette, area.adjusted(border, border, -border, -border), typeScale).paint(painter, cell);
}

} // namespace

QSize sizeOfPlot(const Plot& plot)
{
    constexpr int height = 480;
    return {std::clamp(qRound(PlotPainter::widthFor(plot, height)), height, 2 * height), height};
}

std::string svgOfPlot(const Plot& plot, const Palette& palette, QSize size, int cell)
{
    SvgCanvas svg(size, toQt(plot.title));
    paintWholePlot(svg, plot, palette, size, cell);
    return svg.text();
}

void writePlot(const Destination& destination, const Plot& plot, const Palette& palette, int cell)
{
    const auto size = sizeOfPlot(plot);
    if (extensionOf(destination.path()) == ".svg") {
        writeFile(destination, svgOfPlot(plot, palette, size, cell));
    } else if (extensionOf(destination.path()) == ".png") {
        QImage image(2 * size, QImage::Format_RGB32);
        image.setDevicePixelRatio(2);
        paintWholePlot(image, plot, palette, size, cell);
        writePng(destination, image);
    } else {
        fail("{}: a plot is saved as .svg or .png", destination.path().string());
    }
}

} // namespace tensorscope
