#include "app/media/PlotPainter.h"

#include "app/desktop/Strings.h"
#include "app/media/Heatmap.h"
#include "core/inspect/Figures.h"

#include <QPainter>
#include <fmt/ranges.h>

#include <cmath>

namespace tensorscope {

namespace {

/// Ten to a power, to one digit.
double roundedPower(double exponent)
{
    const auto whole = std::floor(exponent);
    return std::round(std::pow(10.0, exponent - whole)) * std::pow(10.0, whole);
}

constexpr std::array<QRgb, 7> furtherColours{0xB48CFF, 0xF2CC60, 0xFF7EB6, 0x4FD1E0, 0xA0C850, 0xC89070, 0x9AA4B8};

bool hasAxes(const Plot& plot)
{
    return plot.kind != Plot::Kind::Picture && plot.kind != Plot::Kind::Reach;
}

QSizeF gridOf(const Data& matrix)
{
    return matrix.size() == 0 ? QSizeF(1, 1)
                              : QSizeF(static_cast<double>(matrix.shape()[1]), static_cast<double>(matrix.shape()[0]));
}

QRectF cellOfGrid(const Data& matrix, const QRectF& rect, int cell)
{
    const auto grid = gridOf(matrix);
    const auto [row, column] = std::div(cell, static_cast<int>(grid.width()));
    const QSizeF size(rect.width() / grid.width(), rect.height() / grid.height());
    return {rect.topLeft() + QPointF(column * size.width(), row * size.height()), size};
}

int cellOfGridAt(const Data& matrix, const QRectF& rect, QPointF place)
{
    if (matrix.size() == 0 || !rect.adjusted(0, 0, -0.01, -0.01).contains(place))
        return -1;
    const auto grid = gridOf(matrix);
    const auto inside = place - rect.topLeft();
    return static_cast<int>(inside.y() / rect.height() * grid.height()) * static_cast<int>(grid.width())
        + static_cast<int>(inside.x() / rect.width() * grid.width());
}

/// Round values from low to high, about so many.
std::vector<double> ticksBetween(double low, double high, double count, double leastStep)
{
    const auto rough = (high - low) / std::max(count, 2.0);
    const auto power = std::pow(10.0, std::floor(std::log10(rough)));
    const auto step = std::max(leastStep, power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2));
    std::vector<double> ticks;
    for (int i = 0; i < 50 && (std::ceil(low / step) + i) * step <= high; ++i)
        ticks.push_back((std::ceil(low / step) + i) * step + 0.0);
    return ticks;
}

QRectF boundsOf(const Plot& plot)
{
    if (plot.field.size() > 0)
        return plot.extent;
    QPolygonF finite;
    for (const auto& curve : std::span(plot.curves).first(plot.kind == Plot::Kind::Slope ? 1 : plot.curves.size())) {
        for (const auto point : curve.points) {
            if (const auto y = plot.logarithmic ? std::log10(point.y()) : point.y(); std::isfinite(point.x() + y))
                finite.push_back({point.x(), y});
        }
    }
    const auto bounds = finite.boundingRect();
    const auto room = [](double extent, double middle, double share) {
        return extent > 1e-9 * std::abs(middle) ? extent * share : std::max(0.5, std::abs(middle) / 10);
    };
    const auto across = room(bounds.width(), bounds.x(), plot.kind == Plot::Kind::Points ? 0.05 : 0);
    const auto up = room(bounds.height(), bounds.y(), 0.05);
    return bounds.adjusted(-across, -up, across, up);
}

} // namespace

PlotPainter::PlotPainter(const Plot& plot, const Palette& palette, const QRectF& area, double scale)
    : m_plot(plot), m_palette(palette), m_scale(scale), m_header(area.topLeft(), QSizeF(area.width(), 20 * scale)),
      m_body(hasAxes(plot) ? area.adjusted(44 * scale, 26 * scale, -10, -18 * scale)
                           : area.adjusted(0, 24 * scale, 0, -18 * scale)),
      m_bounds(hasAxes(plot) ? boundsOf(plot) : QRectF())
{
}

double PlotPainter::widthFor(const Plot& plot, double height)
{
    const auto grid = gridOf(plot.field);
    const auto aspect = grid.width() / grid.height();
    switch (plot.kind) {
    case Plot::Kind::Lines:
    case Plot::Kind::Slope:
        return std::max(1.5 * height, 280.0);
    case Plot::Kind::Points:
        return std::max(1.1 * height, 180.0);
    case Plot::Kind::Picture:
        return std::clamp((height - 42) * aspect, 130.0, std::max(130.0, 3 * height));
    default:
        return std::max(280.0, (height - 42) * (aspect + gridOf(plot.result).width() / grid.height()) + 36);
    }
}

QPointF PlotPainter::placeOf(QPointF point) const
{
    const auto y = m_plot.logarithmic ? std::log10(point.y()) : point.y();
    return {m_body.left() + (point.x() - m_bounds.left()) / m_bounds.width() * m_body.width(),
        m_body.bottom() - (y - m_bounds.top()) / m_bounds.height() * m_body.height()};
}

QColor PlotPainter::colourOf(std::size_t curve) const
{
    const std::array first{
        m_palette.blue, m_palette.orange, m_plot.kind == Plot::Kind::Slope ? m_palette.text : m_palette.green};
    if (curve < first.size())
        return first[curve];
    return mix(QColor(furtherColours[(curve - first.size()) % furtherColours.size()]), m_palette.text, 0.15);
}

std::pair<QRectF, QRectF> PlotPainter::grids() const
{
    constexpr double gap = 36;
    const auto field = gridOf(m_plot.field);
    if (m_plot.kind != Plot::Kind::Reach) {
        // A few tokens of many channels would be a hairline.
        const auto least = QSizeF(std::min(4 * field.width(), 64.0), std::min(4 * field.height(), 64.0));
        const auto size = field.scaled(m_body.size(), Qt::KeepAspectRatio);
        const bool isThin = std::min(size.width(), size.height()) < 24;
        return {QRectF(m_body.topLeft(), isThin ? size.expandedTo(least).boundedTo(m_body.size()) : size).toRect(), {}};
    }
    const auto result = gridOf(m_plot.result);
    const auto side = std::max(1.0,
        std::floor(std::min((m_body.width() - gap) / (field.width() + result.width()),
            m_body.height() / std::max(field.height(), result.height()))));
    const QRectF left(m_body.topLeft(), field * side);
    const auto top = std::round(std::max(left.top(), left.center().y() - result.height() * side / 2));
    return {left, QRectF(QPointF(left.right() + gap, top), result * side)};
}

void PlotPainter::paint(QPainter& painter, int cell) const
{
    if (m_body.isEmpty())
        return;
    paintHeader(painter);
    if (m_plot.kind == Plot::Kind::Reach) {
        paintReach(painter, cell);
    } else if (m_plot.kind == Plot::Kind::Picture) {
        paintCells(painter, m_plot.field, grids().first, !m_plot.grey);
    } else {
        paintBackdrop(painter);
        paintAxes(painter);
        paintCurves(painter);
    }
}

void PlotPainter::paintHeader(QPainter& painter) const
{
    auto line = m_header;
    const auto write = [&](const QString& text, const QColor& colour) {
        const auto shown = painter.fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(line.width()));
        painter.setPen(colour);
        painter.drawText(line, Qt::AlignVCenter | Qt::TextSingleLine, shown);
        line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(shown) + 12);
    };
    painter.setFont(textFont(qRound(12 * m_scale), QFont::DemiBold));
    write(toQt(m_plot.title), m_palette.text);
    painter.setFont(figureFont(qRound(11 * m_scale)));
    for (std::size_t i = 0; i < m_plot.curves.size() && line.width() > 20; ++i) {
        const auto& curve = m_plot.curves[i];
        const bool hasLatest = m_plot.kind == Plot::Kind::Lines && curve.appended > 0;
        if (const auto text = toQt(curve.name + ' ' + (hasLatest ? numberText(curve.points.back().y()) : "")).trimmed();
            !text.isEmpty())
            write(text, colourOf(i));
    }
}

void PlotPainter::paintAxes(QPainter& painter) const
{
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(figureFont(qRound(10 * m_scale)));
    const auto label = [&](const QRectF& rect, int alignment, double value) {
        painter.setPen(m_palette.muted);
        painter.drawText(rect, alignment | Qt::TextDontClip, toQt(numberText(value, 5)));
    };
    const bool byPowers = m_plot.logarithmic && m_bounds.height() > 1.5;
    for (const auto tick : ticksBetween(m_bounds.top(), m_bounds.bottom(), m_body.height() / 30, byPowers ? 1 : 0)) {
        const auto value = m_plot.logarithmic ? roundedPower(tick) : tick;
        const auto y = placeOf({0, value}).y();
        if (!(y >= m_body.top() && y <= m_body.bottom()))
            continue;
        painter.setPen(withAlpha(m_palette.line, m_plot.field.size() > 0 ? 0.4 : 1));
        painter.drawLine(QLineF(m_body.left(), y, m_body.right(), y));
        label({m_body.left() - 60, y - 8, 54, 16}, Qt::AlignRight | Qt::AlignVCenter, value);
    }
    for (const auto tick : ticksBetween(m_bounds.left(), m_bounds.right(), m_body.width() / 55 / m_scale, 0))
        label({placeOf({tick, 1}).x() - 30, m_body.bottom() + 3, 60, 14}, Qt::AlignHCenter | Qt::AlignTop, tick);
}

void PlotPainter::paintCurves(QPainter& painter) const
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(m_body.adjusted(-3, -3, 3, 3));
    for (std::size_t i = 0; i < m_plot.curves.size(); ++i) {
        const auto& points = m_plot.curves[i].points;
        const bool dotted =
            m_plot.kind == Plot::Kind::Points || points.size() <= (m_plot.kind == Plot::Kind::Slope ? 1 : 24);
        painter.setBrush(colourOf(i));
        std::optional<QPointF> previous;
        for (const auto point : points) {
            const auto place = placeOf(point);
            const bool isFinite = std::isfinite(place.x() + place.y());
            // Segments, as stroking one long jagged path takes far longer.
            painter.setPen(QPen(colourOf(i), points.size() > 500 ? 1 : 1.6, Qt::SolidLine, Qt::RoundCap));
            if (isFinite && previous && m_plot.kind != Plot::Kind::Points)
                painter.drawLine(*previous, place);
            painter.setPen(QPen(m_palette.panel, 0.8));
            if (isFinite && dotted)
                painter.drawEllipse(place, 3 * m_scale, 3 * m_scale);
            previous = isFinite ? std::optional(place) : std::nullopt;
        }
    }
    painter.setClipping(false);
}

/// The field holds class numbers, or for two classes the second's probability.
void PlotPainter::paintBackdrop(QPainter& painter) const
{
    if (m_plot.field.size() == 0)
        return;
    QImage image(gridOf(m_plot.field).toSize(), QImage::Format_RGB32);
    const auto values = m_plot.field.values<float>();
    for (int cell = 0; cell < std::ssize(values); ++cell) {
        const auto value = std::isfinite(values[cell]) ? std::clamp(values[cell], 0.0F, 1000.0F) : 0.5F;
        const auto nearest = std::round(value);
        image.setPixelColor(cell % image.width(), image.height() - 1 - cell / image.width(),
            mix(m_palette.panel, colourOf(static_cast<std::size_t>(nearest)),
                0.42 * (1 - 2 * std::abs(value - nearest))));
    }
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(m_body, image);
}

void PlotPainter::paintCells(QPainter& painter, const Data& matrix, const QRectF& rect, bool numbered) const
{
    if (matrix.size() == 0)
        return;
    const Planes planes(matrix, {.rows = 0, .columns = 1, .fixed = {0, 0}});
    const auto scale = m_plot.scale ? *m_plot.scale : scaleOf(matrix);
    auto image = drawPlane(planes, 0, cellsOf(planes), scale, gridOf(matrix).toSize());
    for (int cell = 0; m_plot.grey && cell < matrix.size(); ++cell) {
        const auto share = (matrix.at(cell) - scale.low()) / (scale.high() - scale.low());
        const auto level = std::isfinite(share) ? qRound(255 * std::clamp(share, 0.0, 1.0)) : 0;
        image.setPixel(cell % image.width(), cell / image.width(), qRgb(level, level, level));
    }
    painter.setRenderHint(QPainter::SmoothPixmapTransform, image.width() > rect.width());
    painter.drawImage(rect, image);
    const auto side = cellOfGrid(matrix, rect, 0).width();
    painter.setFont(figureFont(std::clamp(static_cast<int>(side / 3), 8, qRound(13 * m_scale))));
    for (int cell = 0; numbered && side >= 22 && cell < matrix.size(); ++cell) {
        const auto value = matrix.at(cell);
        painter.setPen(inkOn(scale.colourOf(value)));
        painter.drawText(cellOfGrid(matrix, rect, cell), Qt::AlignCenter,
            toQt(numberText(std::abs(value) < 1 ? std::round(value * 100) / 100 + 0.0 : value, 2)));
    }
    if (m_plot.kind == Plot::Kind::Picture) {
        painter.setFont(figureFont(qRound(10 * m_scale)));
        painter.setPen(m_palette.muted);
        painter.drawText(QPointF(rect.left(), rect.bottom() + 14 * m_scale),
            toQt(numberText(scale.low(), 2) + " … " + numberText(scale.high(), 2)));
    }
}

void PlotPainter::paintReach(QPainter& painter, int cell) const
{
    const auto [field, result] = grids();
    paintCells(painter, m_plot.field, field, true);
    paintCells(painter, m_plot.result, result, true);
    painter.setFont(textFont(qRound(11 * m_scale)));
    painter.setPen(m_palette.muted);
    painter.drawText(
        QRectF(QPointF(field.right(), field.top()), QPointF(result.left(), field.bottom())), Qt::AlignCenter, "→");
    painter.drawText(QPointF(field.left(), std::max(field.bottom(), result.bottom()) + 15 * m_scale),
        "Point at an output. Dots get its gradient.");
    if (cell < 0 || cell >= std::ssize(m_plot.reach))
        return;
    const auto& reached = m_plot.reach[cell];
    for (int input = 0; input < m_plot.field.size(); ++input) {
        if (std::ranges::count(reached, input, &Plot::Reached::cell) == 0)
            painter.fillRect(cellOfGrid(m_plot.field, field, input), withAlpha(m_palette.panel, 0.62));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [input, slope] : reached) {
        const auto rect = cellOfGrid(m_plot.field, field, input);
        painter.setPen(QPen(m_palette.green, 1.5));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(rect);
        painter.setPen(Qt::NoPen);
        painter.setBrush(m_palette.green);
        if (slope != 0)
            painter.drawEllipse(rect.topRight() + QPointF(-4.5, 4.5), 2.5, 2.5);
    }
    painter.setPen(QPen(m_palette.green, 2.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(cellOfGrid(m_plot.result, result, cell));
}

int PlotPainter::cellAt(QPointF place) const
{
    return m_plot.kind == Plot::Kind::Reach ? cellOfGridAt(m_plot.result, grids().second, place) : -1;
}

QString PlotPainter::describe(QPointF place) const
{
    if (!hasAxes(m_plot)) {
        const auto [field, result] = grids();
        for (const auto& [matrix, rect] : {std::pair(m_plot.field, field), std::pair(m_plot.result, result)}) {
            if (const auto cell = cellOfGridAt(matrix, rect, place); cell >= 0)
                return toQt(fmt::format(
                    "[{}] = {}", fmt::join(indexOf(cell, matrix.shape()), ", "), numberText(matrix.at(cell), 5)));
        }
        return {};
    }
    QString words;
    auto least = 30.0;
    for (const auto& curve : m_plot.curves) {
        for (const auto point : curve.points) {
            if (const auto distance = (placeOf(point) - place).manhattanLength(); distance < least) {
                least = distance;
                words =
                    toQt(fmt::format("{} ({}, {})", curve.name, numberText(point.x(), 5), numberText(point.y(), 5)));
            }
        }
    }
    return words.trimmed();
}

} // namespace tensorscope
