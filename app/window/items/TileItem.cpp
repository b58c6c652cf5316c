#include "app/window/items/TileItem.h"

#include "app/desktop/Strings.h"
#include "app/media/Heatmap.h"
#include "core/inspect/Figures.h"

#include <fmt/ranges.h>

#include <QPainter>
#include <QQuickWindow>

namespace tensorscope {
namespace {

constexpr QSize mostNumberedCells(3, 5);

} // namespace

void TileItem::attach()
{
    connect(workbench().card(), &CardState::changed, this, &TileItem::load);
    connect(this, &TileItem::changed, this, &TileItem::load);
}

void TileItem::load()
{
    const auto* tile = workbench().card()->tile(m_section, m_tile);
    m_shown = tile != nullptr ? *tile : Tile();
    const auto count = static_cast<int>(m_shown.plane.size());
    m_cells = {};
    if (count > 0) {
        const bool isLine = m_shown.plane.shape()[0] == 1;
        const auto across = !isLine                   ? static_cast<int>(m_shown.plane.shape()[1])
            : count <= 2 * mostNumberedCells.height() ? (count > mostNumberedCells.height() ? 2 : 1)
                                                      : static_cast<int>(std::ceil(std::sqrt(count)));
        m_cells = {across, (count + across - 1) / across};
        auto values = m_shown.plane.toDoubles();
        values.resize(static_cast<std::size_t>(m_cells.width()) * m_cells.height());
        m_floats = Data::of(values, {m_cells.height(), m_cells.width()}).converted(DType::Float32);
        m_scale = scaleOf(m_shown.plane.converted(DType::Float32));
    }
    Q_EMIT loaded();
    refresh();
}

QString TileItem::range() const
{
    if (m_cells.isEmpty() || !numbers().isEmpty())
        return {};
    return toQt(m_scale.isDiverging() ? "±" + numberText(m_scale.high(), 2)
                                      : numberText(m_scale.low(), 2) + "…" + numberText(m_scale.high(), 2));
}

QStringList TileItem::numbers() const
{
    QStringList list;
    for (std::int64_t cell = 0; m_cells.boundedTo(mostNumberedCells) == m_cells && cell < m_shown.plane.size(); ++cell)
        list.push_back(toQt(numberText(m_shown.plane.at(cell),
            m_cells.width() == 1       ? 5
                : m_cells.width() == 2 ? 3
                                       : 2)));
    return list;
}

QRectF TileItem::area() const
{
    const auto aspect =
        numbers().isEmpty() ? std::clamp(static_cast<double>(m_cells.width()) / m_cells.height(), 0.5, 2.0) : 1;
    QRectF rect({}, QSizeF(aspect, 1).scaled(size(), Qt::KeepAspectRatio));
    rect.moveCenter(boundingRect().center());
    return rect.toRect();
}

void TileItem::paint(QPainter* painter)
{
    if (m_cells.isEmpty())
        return;
    const auto rect = area();
    // One number has no scale to be coloured by.
    if (m_shown.plane.size() == 1 && std::isfinite(m_shown.plane.at(0))) {
        painter->fillRect(rect, colours().raised);
        painter->setFont(figureFont(15));
        painter->setPen(colours().text);
        painter->drawText(rect, Qt::AlignCenter, (elementCount(m_shown.shape) > 1 ? "all " : "") + numbers().front());
        return;
    }
    const Planes planes(m_floats, {.rows = 0, .columns = 1, .fixed = {0, 0}});
    const auto pixels = (rect.size() * window()->effectiveDevicePixelRatio()).toSize();
    painter->setRenderHint(QPainter::SmoothPixmapTransform, false);
    painter->drawImage(rect, drawPlane(planes, 0, cellsOf(planes), m_scale, pixels));

    const QSizeF cell(rect.width() / m_cells.width(), rect.height() / m_cells.height());
    const auto rectOf = [&](qsizetype index) {
        const auto [row, column] = std::div(static_cast<int>(index), m_cells.width());
        return QRectF(rect.topLeft() + QPointF(column * cell.width(), row * cell.height()), cell);
    };
    if (m_shown.plane.size() < m_floats.size())
        painter->fillRect(QRectF(rectOf(m_shown.plane.size()).topLeft(), rect.bottomRight()), colours().panel);
    const auto texts = numbers();
    for (qsizetype index = 0; index < texts.size(); ++index) {
        const auto fitting = static_cast<int>((cell.width() - 2) / 0.6 / static_cast<double>(texts[index].size()));
        painter->setFont(figureFont(std::clamp(fitting, 7, m_cells.width() == 1 ? 12 : 10)));
        painter->setPen(inkOn(m_scale.colourOf(m_shown.plane.at(index))));
        painter->drawText(rectOf(index), Qt::AlignCenter, texts[index]);
    }
}

std::int64_t TileItem::cellAt(QPointF place) const
{
    if (m_cells.isEmpty() || !area().adjusted(0, 0, -0.01, -0.01).contains(place))
        return -1;
    const auto inside = place - area().topLeft();
    const auto cell = static_cast<std::int64_t>(inside.y() / area().height() * m_cells.height()) * m_cells.width()
        + static_cast<std::int64_t>(inside.x() / area().width() * m_cells.width());
    return cell < m_shown.plane.size() ? cell : -1;
}

std::int64_t TileItem::positionOf(std::int64_t cell) const
{
    return m_shown.positionOf(cell / m_shown.plane.shape()[1], cell % m_shown.plane.shape()[1]);
}

QString TileItem::hover(std::optional<QPointF> place)
{
    const auto cell = place ? cellAt(*place) : -1;
    setCursor(cell >= 0 && m_shown.value != noValue ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (cell < 0)
        return {};
    return toQt(fmt::format(
        "[{}] = {}", fmt::join(indexOf(positionOf(cell), m_shown.shape), ", "), numberText(m_shown.plane.at(cell), 7)));
}

void TileItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    if (const auto cell = cellAt(place); cell >= 0 && m_shown.value != noValue)
        workbench().inspector()->reveal(m_shown.value, positionOf(cell));
}

} // namespace tensorscope
