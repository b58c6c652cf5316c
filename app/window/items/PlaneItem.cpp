#include "app/window/items/PlaneItem.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

#include <QPainter>

#include <cmath>

namespace tensorscope {
namespace {

constexpr QSizeF smallestNumberedCell(29, 15);
constexpr QSizeF readableCell(54, 22);
constexpr QSizeF largestCell(150, 60);

/// Exact if that fits, and else in as many digits as do.
QString fittingNumber(const Data& data, std::int64_t position, int characters)
{
    auto text = toQt(exactText(data, position));
    for (int digits = 6; digits > 0 && text.size() > characters; --digits)
        text = toQt(numberText(data.at(position), digits));
    if (text.size() > characters && std::abs(data.at(position)) < 1)
        text = QString::number(data.at(position), 'f', std::max(1, characters - 2)).replace("0.", ".").left(characters);
    return text.size() > characters ? "…" : text;
}

} // namespace

QSizeF PlaneItem::fittedSize() const
{
    constexpr double largestFittedCell = 110;
    const auto fitted = QSizeF(aspect(), 1).scaled(area().size(), Qt::KeepAspectRatio);
    return fitted * std::min(1.0, largestFittedCell * static_cast<double>(planes().columns()) / fitted.width());
}

QRectF PlaneItem::place() const
{
    const auto whole = fittedSize() * m_zoom;
    const auto start = [](double room, double length, double centre) {
        return std::round(
            length <= room ? (room - length) / 2 : std::clamp(room / 2 - centre * length, room - length, 0.0));
    };
    return {area().topLeft()
            + QPointF(start(area().width(), whole.width(), m_centre.x()),
                start(area().height(), whole.height(), m_centre.y())),
        whole};
}

std::optional<QPoint> PlaneItem::pickedCell() const
{
    if (probe()->cell() < 0)
        return {};
    const auto index = planes().indexOf(probe()->cell());
    const auto& axes = planes().axes();
    const auto along = [&](int axis) { return axis == PlaneAxes::none ? 0 : index[axis]; };
    const auto serial = along(axes.rows) * planes().columns() + along(axes.columns);
    const QPoint cell(static_cast<int>(serial % planes().columns()), static_cast<int>(serial / planes().columns()));
    return planes().position(plane(), cell.y(), cell.x()) == probe()->cell() ? std::optional(cell) : std::nullopt;
}

double PlaneItem::zoomForCells(QSizeF cell) const
{
    const auto fitted = fittedSize();
    return std::max({1.0, cell.width() * static_cast<double>(planes().columns()) / fitted.width(),
        cell.height() * static_cast<double>(planes().rows()) / fitted.height()});
}

void PlaneItem::look(QPointF centre, double zoom)
{
    m_centre = centre;
    m_zoom = isReady() ? std::clamp(zoom, 1.0, zoomForCells(largestCell)) : 1;
    if (isReady()) {
        const auto whole = place();
        m_centre = {
            (area().center().x() - whole.x()) / whole.width(), (area().center().y() - whole.y()) / whole.height()};
    }
    for (auto* item : {this, twin<PlaneItem>()}) {
        if (item != nullptr) {
            item->m_centre = m_centre;
            item->m_zoom = m_zoom;
            Q_EMIT item->zoomedChanged();
            item->refresh();
        }
    }
}

void PlaneItem::showNumbers()
{
    if (!isReady())
        return;
    const auto cell = pickedCell();
    look(cell ? rectOfCells({0, 0, 1, 1}, {*cell, *cell}).center() : m_centre, zoomForCells(readableCell));
}

void PlaneItem::reconsider()
{
    const auto marginFor = [&](int axis, double slant) {
        constexpr std::size_t longestWord = 9;
        const auto* words = probe()->view()->labelsAlong(axis);
        // A line that wraps round has no one label for a column.
        if (words != nullptr && slant < 1 && probe()->runsOverTime(axis))
            return std::ssize(*words) == planes().columns() ? 20.0 : 0.0;
        const auto longest =
            words == nullptr ? 0 : std::min(std::ranges::max(*words, {}, &std::string::size).size(), longestWord);
        return words == nullptr
            ? 0.0
            : std::ceil(slant * QFontMetricsF(figureFont(11)).horizontalAdvance('0') * static_cast<double>(longest))
                + 10;
    };
    m_margins =
        isReady() ? QSizeF(marginFor(planes().axes().rows, 1), marginFor(planes().axes().columns, 0.87)) : QSizeF(0, 0);
    if (isReady() && std::exchange(m_cells, cellsOf(planes()).size()) != m_cells)
        fit();
}

void PlaneItem::paintNumbers(QPainter& painter) const
{
    const auto whole = place();
    const auto size = rectOfCells(whole, {0, 0, 1, 1}).size();
    if (size.width() < smallestNumberedCell.width() || size.height() < smallestNumberedCell.height())
        return;
    painter.setFont(figureFont(size.width() < 40 ? 9 : size.width() < 80 ? 11 : 12));
    const auto characters = static_cast<int>((size.width() - 6) / QFontMetricsF(painter.font()).horizontalAdvance('0'));
    const auto scale = probe()->scaleOfPlane(plane());
    const auto cells = cellsIn(whole, area());
    const auto& [range, exact, tile] = probe()->tiles().tileFor(rangeOf(plane(), cells, cells.size()));
    for (int row = cells.top(); range.isExact() && row <= cells.bottom(); ++row) {
        for (int column = cells.left(); column <= cells.right(); ++column) {
            const auto position =
                tile.position(plane() - range.first[0], row - range.first[1], column - range.first[2]);
            if (position >= 0) {
                painter.setPen(inkOn(scale.colourOf(exact.at(position))));
                painter.drawText(rectOfCells(whole, {column, row, 1, 1}), Qt::AlignCenter,
                    fittingNumber(exact, position, characters));
            }
        }
    }
}

void PlaneItem::paintWords(QPainter& painter) const
{
    constexpr double line = 14;
    const auto whole = place();
    const auto seen = whole & area();
    const auto cells = cellsIn(whole, area());
    const auto size = rectOfCells(whole, {0, 0, 1, 1}).size();
    const auto picked = pickedCell().value_or(QPoint(-1, -1));
    // A ligature would make a triangle of the "<|" in a special token.
    auto font = figureFont(11);
    font.setStyleStrategy(QFont::PreferNoShaping);
    painter.setFont(font);
    for (const bool isRow : {true, false}) {
        const auto* words = probe()->view()->labelsAlong(isRow ? planes().axes().rows : planes().axes().columns);
        if (probe()->runsOverTime(isRow ? planes().axes().rows : planes().axes().columns)) {
            paintTimes(painter, isRow);
            continue;
        }
        const auto every = qCeil(line / (isRow ? size.height() : size.width()));
        const auto chosen = isRow ? picked.y() : picked.x();
        const auto end = words == nullptr
            ? 0
            : std::min<std::int64_t>((isRow ? cells.bottom() : cells.right()) + 1, std::ssize(*words));
        for (auto i = isRow ? cells.top() : cells.left(); i < end; ++i) {
            const auto middle = rectOfCells(whole, {i, i, 1, 1}).center();
            const QPointF anchor = isRow ? QPointF(seen.left() - 6, middle.y()) : QPointF(middle.x(), seen.top() - 6);
            const bool isInView = isRow ? anchor.y() > seen.top() && anchor.y() < seen.bottom()
                                        : anchor.x() > seen.left() && anchor.x() < seen.right();
            if (!isInView || (i != chosen && (i % every != 0 || (chosen >= 0 && std::abs(i - chosen) < every))))
                continue;
            const auto room = isRow ? m_margins.width() - 6 : (m_margins.height() - 8) / 0.87;
            painter.save();
            painter.translate(anchor);
            painter.rotate(isRow ? 0 : -60);
            painter.setPen(i == chosen ? colours().text : colours().muted);
            painter.drawText(QRectF(isRow ? -room : 0, -line / 2, room, line),
                Qt::AlignVCenter | Qt::TextDontClip | (isRow ? Qt::AlignRight : Qt::AlignLeft),
                painter.fontMetrics().elidedText(toQt((*words)[i]), Qt::ElideRight, qCeil(room)));
            painter.restore();
        }
    }
}

void PlaneItem::paintTimes(QPainter& painter, bool alongRows) const
{
    const auto& times = *probe()->view()->labelsAlong(alongRows ? planes().axes().rows : planes().axes().columns);
    if (std::ssize(times) != (alongRows ? planes().rows() : planes().columns()))
        return;
    const auto whole = place();
    const auto seen = whole & area();
    const auto cells = cellsIn(whole, area());
    const auto size = rectOfCells(whole, {0, 0, 1, 1}).size();
    const auto room = QFontMetricsF(painter.font()).size(0, toQt(times.back())) + QSizeF(14, 10);
    // Models step by round times, so round numbers of cells give round labels.
    int every = 1;
    for (int turn = 0; every * (alongRows ? size.height() : size.width()) < (alongRows ? room.height() : room.width());
        ++turn)
        every = turn % 3 == 1 ? every / 2 * 5 : every * 2;
    painter.setPen(colours().muted);
    for (auto i = (alongRows ? cells.top() : cells.left()) / every * every;
        i <= (alongRows ? cells.bottom() : cells.right()); i += every) {
        const auto corner = rectOfCells(whole, {i, i, 1, 1}).topLeft();
        if (alongRows && corner.y() >= seen.top() && corner.y() + 14 <= seen.bottom()) {
            painter.fillRect(QRectF(seen.left() - 4, corner.y(), 4, 1), colours().muted);
            painter.drawText(QRectF(0, corner.y(), seen.left() - 6, 14), Qt::AlignRight | Qt::AlignTop, toQt(times[i]));
        } else if (!alongRows && corner.x() >= seen.left() && corner.x() + room.width() - 10 <= width()) {
            painter.fillRect(QRectF(corner.x(), seen.top() - 16, 1, 16), colours().line);
            painter.drawText(QPointF(corner.x() + 4, seen.top() - 6), toQt(times[i]));
        }
    }
}

void PlaneItem::paint(QPainter* painter)
{
    if (!isReady() || area().isEmpty())
        return;
    paintWords(*painter);
    painter->setClipRect(area());
    paintPlane(*painter, plane(), place(), area());
    paintNumbers(*painter);
    for (const auto& cells : m_stroke)
        painter->fillRect(rectOfCells(place(), cells), colours().green);
    if (const auto cell = pickedCell()) {
        auto rect = rectOfCells(place(), {*cell, *cell});
        const auto centre = rect.center();
        rect.setSize(rect.size().expandedTo({6, 6}));
        rect.moveCenter(centre);
        painter->setPen(QPen(Qt::black, 3));
        painter->drawRect(rect.adjusted(0.5, 0.5, -1.5, -1.5));
        painter->setPen(QPen(Qt::white, 1));
        painter->drawRect(rect.adjusted(0.5, 0.5, -1.5, -1.5));
    }
}

QString PlaneItem::hover(std::optional<QPointF> place)
{
    const auto position =
        place && isReady() && area().contains(*place) ? positionAt(plane(), this->place(), *place) : -1;
    return position < 0 ? QString() : probe()->tiles().cellText(position);
}

void PlaneItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    if (isReady() && area().contains(place))
        probe()->pick(positionAt(plane(), this->place(), place));
}

bool PlaneItem::isPainting() const
{
    return isReady() && probe() == workbench().inspector()->probe() && workbench().changes()->isPainting();
}

void PlaneItem::extendStroke(QPointF from, QPointF to)
{
    const auto cell = rectOfCells(place(), {0, 0, 1, 1});
    const auto steps = 1 + static_cast<int>(QLineF(from, to).length() / std::min(cell.width(), cell.height()));
    const auto side = workbench().changes()->brush();
    for (int step = 0; step <= steps; ++step) {
        const auto spot = from + (to - from) * step / steps - cell.topLeft();
        const QPoint middle(qFloor(spot.x() / cell.width()), qFloor(spot.y() / cell.height()));
        m_stroke += QRect(middle - QPoint(side / 2, side / 2), QSize(side, side)).intersected(cellsOf(planes()));
    }
    refresh();
}

void PlaneItem::mousePressEvent(QMouseEvent* event)
{
    HeatmapItem::mousePressEvent(event);
    m_stroke = {};
    if (isPainting() && event->button() == Qt::LeftButton) {
        skipClick();
        extendStroke(event->position(), event->position());
    }
}

void PlaneItem::mouseReleaseEvent(QMouseEvent* event)
{
    HeatmapItem::mouseReleaseEvent(event);
    std::vector<std::int64_t> positions;
    for (const auto& cells : std::exchange(m_stroke, {})) {
        for (int row = cells.top(); isPainting() && row <= cells.bottom(); ++row) {
            for (int column = cells.left(); column <= cells.right(); ++column)
                positions.push_back(planes().position(plane(), row, column));
        }
    }
    std::erase(positions, -1);
    workbench().changes()->paint(std::move(positions));
    refresh();
}

void PlaneItem::drag(QPointF place, QPointF moved)
{
    if (isPainting())
        extendStroke(place - moved, place);
    else if (isReady())
        look(m_centre - QPointF(moved.x() / this->place().width(), moved.y() / this->place().height()), m_zoom);
}

void PlaneItem::wheelEvent(QWheelEvent* event)
{
    if (!isReady())
        return;
    const auto whole = place();
    const auto zoom = std::clamp(m_zoom * zoomOf(*event), 1.0, zoomForCells(largestCell));
    const auto pinned = event->position() - whole.topLeft();
    const auto centre = pinned + (area().center() - event->position()) * m_zoom / zoom;
    look({centre.x() / whole.width(), centre.y() / whole.height()}, zoom);
}

void PlaneItem::keyPressEvent(QKeyEvent* event)
{
    static const std::map<int, QPoint> moves{
        {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
    const auto move = moves.find(event->key());
    if (!isReady() || move == moves.end()) {
        HeatmapItem::keyPressEvent(event);
        return;
    }
    const auto from = pickedCell();
    const auto cell = from ? *from + move->second : cellsIn(place(), area()).center();
    if (!cellsOf(planes()).contains(cell) || planes().position(plane(), cell.y(), cell.x()) < 0)
        return;
    probe()->pick(planes().position(plane(), cell.y(), cell.x()));
    if (!area().contains(rectOfCells(place(), {cell, cell})))
        look(rectOfCells({0, 0, 1, 1}, {cell, cell}).center(), m_zoom);
}

} // namespace tensorscope
