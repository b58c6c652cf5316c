#include "app/media/TilePicture.h"

#include "app/desktop/Strings.h"
#include "app/media/Heatmap.h"
#include "core/inspect/Figures.h"

#include <fmt/ranges.h>

#include <QPainter>

#include <cmath>

namespace tensorscope {
namespace {

constexpr double numberSize = 13;
constexpr double smallestNumberSize = 8;
constexpr double legendSize = 11;
constexpr double narrowestLegend = 76;
constexpr int mostNumberedSide = 8;
constexpr qsizetype longestOfMany = 5; ///< characters, past which numbers lose a digit

} // namespace

TilePicture::TilePicture(Tile tile, double side, double room, double scale)
    : m_tile(std::move(tile)), m_scale(scale), m_numberSize(numberSize * scale)
{
    if (m_tile.plane.cells.size() == 0)
        return;
    m_colours = scaleOf(m_tile.plane.cells.converted(DType::Float32));
    m_grid = {static_cast<int>(m_tile.plane.columns()), static_cast<int>(m_tile.plane.rows())};
    if (fitNumbers(room))
        return;
    const auto row = m_grid;
    for (int lines = 2; row.height() == 1 && row.width() <= mostWrappedNumbers && lines <= 3; ++lines) {
        const auto across = (row.width() + lines - 1) / lines;
        m_grid = {across, (row.width() + across - 1) / across};
        if (fitNumbers(room))
            return;
    }
    m_grid = row;
    fitHeatmap(side, room);
}

bool TilePicture::fitNumbers(double room)
{
    if (m_grid.height() > mostNumberedSide || m_grid.width() > 2 * mostNumberedSide)
        return false;
    const auto& cells = m_tile.plane.cells;
    for (const int digits : {cells.size() == 1 ? 5 : 3, 2}) {
        m_numbers.clear();
        qsizetype longest = 2;
        for (const auto value : cells.toDoubles()) {
            const auto* prefix = cells.size() == 1 && elementCount(m_tile.plane.shape) > 1 ? "all " : "";
            m_numbers.push_back(prefix + toQt(numberText(value + 0.0, digits)));
            longest = std::max(longest, m_numbers.back().size());
        }
        const auto across =
            std::ceil((0.6 * numberSize * static_cast<double>(longest) + (cells.size() == 1 ? 24 : 7)) * m_scale);
        m_area = {0, 0, across * m_grid.width(), std::round((cells.size() == 1 ? 34 : 23) * m_scale) * m_grid.height()};
        if (m_area.width() <= room && (digits == 2 || longest <= longestOfMany || cells.size() <= 2))
            return true;
        // A 3×3 filter is worth reading even in a narrow tile.
        if (const auto fitting = std::floor((room / m_grid.width() - 2) / 0.6 / static_cast<double>(longest));
            digits == 2 && m_grid.width() <= 3 && m_grid.height() > 1 && fitting >= smallestNumberSize) {
            m_numberSize = std::min(fitting, numberSize * m_scale);
            m_area.setWidth(room);
            return true;
        }
    }
    m_numbers.clear();
    return false;
}

void TilePicture::fitHeatmap(double side, double room)
{
    constexpr int longestLine = 64;
    const auto count = m_grid.width() * m_grid.height();
    if (std::min(m_grid.width(), m_grid.height()) == 1 && count > longestLine) {
        const auto across = static_cast<int>(std::ceil(std::sqrt(count)));
        m_grid = {across, (count + across - 1) / across};
    }
    const auto thinnest = 22 * m_scale;
    const auto size = m_grid.height() == 1
        ? QSizeF(std::min({room, 1.6 * side, thinnest * count}), thinnest)
        : QSizeF(m_grid).scaled(std::min(room, 1.5 * side), side, Qt::KeepAspectRatio);
    const auto least = std::min(m_grid.width(), m_grid.height()) == 1 ? thinnest : side / 2;
    m_area = QRect({0, 0}, size.expandedTo({least, least}).toSize());
}

bool TilePicture::hasScale() const
{
    return m_tile.plane.cells.size() > 1;
}

QSizeF TilePicture::size() const
{
    return hasScale() ? QSizeF(std::max(m_area.width(), narrowestLegend * m_scale),
                            m_area.height() + std::ceil((legendSize + 5) * m_scale))
                      : m_area.size();
}

QString TilePicture::range() const
{
    return hasScale() ? toQt(numberText(m_colours.low(), 2) + "…" + numberText(m_colours.high(), 2)) : QString();
}

QRectF TilePicture::rectOf(std::int64_t cell) const
{
    const QSizeF size(m_area.width() / m_grid.width(), m_area.height() / m_grid.height());
    const auto [row, column] = std::div(static_cast<int>(cell), m_grid.width());
    return {QPointF(column * size.width(), row * size.height()), size};
}

std::int64_t TilePicture::cellAt(QPointF place) const
{
    if (!m_area.adjusted(0, 0, -0.01, -0.01).contains(place) || m_area.isEmpty())
        return -1;
    const auto cell = static_cast<std::int64_t>(place.y() / m_area.height() * m_grid.height()) * m_grid.width()
        + static_cast<std::int64_t>(place.x() / m_area.width() * m_grid.width());
    return cell < m_tile.plane.cells.size() ? cell : -1;
}

QString TilePicture::describe(std::int64_t cell) const
{
    const auto& plane = m_tile.plane;
    return toQt(fmt::format("[{}] = {}", fmt::join(indexOf(plane.positionOf(cell), plane.shape), ", "),
        numberText(plane.cells.at(cell), 7)));
}

void TilePicture::paintCells(QPainter& painter, const Palette& palette, double density) const
{
    const auto& cells = m_tile.plane.cells;
    // One number has no scale to be coloured by.
    const bool isPlain = !hasScale() && std::isfinite(cells.at(0));
    painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
    if (isPlain) {
        painter.fillRect(m_area, mix(palette.raised, palette.line, 0.5));
    } else {
        auto values = cells.toDoubles();
        values.resize(static_cast<std::size_t>(m_grid.width()) * m_grid.height());
        const Planes planes(Data::of(values, {m_grid.height(), m_grid.width()}).converted(DType::Float32),
            {.rows = 0, .columns = 1, .fixed = {0, 0}});
        painter.drawImage(m_area, drawPlane(planes, 0, cellsOf(planes), m_colours, (m_area.size() * density).toSize()));
        if (cells.size() < std::ssize(values))
            painter.fillRect(QRectF(rectOf(cells.size()).topLeft(), m_area.bottomRight()), palette.panel);
    }
    painter.setFont(figureFont(static_cast<int>(std::lround(isPlain ? m_numberSize + m_scale : m_numberSize))));
    for (qsizetype cell = 0; cell < m_numbers.size(); ++cell) {
        painter.setPen(isPlain ? palette.text : inkOn(m_colours.colourOf(cells.at(cell))));
        painter.drawText(rectOf(cell), Qt::AlignCenter, m_numbers[cell]);
    }
}

void TilePicture::paintLegend(QPainter& painter, const Palette& palette) const
{
    constexpr int shades = 32;
    QImage ramp(shades, 1, QImage::Format_RGB32);
    for (int shade = 0; shade < shades; ++shade)
        ramp.setPixel(shade, 0, m_colours.colourAt(shade / (shades - 1.0)));
    const QRectF line(QPointF(0, m_area.bottom() + 2), QPointF(size().width(), size().height()));
    const auto font = figureFont(static_cast<int>(std::lround(legendSize * m_scale)));
    const auto widthOf = [&](const QString& text) {
        return text.isEmpty() ? 0 : QFontMetricsF(font).horizontalAdvance(text) + 4;
    };
    auto low = toQt(numberText(m_colours.low(), 2));
    auto high = toQt(numberText(m_colours.high(), 2));
    if (m_colours.isDiverging() && widthOf(low) + widthOf(high) + shades > line.width())
        std::tie(low, high) = std::pair(QString(), "±" + high);
    painter.setFont(font);
    painter.setPen(palette.muted);
    painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter, low);
    painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, high);
    if (const auto length = line.width() - widthOf(low) - widthOf(high); length > 0)
        painter.drawImage(QRectF(widthOf(low), std::round(line.center().y()) - 3, length, 6), ramp);
}

void TilePicture::paint(QPainter& painter, const Palette& palette, double density, std::int64_t ringed) const
{
    const auto count = m_tile.plane.cells.size();
    if (count == 0)
        return;
    paintCells(painter, palette, density);
    if (hasScale())
        paintLegend(painter, palette);
    if (!m_tile.lit.empty()) {
        QImage veil(m_grid, QImage::Format_ARGB32);
        veil.fill(withAlpha(palette.panel, 0.78));
        for (int cell = 0; cell < count; ++cell) {
            if (m_tile.lit[cell])
                veil.setPixel(cell % m_grid.width(), cell / m_grid.width(), 0);
        }
        painter.drawImage(m_area, veil);
    }
    painter.setBrush(Qt::NoBrush);
    const auto outline = [&](QRectF rect, const QColor& colour, double width) {
        constexpr double smallest = 7;
        const auto centre = rect.center();
        rect.setSize(rect.size().expandedTo({smallest, smallest}));
        rect.moveCenter(centre);
        painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(rect.intersected(m_area).adjusted(width / 2, width / 2, -width / 2, -width / 2));
    };
    // Cells near zero are dark, as the veil is, so those that are read get a frame too.
    QRectF read;
    for (std::int64_t cell = 0; cell < std::ssize(m_tile.lit); ++cell)
        read |= m_tile.lit[cell] ? rectOf(cell) : QRectF();
    if (!read.isEmpty())
        outline(read, palette.blue, 1.5);
    for (std::int64_t cell = 0; (ringed >= 0 || m_tile.picked >= 0) && cell < count; ++cell) {
        if (cell == m_tile.picked || m_tile.plane.positionOf(cell) == ringed) {
            outline(rectOf(cell), Qt::black, 3);
            outline(rectOf(cell), Qt::white, 2);
        }
    }
}

} // namespace tensorscope
