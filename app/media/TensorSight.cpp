#include "app/media/TensorSight.h"

#include "core/inspect/Figures.h"

#include <QPainter>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

namespace tensorscope {

TensorSight::TensorSight(Data values, Backend& host)
    : exact(std::move(values)), floats(exact.dtype() == DType::Float32 ? exact : exact.converted(DType::Float32))
{
    if (exact.size() == 0)
        return;
    const auto tensor = Tensor::from(exact, host);
    statistics = host.statistics({&tensor, 1}).front();
    if (statistics.finiteCount() > 0)
        histogram = host.histogram(tensor, statistics.minimum, statistics.maximum, bins);
}

TensorSight::TensorSight(const QuantisedValues& values, bool real, Backend& host)
    : TensorSight(real ? values.real : values.integers, host)
{
    quantised = values;
}

void TensorSight::arrange(const PlaneAxes& axes)
{
    planes = Planes(floats, axes);
    summaries.clear();
    for (std::int64_t plane = 0; plane < planes.count(); ++plane)
        summaries.push_back(planes.summarise(plane));
}

std::vector<std::int64_t> TensorSight::ordered(PlaneOrder order) const
{
    std::vector<std::int64_t> positions(summaries.size());
    std::iota(positions.begin(), positions.end(), 0);
    if (order == PlaneOrder::Index)
        return positions;
    std::ranges::stable_sort(positions, {}, [&](std::int64_t plane) {
        const auto& summary = summaries[plane];
        const auto key = order == PlaneOrder::Peak ? -summary.maximum
            : order == PlaneOrder::Strongest       ? -summary.meanMagnitude
                                                   : summary.meanMagnitude;
        // A plane without one finite value is worth seeing first.
        return std::isnan(key) ? -std::numeric_limits<double>::infinity() : key;
    });
    return positions;
}

ColourScale TensorSight::scale(std::optional<std::int64_t> plane) const
{
    if (plane) {
        const auto& summary = summaries[*plane];
        return ColourScale::forMany(
            summary.minimum, summary.maximum, summary.typical, planes.rows() * planes.columns());
    }
    const auto& all = statistics;
    const auto count = static_cast<double>(all.finiteCount());
    const auto typical =
        std::hypot(all.mean, all.deviation) * std::sqrt(count / (count - static_cast<double>(all.zeros)));
    return ColourScale::forMany(all.minimum, all.maximum, typical, all.count);
}

std::string TensorSight::indexText(std::int64_t position) const
{
    return fmt::format("[{}]", fmt::join(planes.indexOf(position), ", "));
}

std::string TensorSight::cellText(std::int64_t position) const
{
    if (quantised) {
        return fmt::format("{} = {} → {}", indexText(position), exactText(quantised->integers, position),
            exactText(quantised->real, position));
    }
    return indexText(position) + " = " + exactText(exact, position);
}

QImage drawSheet(const TensorSight& sight, std::span<const std::int64_t> planes, bool sharedScale)
{
    constexpr int comfortableSide = 1024;
    constexpr int longestSide = 8192;
    const auto cells = cellsOf(sight.planes);
    const auto across = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(planes.size()))));
    const auto down = (static_cast<int>(planes.size()) + across - 1) / across;
    const auto zoom = std::max(1, comfortableSide / across / std::max(cells.width(), cells.height()));
    const auto limit = std::max(1, longestSide / across);
    const auto tile = (cells.size() * zoom).boundedTo({limit, limit});
    const auto gap = planes.size() > 1 ? 2 : 0;

    QImage sheet(across * (tile.width() + gap) - gap, down * (tile.height() + gap) - gap, QImage::Format_ARGB32);
    sheet.fill(Qt::transparent);
    QPainter painter(&sheet);
    for (int i = 0; i < std::ssize(planes); ++i) {
        const auto scale = sharedScale ? sight.scale() : sight.scale(planes[i]);
        painter.drawImage(QRect({i % across * (tile.width() + gap), i / across * (tile.height() + gap)}, tile),
            drawPlane(sight.planes, planes[i], cells, scale, tile, sight.statistics.allFinite()));
    }
    return sheet;
}

} // namespace tensorscope
