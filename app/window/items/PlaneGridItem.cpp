#include "app/window/items/PlaneGridItem.h"

#include <QPainter>

#include <cmath>

namespace tensorscope {
namespace {

constexpr double gap = 5;
constexpr double barWidth = 8;

} // namespace

/// The largest tiles with which all fit, or else the smallest that are allowed, beside a scroll bar.
PlaneGridItem::Grid PlaneGridItem::grid() const
{
    const auto with = [&](int across, double room) {
        const auto side = std::max(1.0, std::floor((room + gap) / across - gap));
        const QSizeF tile(side, std::max(1.0, std::round(side / aspect())));
        const int down = (probe()->planeCount() + across - 1) / across;
        return Grid{across, tile, down * (tile.height() + gap) - gap};
    };
    const auto most = std::max(1, static_cast<int>((width() + gap) / (m_smallestTile * std::sqrt(aspect()) + gap)));
    for (int across = 1; across <= most + 1; ++across) {
        // Tiles may shrink to the height, as long as they stay larger than with another column.
        const int down = (probe()->planeCount() + across - 1) / across;
        const auto side = std::floor(std::floor((height() + gap) / down - gap) * aspect());
        const auto fitted = with(across, std::min(width(), across * (side + gap) - gap));
        if (fitted.height <= height() && fitted.tile.width() >= with(across + 1, width()).tile.width())
            return fitted;
    }
    return with(most, width() - barWidth);
}

QRectF PlaneGridItem::rectOfTile(const Grid& grid, int tile) const
{
    const int row = tile / grid.across;
    return {{tile % grid.across * (grid.tile.width() + gap), row * (grid.tile.height() + gap) - std::round(m_offset)},
        grid.tile};
}

int PlaneGridItem::tileAt(QPointF place) const
{
    if (!isReady())
        return -1;
    const auto tiles = grid();
    const auto column = static_cast<int>(place.x() / (tiles.tile.width() + gap));
    const auto tile = static_cast<int>((place.y() + m_offset) / (tiles.tile.height() + gap)) * tiles.across + column;
    return column < tiles.across && tile >= 0 && tile < probe()->planeCount() ? tile : -1;
}

void PlaneGridItem::paint(QPainter* painter)
{
    if (!isReady())
        return;
    const auto tiles = grid();
    m_offset = std::clamp(m_offset, 0.0, std::max(0.0, tiles.height - height()));
    painter->setFont(figureFont(10));
    for (auto tile = std::max(0, tileAt({0, 0})); tile < probe()->planeCount(); ++tile) {
        const auto rect = rectOfTile(tiles, tile);
        if (rect.top() > height())
            break;
        const auto plane = probe()->sequence()[tile];
        paintPlane(*painter, plane, rect, rect);
        if (tile == m_hovered
            || ((probe()->order() != 0 || workbench().inspector()->tab() == Inspector::Attention)
                && rect.width() > 40)) {
            const auto number = QString::number(plane);
            const QRectF tag(rect.topLeft(), QSizeF(painter->fontMetrics().horizontalAdvance(number) + 6, 14));
            painter->fillRect(tag, QColor(0, 0, 0, 150));
            painter->setPen(Qt::white);
            painter->drawText(tag, Qt::AlignCenter, number);
        }
        // Zero is nearly the dark theme's own colour, so that without a frame quiet planes would run together.
        if (tile == m_hovered || rect.width() > 30) {
            painter->setPen(tile == m_hovered ? colours().blue : withAlpha(colours().edge, 0.45));
            painter->drawRect(rect.adjusted(0.5, 0.5, -0.5, -0.5));
        }
    }
    if (tiles.height > height()) {
        const auto length = std::max(24.0, height() * height() / tiles.height);
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(colours().edge);
        painter->drawRoundedRect(
            QRectF(width() - 4, m_offset / (tiles.height - height()) * (height() - length), 4, length), 2, 2);
    }
}

void PlaneGridItem::reconsider()
{
    if (!isReady())
        return;
    if (const auto count = probe()->planeCount(); std::exchange(m_count, count) != count)
        m_offset = 0;
}

QString PlaneGridItem::hover(std::optional<QPointF> place)
{
    const auto tile = place ? tileAt(*place) : -1;
    if (std::exchange(m_hovered, tile) != tile)
        update();
    if (!place || tile < 0)
        return {};
    const auto position = positionAt(probe()->sequence()[tile], rectOfTile(grid(), tile), *place);
    return position < 0 ? QString() : probe()->tiles().cellText(position);
}

void PlaneGridItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    if (const auto tile = tileAt(place); tile >= 0)
        probe()->setPlane(static_cast<int>(probe()->sequence()[tile]));
}

void PlaneGridItem::scrollTo(double offset)
{
    if (isReady())
        m_offset = std::clamp(offset, 0.0, std::max(0.0, grid().height - height()));
    refresh();
    if (auto* other = twin<PlaneGridItem>()) {
        other->m_offset = m_offset;
        other->m_smallestTile = m_smallestTile;
        other->refresh();
    }
}

void PlaneGridItem::drag(QPointF place, QPointF moved)
{
    const bool onBar = isReady() && place.x() > width() - 2 * barWidth;
    scrollTo(m_offset + moved.y() * (onBar ? grid().height / height() : -1));
}

void PlaneGridItem::wheelEvent(QWheelEvent* event)
{
    if (event->modifiers().testFlag(Qt::ControlModifier))
        m_smallestTile = std::clamp(m_smallestTile * zoomOf(*event), 14.0, 300.0);
    scrollTo(m_offset - (event->modifiers().testFlag(Qt::ControlModifier) ? 0 : scrollOf(*event).y()));
}

void PlaneGridItem::keyPressEvent(QKeyEvent* event)
{
    const auto key = event->key();
    if (!isReady()) {
        event->ignore();
    } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
        scrollTo(m_offset + (key == Qt::Key_Up ? -1 : 1) * (grid().tile.height() + gap));
    } else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        scrollTo(m_offset + (key == Qt::Key_PageUp ? -1 : 1) * height());
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
        click({1, 1}, Qt::LeftButton);
    } else {
        HeatmapItem::keyPressEvent(event);
    }
}

} // namespace tensorscope
