#include "app/media/Heatmap.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

/// The cells that one of several pixels stands for along an axis.
struct Span {
    std::int64_t first;
    std::int64_t end;
    std::int64_t step;

    Span(int start, std::int64_t cells, std::int64_t pixel, std::int64_t pixels, std::int64_t samples)
        : first(start + pixel * cells / pixels), end(start + (pixel + 1) * cells / pixels),
          step((end - first + samples - 1) / samples)
    {
    }
};

} // namespace

QImage drawPlane(const Planes& planes, std::int64_t plane, const QRect& cells, const ColourScale& scale, QSize largest,
    bool areFinite)
{
    const std::int64_t samples = areFinite ? 4 : std::max(cells.width(), cells.height());
    QImage image(cells.size().boundedTo(largest.expandedTo({1, 1})), QImage::Format_ARGB32_Premultiplied);
    const auto values = planes.data().values<float>();
    for (int y = 0; y < image.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
        const Span rows(cells.y(), cells.height(), y, image.height(), samples);
        for (int x = 0; x < image.width(); ++x) {
            const Span columns(cells.x(), cells.width(), x, image.width(), samples);
            std::optional<float> shown;
            for (auto row = rows.first; row < rows.end; row += rows.step) {
                for (auto column = columns.first; column < columns.end; column += columns.step) {
                    const auto position = planes.position(plane, row, column);
                    if (position >= 0
                        && (!shown || std::isnan(values[position]) || std::abs(values[position]) > std::abs(*shown)))
                        shown = values[position];
                }
            }
            line[x] = shown ? scale.colourOf(*shown) : 0;
        }
    }
    return image;
}

QRect cellsOf(const Planes& planes)
{
    return {0, 0, static_cast<int>(planes.columns()), static_cast<int>(planes.rows())};
}

ColourScale scaleOfPlane(const Planes& planes, std::int64_t plane)
{
    const auto summary = planes.summarise(plane);
    return ColourScale::forMany(summary.minimum, summary.maximum, summary.typical, planes.rows() * planes.columns());
}

QImage drawThumbnail(const Data& small)
{
    const Planes planes(small, guessAxes(small.shape()));
    const auto cells = cellsOf(planes);
    return drawPlane(planes, 0, cells, scaleOfPlane(planes, 0), cells.size());
}

} // namespace tensorscope
