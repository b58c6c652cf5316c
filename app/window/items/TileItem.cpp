#include "app/window/items/TileItem.h"

#include <QPainter>
#include <QQuickWindow>

namespace tensorscope {

void TileItem::attach()
{
    connect(workbench().cell(), &CellTrail::changed, this, &TileItem::load);
    connect(workbench().cell(), &CellTrail::ringed, this, [this] { update(); });
    connect(workbench().preferences(), &Preferences::themeChanged, this, &TileItem::load);
    connect(this, &TileItem::changed, this, &TileItem::load);
}

void TileItem::load()
{
    const auto* tile = workbench().cell()->tile(m_section, m_tile);
    // A network's tiles, and any large ones, stand three abreast so that what goes out stays in view.
    constexpr std::int64_t mostCellsOfSmall = 64;
    const auto& analysis = workbench().document()->analysis();
    const auto count = tile != nullptr ? tile->plane.cells.size() : 0;
    const bool isOneOfMany = count > mostCellsOfSmall
        || (count > 0 && analysis && analysis->presentation.isNetwork
            && (tile->plane.rows() > 1 || count > TilePicture::mostWrappedNumbers));
    m_picture = {tile != nullptr ? *tile : Tile(), m_side, isOneOfMany ? m_side : m_room,
        workbench().preferences()->typeScale()};
    setImplicitSize(m_picture.size().width(), m_picture.size().height());
    Q_EMIT loaded();
    refresh();
}

void TileItem::paint(QPainter* painter)
{
    m_picture.paint(
        *painter, colours(), window()->effectiveDevicePixelRatio(), workbench().cell()->ringedIn(m_picture.tile()));
}

std::optional<CardCell> TileItem::summed(std::int64_t cell) const
{
    const auto& tile = m_picture.tile();
    if (cell < 0 || !tile.isMade || !tile.part)
        return {};
    return CardCell{workbench().card()->layer(), *tile.part, tile.plane.positionOf(cell)};
}

QString TileItem::hover(std::optional<QPointF> place)
{
    const auto cell = place ? m_picture.cellAt(*place) : -1;
    setCursor(cell >= 0 && m_picture.tile().value != noValue ? Qt::PointingHandCursor : Qt::ArrowCursor);
    const auto pointed = summed(cell);
    // A tile is loaded again while the trail tells of a change, which must not start another.
    if (std::exchange(m_isPointedAt, pointed.has_value()) || pointed)
        QMetaObject::invokeMethod(
            workbench().cell(), [trail = workbench().cell(), pointed] { trail->point(pointed); }, Qt::QueuedConnection);
    return cell < 0 || (pointed && workbench().cell()->length() == 0) ? QString() : m_picture.describe(cell);
}

void TileItem::reveal(std::int64_t cell)
{
    if (const auto& tile = m_picture.tile(); cell >= 0 && tile.value != noValue)
        workbench().inspector()->reveal(tile.value, tile.plane.positionOf(cell));
}

void TileItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    const auto cell = m_picture.cellAt(place);
    if (const auto picked = summed(cell))
        workbench().cell()->pick(*picked);
    else
        reveal(cell);
}

void TileItem::mouseDoubleClickEvent(QMouseEvent* event)
{
    reveal(m_picture.cellAt(event->position()));
    skipClick();
}

void TileItem::move(int across, int down)
{
    const auto& tile = m_picture.tile();
    const auto cell = tile.picked < 0 ? 0 : tile.picked + across + std::int64_t{down} * m_picture.grid().width();
    if (const auto picked = summed(cell < tile.plane.cells.size() ? cell : -1))
        workbench().cell()->pick(*picked);
}

} // namespace tensorscope
