#include "app/window/items/BlockTableItem.h"

#include <QPainter>

#include <cmath>

namespace tensorscope {

void BlockTableItem::attach()
{
    connect(workbench().maps(), &BlockMaps::changed, this, [this] {
        m_picked.reset();
        scrollBy({});
    });
}

QRectF BlockTableItem::body() const
{
    return boundingRect().adjusted(28, 20, -8, 0);
}

QSizeF BlockTableItem::cellSize() const
{
    const auto columns = static_cast<double>(std::max<qsizetype>(table().columns.size(), 1));
    const auto rows = static_cast<double>(std::max<std::size_t>(table().rows.size(), 1));
    // All blocks are seen at once where figures can do without their digits.
    const auto least = table().hasTokens ? 20.0 : 6.0;
    return {std::floor(std::clamp(body().width() / columns, table().heads > 0 ? 18.0 : 56.0, 120.0)),
        std::floor(std::clamp(body().height() / rows, least, 26.0))};
}

QRectF BlockTableItem::rectOf(QPoint cell) const
{
    const auto size = cellSize();
    const auto start = [](double from, double room, double length, double beyond) {
        return from + std::min(0.0, std::round(room - length + beyond));
    };
    const QPointF corner(
        start(body().left(), body().width(), size.width() * static_cast<double>(table().columns.size()), m_beyond.x()),
        start(body().top(), body().height(), size.height() * static_cast<double>(table().rows.size()), m_beyond.y()));
    return {corner + QPointF(cell.x() * size.width(), cell.y() * size.height()), size};
}

std::optional<QPoint> BlockTableItem::cellAt(QPointF place) const
{
    const auto from = place - rectOf({}).topLeft();
    const QPoint cell(qFloor(from.x() / cellSize().width()), qFloor(from.y() / cellSize().height()));
    const bool isOne =
        body().contains(place) && cell.x() < table().columns.size() && cell.y() < std::ssize(table().rows);
    return isOne ? std::optional(cell) : std::nullopt;
}

void BlockTableItem::paint(QPainter* painter)
{
    const auto corner = cellAt(body().topLeft());
    if (!corner)
        return;
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setFont(figureFont(11));
    const auto write = [&](const QRectF& rect, const QString& text, const QColor& ink) {
        painter->setPen(ink);
        painter->drawText(rect, Qt::AlignCenter,
            painter->fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(rect.width()) - 2));
    };
    const bool isRoomy = cellSize().height() >= 14;
    const auto every = isRoomy ? 1 : 5;
    for (auto row = corner->y(); row < std::ssize(table().rows) && rectOf({0, row}).top() < height(); ++row) {
        painter->setClipRect(QRectF(0, body().top() - (isRoomy ? 0 : 6), width(), height()));
        if (row % every == 0)
            write({0, rectOf({0, row}).center().y() - 8, body().left() - 4, 16}, QString::number(row), colours().muted);
        for (auto column = corner->x(); column < table().columns.size() && rectOf({column, 0}).left() < width();
            ++column) {
            const auto rect = rectOf({column, row}).adjusted(0, 0, -2, isRoomy ? -2 : -1);
            if (row == corner->y()) {
                painter->setClipRect(QRectF(body().left(), 0, body().width(), height()));
                write({rect.x(), 0, rect.width(), body().top() - 2}, table().columns[column], colours().text);
            }
            const auto& cell = table().rows[row][column];
            const auto fill =
                mix(colours().raised, table().isSigned && cell.shade > 0 ? colours().orange : colours().blue,
                    0.92 * std::pow(std::min(std::abs(cell.shade), 1.0), 0.8));
            painter->setClipRect(body());
            painter->setPen(m_picked == QPoint(column, row) ? QPen(colours().text, 1.5) : QPen(Qt::NoPen));
            painter->setBrush(fill);
            painter->drawRoundedRect(rect, isRoomy ? 3 : 1, isRoomy ? 3 : 1);
            if (isRoomy && rect.width() > 34)
                write(rect, cell.text, inkOn(fill));
        }
    }
    painter->setClipping(false);
    if (const auto whole = cellSize().height() * static_cast<double>(table().rows.size()); whole > body().height()) {
        const auto share = body().height() / whole;
        painter->setPen(Qt::NoPen);
        painter->setBrush(colours().edge);
        painter->drawRoundedRect(
            QRectF(width() - 4, body().top() + (body().top() - rectOf({}).top()) * share, 4, body().height() * share),
            2, 2);
    }
}

QString BlockTableItem::hover(std::optional<QPointF> place)
{
    const auto cell = place ? cellAt(*place) : std::nullopt;
    return cell ? table().rows[cell->y()][cell->x()].tip : QString();
}

void BlockTableItem::pick(QPoint cell)
{
    m_picked = cell;
    const auto rect = rectOf(cell);
    scrollBy({std::max(body().left() - rect.left(), 0.0) + std::min(body().right() - rect.right(), 0.0),
        std::max(body().top() - rect.top(), 0.0) + std::min(body().bottom() - rect.bottom(), 0.0)});
    workbench().maps()->show(cell.y(), cell.x());
}

void BlockTableItem::pickHead(int number)
{
    if (table().heads > 0)
        pick({number % table().heads, number / table().heads});
}

void BlockTableItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    if (const auto cell = cellAt(place))
        pick(*cell);
}

void BlockTableItem::scrollBy(QPointF amount)
{
    const auto within = [](double beyond, double length, double room) {
        return std::clamp(beyond, 0.0, std::max(length - room, 0.0));
    };
    m_beyond = {within(m_beyond.x() + amount.x(), cellSize().width() * static_cast<double>(table().columns.size()),
                    body().width()),
        within(m_beyond.y() + amount.y(), cellSize().height() * static_cast<double>(table().rows.size()),
            body().height())};
    refresh();
}

void BlockTableItem::drag(QPointF /*place*/, QPointF moved)
{
    scrollBy(moved);
}

void BlockTableItem::wheelEvent(QWheelEvent* event)
{
    scrollBy(scrollOf(*event));
}

void BlockTableItem::keyPressEvent(QKeyEvent* event)
{
    const auto key = event->key();
    const QPoint move(key == Qt::Key_Left ? -1
            : key == Qt::Key_Right        ? 1
                                          : 0,
        key == Qt::Key_Up         ? -1
            : key == Qt::Key_Down ? 1
                                  : 0);
    const QRect all(0, 0, static_cast<int>(table().columns.size()), static_cast<int>(table().rows.size()));
    if (move.isNull())
        Drawing::keyPressEvent(event);
    else if (const auto cell = m_picked ? *m_picked + move : all.bottomRight(); all.contains(cell))
        pick(cell);
}

} // namespace tensorscope
