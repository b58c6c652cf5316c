// The part of PlotPainter for lines and points.
#include "app/desktop/Strings.h"
#include "app/media/PlotPainter.h"
#include "core/inspect/Figures.h"

#include <QPainter>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tensorscope {

namespace {

/// Ten to a power, to one digit.
double roundedPower(double exponent)
{
    const auto whole = std::floor(exponent);
    return std::round(std::pow(10.0, exponent - whole)) * std::pow(10.0, whole);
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
    const auto corners = plot.span.empty() ? plot.corners() : plot.span;
    const auto bounds = corners.empty() ? QRectF() : QRectF(corners.front(), corners.back());
    const auto room = [](double extent, double middle, double share) {
        return extent > 1e-9 * std::abs(middle) ? extent * share : std::max(0.5, std::abs(middle) / 10);
    };
    const auto across = room(bounds.width(), bounds.x(), plot.kind == Plot::Kind::Points ? 0.05 : 0);
    const auto up = room(bounds.height(), bounds.y(), 0.05);
    return bounds.adjusted(-across, -up, across, up);
}

bool hasWholeXs(const Plot& plot)
{
    return plot.kind == Plot::Kind::Lines && std::ranges::all_of(plot.curves, [](const Curve& curve) {
        return std::ranges::all_of(curve.points, [](QPointF point) { return point.x() == std::round(point.x()); });
    });
}

} // namespace

void PlotPainter::frameCurves()
{
    m_bounds = boundsOf(m_plot);
    m_body.adjust(46 * m_scale, (m_plot.yLabel.empty() ? 2 : 18) * m_scale, -10 * m_scale,
        (m_plot.xLabel.empty() ? -18 : -34) * m_scale);
    // Over a square, a ring must be round.
    if (m_plot.field.size() > 0 && m_plot.extent.width() == m_plot.extent.height())
        m_body.setSize(m_body.size().boundedTo(m_body.size().transposed()));
}

QPointF PlotPainter::placeOf(QPointF point) const
{
    const auto y = m_plot.logarithmic ? std::log10(point.y()) : point.y();
    return {m_body.left() + (point.x() - m_bounds.left()) / m_bounds.width() * m_body.width(),
        m_body.bottom() - (y - m_bounds.top()) / m_bounds.height() * m_body.height()};
}

void PlotPainter::paintAxes(QPainter& painter) const
{
    painter.setRenderHint(QPainter::Antialiasing, false);
    const auto label = [&](QPointF place, Qt::Alignment side, double value) {
        write(painter, place, side, toQt(numberText(value, 5)), figureFont(qRound(10.5 * m_scale)), m_palette.muted);
    };
    const bool byPowers = m_plot.logarithmic && m_bounds.height() > 1.5;
    for (const auto tick : ticksBetween(
             m_bounds.top(), m_bounds.bottom(), std::max(3.0, m_body.height() / 36 / m_scale), byPowers ? 1 : 0)) {
        const auto value = m_plot.logarithmic ? roundedPower(tick) : tick;
        const auto y = placeOf({0, value}).y();
        if (!(y >= m_body.top() && y <= m_body.bottom()))
            continue;
        painter.setPen(withAlpha(m_palette.line, m_plot.field.size() > 0 ? 0.4 : 1));
        painter.drawLine(QLineF(m_body.left(), y, m_body.right(), y));
        label({m_body.left() - 6, y}, Qt::AlignRight, value);
    }
    for (const auto tick : ticksBetween(m_bounds.left(), m_bounds.right(), std::max(3.0, m_body.width() / 50 / m_scale),
             hasWholeXs(m_plot) ? 1 : 0))
        label({placeOf({tick, 1}).x(), m_body.bottom() + 10 * m_scale}, Qt::AlignHCenter, tick);
    if (!m_plot.xLabel.empty())
        write(painter, {m_body.center().x(), m_body.bottom() + 25 * m_scale}, Qt::AlignHCenter, toQt(m_plot.xLabel),
            words(), m_palette.muted);
    if (!m_plot.yLabel.empty())
        write(painter, {m_header.left(), m_body.top() - 12 * m_scale}, Qt::AlignLeft, toQt(m_plot.yLabel), words(),
            m_palette.muted);
}

void PlotPainter::paintLines(QPainter& painter) const
{
    const auto now = m_plot.growsBySteps ? m_plot.step.value_or(HUGE_VAL) : HUGE_VAL;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(m_body.adjusted(-3 * m_scale, -3 * m_scale, 3 * m_scale, 3 * m_scale));
    if (now < m_bounds.right()) {
        painter.setPen(m_palette.muted);
        painter.drawLine(QLineF(placeOf({now, 1}).x(), m_body.top(), placeOf({now, 1}).x(), m_body.bottom()));
    }
    for (std::size_t i = 0; i < m_plot.curves.size(); ++i) {
        const auto& points = m_plot.curves[i].points;
        const bool dotted = points.size() <= (m_plot.kind == Plot::Kind::Slope ? 1 : 24);
        std::optional<QPointF> previous;
        for (const auto point : points) {
            const auto place = placeOf(point);
            const bool isFinite = std::isfinite(place.x() + place.y());
            const auto colour = point.x() > now ? mix(m_palette.panel, colourOf(i), 0.3) : colourOf(i);
            // Segments, as stroking one long jagged path takes far longer.
            painter.setPen(QPen(colour, points.size() > 500 ? 1 : 1.6 * m_scale, Qt::SolidLine, Qt::RoundCap));
            if (isFinite && previous)
                painter.drawLine(*previous, place);
            painter.setPen(QPen(m_palette.panel, 0.8));
            painter.setBrush(colour);
            if (isFinite && (dotted || point.x() == now))
                painter.drawEllipse(place, 3 * m_scale, 3 * m_scale);
            previous = isFinite ? std::optional(place) : std::nullopt;
        }
    }
    painter.setClipping(false);
}

void PlotPainter::paintPoints(QPainter& painter) const
{
    const auto radius = (m_body.height() > 300 ? 3.6 : 3) * m_scale;
    const auto dot = [&](const Curve& curve, const QPen& pen, const QColor& fill) {
        painter.setPen(pen);
        painter.setBrush(fill);
        for (const auto point : curve.points) {
            if (const auto place = placeOf(point); std::isfinite(place.x() + place.y()) && m_body.contains(place))
                painter.drawEllipse(place, radius, radius);
        }
    };
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < m_plot.curves.size(); ++i)
        dot(m_plot.curves[i], QPen(m_palette.panel, 0.8), colourOf(i));
    for (std::size_t i = 0; i < m_plot.tests.size(); ++i)
        dot(m_plot.tests[i], QPen(colourOf(i), 1.5 * m_scale), m_palette.panel);
}

/// Each takes the first free place around its point. One that finds none is left to the pointer.
void PlotPainter::paintTags(QPainter& painter) const
{
    const QFontMetricsF metrics(words());
    const auto gap = 6 * m_scale;
    std::vector<QRectF> taken;
    for (const auto& tag : m_plot.tags)
        taken.emplace_back(placeOf(tag.point) - QPointF(gap, gap) / 2, QSizeF(gap, gap));
    for (const auto& [point, text] : m_plot.tags) {
        const QSizeF size(metrics.horizontalAdvance(toQt(text)), metrics.ascent());
        const auto [across, up] = std::pair(size.width() / 2 + gap, size.height() / 2 + gap);
        for (const auto offset : {QPointF(across, 0), QPointF(-across, 0), QPointF(0, -up), QPointF(0, up),
                 QPointF(across, -up), QPointF(-across, up), QPointF(-across, -up), QPointF(across, up)}) {
            QRectF box({}, size);
            box.moveCenter(placeOf(point) + offset);
            if (!m_body.contains(box) || std::ranges::any_of(taken, [&](auto other) { return other.intersects(box); }))
                continue;
            write(painter, box.center(), Qt::AlignHCenter, toQt(text), words(), m_palette.text);
            taken.push_back(box);
            break;
        }
    }
}

/// The field holds class numbers, or for two classes the second's probability.
void PlotPainter::paintBackdrop(QPainter& painter) const
{
    if (m_plot.field.size() == 0)
        return;
    const auto& shape = m_plot.field.shape();
    QImage image(static_cast<int>(shape[1]), static_cast<int>(shape[0]), QImage::Format_RGB32);
    const auto values = m_plot.field.values<float>();
    for (int cell = 0; cell < std::ssize(values); ++cell) {
        const auto value = std::isfinite(values[cell]) ? std::clamp(values[cell], 0.0F, 1000.0F) : 0.5F;
        const auto nearest = std::round(value);
        image.setPixelColor(cell % image.width(), image.height() - 1 - cell / image.width(),
            mix(m_palette.panel, colourOf(static_cast<std::size_t>(nearest)),
                0.32 * (1 - 2 * std::abs(value - nearest))));
    }
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(m_body, image);
}

QString PlotPainter::describePoint(QPointF place) const
{
    QString nearest;
    auto least = 30.0;
    const auto consider = [&](const std::string& name, QPointF point) {
        if (const auto distance = (placeOf(point) - place).manhattanLength(); distance < least) {
            least = distance;
            nearest = toQt(fmt::format("{} ({}, {})", name, numberText(point.x(), 5), numberText(point.y(), 5)));
        }
    };
    for (const auto& tag : m_plot.tags)
        consider(tag.text, tag.point);
    for (const auto* curves : {&m_plot.curves, &m_plot.tests}) {
        for (const auto& curve : *curves) {
            for (const auto point : curve.points)
                consider(curve.name, point);
        }
    }
    return nearest.trimmed();
}

} // namespace tensorscope
