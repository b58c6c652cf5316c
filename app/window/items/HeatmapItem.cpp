#include "app/window/items/HeatmapItem.h"

#include <QPainter>
#include <QQuickWindow>

#include <cmath>

namespace tensorscope {

void HeatmapItem::setProbe(TensorProbe* probe)
{
    if (m_probe)
        m_probe->disconnect(this);
    m_probe = probe;
    const auto notice = [this] {
        reconsider();
        refresh();
    };
    if (probe != nullptr)
        connect(probe, &TensorProbe::changed, this, notice);
    notice();
    Q_EMIT probeChanged();
}

double HeatmapItem::aspect() const
{
    const auto natural = static_cast<double>(planes().columns()) / static_cast<double>(planes().rows());
    // A row that has a word needs the height for it.
    constexpr double linesInASquare = 16;
    if (m_probe->view()->labelsAlong(planes().axes().rows) != nullptr)
        return std::clamp(natural, 0.25, std::clamp(linesInASquare / static_cast<double>(planes().rows()), 1.0, 4.0));
    return std::clamp(natural, 0.25, planes().rows() == 1 ? 6.0 : 4.0);
}

QRect HeatmapItem::cellsIn(const QRectF& place, const QRectF& area) const
{
    const auto all = cellsOf(planes());
    const auto column = [&](double x) { return std::clamp((x - place.x()) / place.width(), 0.0, 1.0) * all.width(); };
    const auto row = [&](double y) { return std::clamp((y - place.y()) / place.height(), 0.0, 1.0) * all.height(); };
    return QRectF(QPointF(column(area.left()), row(area.top())), QPointF(column(area.right()), row(area.bottom())))
        .toAlignedRect()
        .intersected(all);
}

QRectF HeatmapItem::rectOfCells(const QRectF& place, const QRect& cells) const
{
    const auto across = place.width() / static_cast<double>(planes().columns());
    const auto down = place.height() / static_cast<double>(planes().rows());
    return {
        place.x() + cells.x() * across, place.y() + cells.y() * down, cells.width() * across, cells.height() * down};
}

std::int64_t HeatmapItem::positionAt(std::int64_t plane, const QRectF& place, QPointF point) const
{
    const auto cell = cellsIn(place, QRectF(point, QSizeF(1e-3, 1e-3)));
    return place.contains(point) && !cell.isEmpty() ? planes().position(plane, cell.y(), cell.x()) : -1;
}

void HeatmapItem::paintPlane(QPainter& painter, std::int64_t plane, const QRectF& place, const QRectF& clip) const
{
    const auto cells = cellsIn(place, clip);
    if (cells.isEmpty())
        return;
    const auto pixelsOf = [&](const QRectF& rect) {
        return (rect.size() * window()->effectiveDevicePixelRatio()).toSize();
    };
    const auto& tile = m_probe->tiles().tileFor(rangeOf(plane, cells, pixelsOf(rectOfCells(place, cells))));
    const auto& [first, size, block] = tile.range;
    const auto toCells =
        QTransform::fromTranslate(qreal(first[2]), qreal(first[1])).scale(qreal(block[2]), qreal(block[1]));
    const auto blocks = toCells.inverted().mapRect(QRectF(cells)).toAlignedRect() & cellsOf(tile.planes);
    const auto target = rectOfCells(place, toCells.mapRect(blocks) & cellsOf(planes()));
    const auto image = drawTile(tile, plane, blocks, m_probe->scaleOfPlane(plane), pixelsOf(target));
    if (const auto underlay = m_probe->underlay(); !underlay.isNull()) {
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.drawImage(place, underlay);
        painter.setOpacity(0.68);
    }
    painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
    painter.drawImage(target, image);
    painter.setOpacity(1);
}

} // namespace tensorscope
