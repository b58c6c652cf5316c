#include "app/media/Heatmap.h"

#include <QPainter>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tensorscope {

QImage drawPlane(const Planes& planes, std::int64_t plane, const QRect& cells, const ColourScale& scale, QSize largest)
{
    QImage image(cells.size().boundedTo(largest.expandedTo({1, 1})), QImage::Format_ARGB32_Premultiplied);
    const auto values = planes.data().values<float>();
    const auto rowAt = [&](std::int64_t y) { return cells.y() + y * cells.height() / image.height(); };
    const auto columnAt = [&](std::int64_t x) { return cells.x() + x * cells.width() / image.width(); };
    for (int y = 0; y < image.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
        const auto [top, bottom] = std::pair(rowAt(y), rowAt(y + 1));
        for (int x = 0; x < image.width(); ++x) {
            const auto [left, right] = std::pair(columnAt(x), columnAt(x + 1));
            std::optional<float> shown;
            for (auto row = top; row < bottom; ++row) {
                for (auto column = left; column < right; ++column) {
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
    const auto count = static_cast<double>(values.finiteCount());
    const auto typical =
        std::hypot(values.mean, values.deviation) * std::sqrt(count / (count - static_cast<double>(values.zeros)));
    return ColourScale::forMany(values.minimum, values.maximum, typical, values.count);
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
            drawPlane(tile.planes, 0, cellsOf(tile.planes), scale, size));
    }
    return sheet;
}

} // namespace tensorscope
