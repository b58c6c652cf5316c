#include "app/media/PlotFile.h"

#include "app/desktop/Strings.h"
#include "app/media/Export.h"
#include "app/media/PlotPainter.h"

#include <QPainter>

namespace tensorscope {

namespace {

Drawable drawableOfPlot(const Plot& plot, const Palette& palette, QSize size, int cell)
{
    return {
        toQt(plot.title), size, [&plot, &palette, area = QRectF({}, size), cell](QPainter& painter, double /*zoom*/) {
            constexpr double border = 14;
            constexpr double typeScale = 1.2;
            painter.fillRect(area, palette.panel);
            PlotPainter(plot, palette, area.adjusted(border, border, -border, -border), typeScale).paint(painter, cell);
        }};
}

} // namespace

QSize sizeOfPlot(const Plot& plot)
{
    constexpr int height = 480;
    return {std::clamp(qRound(PlotPainter::widthFor(plot, height)), height, 2 * height), height};
}

std::string svgOfPlot(const Plot& plot, const Palette& palette, QSize size, int cell)
{
    return drawableOfPlot(plot, palette, size, cell).svg();
}

void writePlot(const Destination& destination, const Plot& plot, const Palette& palette, int cell)
{
    drawableOfPlot(plot, palette, sizeOfPlot(plot), cell).save(destination);
}

} // namespace tensorscope
