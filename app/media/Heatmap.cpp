#include "app/media/Heatmap.h"

#include "app/desktop/PictureFile.h"
#include <QPainter>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tensorscope {
namespace {

/// Among so many samples along each side of some cells: a NaN, or else the furthest from zero.
std::optional<float> furthestIn(const Planes& planes, std::int64_t plane, const QRect& cells, QSize samples)
{
    const auto values = planes.data().values<float>();
    const QSize step((cells.width() - 1) / samples.width() + 1, (cells.height() - 1) / samples.height() + 1);
    std::optional<float> found;
    for (auto row = cells.top(); row <= cells.bottom(); row += step.height()) {
        for (auto column = cells.left(); column <= cells.right(); column += step.width()) {
            const auto at = planes.position(plane, row, column);
            if (at >= 0 && (!found || std::isnan(values[at]) || std::abs(values[at]) > std::abs(*found)))
                found = values[at];
        }
    }
    return found;
}

} // namespace

QImage drawPlane(const Planes& planes, std::int64_t plane, const QRect& cells, const ColourScale& scale, QSize largest,
    QSize samples)
{
    QImage image(cells.size().boundedTo(largest.expandedTo({1, 1})), QImage::Format_ARGB32_Premultiplied);
    const auto outlying = 1.5 * std::max(-scale.low(), scale.high());
    const auto cornerOf = [&](std::int64_t x, std::int64_t y) {
        return cells.topLeft()
            + QPoint(static_cast<int>(x * cells.width() / image.width()),
                static_cast<int>(y * cells.height() / image.height()));
    };
    for (int y = 0; y < image.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
        for (int x = 0; x < image.width(); ++x) {
            const QRect under(cornerOf(x, y), cornerOf(x + 1, y + 1) - QPoint(1, 1));
            auto shown = furthestIn(planes, plane, under, under.size());
            if (shown && std::abs(*shown) < outlying && under.size().boundedTo(samples) != under.size())
                shown = furthestIn(planes, plane, under, samples);
            line[x] = shown ? scale.colourOf(*shown) : 0;
        }
    }
    return image;
}

QImage drawTile(
    const TensorTile& tile, std::int64_t plane, const QRect& blocks, const ColourScale& scale, QSize largest)
{
    const QSize samples(tile.range.block[2] > 1 ? 2 : 4, tile.range.block[1] > 1 ? 2 : 4);
    return drawPlane(tile.planes, plane - tile.range.first[0], blocks, scale, largest, samples);
}

QRect cellsOf(const PlaneLayout& planes)
{
    return {0, 0, static_cast<int>(planes.columns()), static_cast<int>(planes.rows())};
}

TileRange rangeOf(std::int64_t plane, const QRect& cells, QSize pixels)
{
    const auto block = [](int length, int room) {
        return std::bit_floor<unsigned>(std::max(1, length / std::max(1, room)));
    };
    return {{plane, cells.y(), cells.x()}, {1, cells.height(), cells.width()},
        {1, block(cells.height(), pixels.height()), block(cells.width(), pixels.width())}};
}

ColourScale scaleOf(const Statistics& values)
{
    return ColourScale::forMany(values.minimum, values.maximum, typicalOf(values), values.count);
}

ColourScale scaleOf(const Data& floats)
{
    auto least = std::numeric_limits<double>::infinity();
    auto most = -least;
    double squares = 0;
    double nonZeros = 0;
    for (const double value : floats.values<float>()) {
        if (std::isfinite(value)) {
            least = std::min(least, value);
            most = std::max(most, value);
            squares += value * value;
            nonZeros += value != 0 ? 1 : 0;
        }
    }
    return ColourScale::forMany(least, most, std::sqrt(squares / nonZeros), floats.size());
}

QImage drawThumbnail(const Data& small)
{
    const Planes planes(small, guessAxes(small.shape()));
    const auto cells = cellsOf(planes);
    return drawPlane(planes, 0, cells, scaleOf(small), cells.size());
}

Image thumbnailPainter(const Data& small)
{
    return imageOf(drawThumbnail(small));
}

QImage drawSheet(const TensorView& view, std::span<const std::int64_t> planes, bool sharedScale)
{
    constexpr int comfortableSide = 1024;
    constexpr int longestSide = 8192;
    const auto cells = cellsOf(view.planes());
    const auto across = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(planes.size()))));
    const auto down = (static_cast<int>(planes.size()) + across - 1) / across;
    const auto zoom = std::max(1, comfortableSide / across / std::max(cells.width(), cells.height()));
    const auto limit = std::max(1, longestSide / across);
    const auto size = (cells.size() * zoom).boundedTo({limit, limit});
    const auto gap = planes.size() > 1 ? 2 : 0;

    QImage sheet(across * (size.width() + gap) - gap, down * (size.height() + gap) - gap, QImage::Format_ARGB32);
    sheet.fill(Qt::transparent);
    QPainter painter(&sheet);
    for (int i = 0; i < std::ssize(planes); ++i) {
        const auto scale = scaleOf(sharedScale ? view.statistics() : view.statisticsOf(planes[i]));
        const auto tile = view.tile(rangeOf(planes[i], cells, size));
        painter.drawImage(QRect({i % across * (size.width() + gap), i / across * (size.height() + gap)}, size),
            drawTile(tile, planes[i], cellsOf(tile.planes), scale, size));
    }
    return sheet;
}

} // namespace tensorscope
