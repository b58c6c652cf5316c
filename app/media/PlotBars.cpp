// The part of PlotPainter for bars, which lie on their sides so that their names can be read.
#include "app/desktop/Strings.h"
#include "app/media/PlotPainter.h"
#include "core/inspect/Figures.h"

#include <QPainter>

#include <cmath>

namespace tensorscope {

double PlotPainter::barRowHeight() const
{
    return std::min(m_body.height() / std::max(1.0, static_cast<double>(m_plot.rows.size())),
        (16 + 22 * static_cast<double>(m_plot.curves.size())) * m_scale);
}

void PlotPainter::paintBars(QPainter& painter) const
{
    const auto corners = m_plot.span.empty() ? m_plot.corners() : m_plot.span;
    const auto low = corners.empty() ? 0 : std::min(0.0, corners.front().y());
    const auto high = corners.empty() ? 0 : std::max(0.0, corners.back().y());
    const auto names = widthOfNames(m_plot.rows);
    const auto track = m_body.adjusted(names + 8, 0, -58 * m_scale, 0);
    const auto xOf = [&](double value) {
        return track.left() + (high > low ? (value - low) / (high - low) * std::max(track.width(), 1.0) : 0);
    };
    const auto height = barRowHeight();
    const auto thickness = 0.8 * height / std::max(1.0, static_cast<double>(m_plot.curves.size()));
    const auto every = static_cast<std::size_t>(std::ceil(words().pixelSize() / height));
    for (std::size_t row = 0; row < m_plot.rows.size(); row += every)
        write(painter, {m_body.left() + names, m_body.top() + (static_cast<double>(row) + 0.5) * height},
            Qt::AlignRight, QFontMetricsF(words()).elidedText(toQt(m_plot.rows[row]), Qt::ElideRight, names), words(),
            m_palette.text);
    for (std::size_t i = 0; i < m_plot.curves.size(); ++i) {
        for (const auto point : m_plot.curves[i].points) {
            const auto top = m_body.top() + (point.x() + 0.1) * height + static_cast<double>(i) * thickness;
            const bool isFinite = std::isfinite(point.y());
            const auto bar =
                QRectF(QPointF(xOf(0), top), QPointF(xOf(isFinite ? point.y() : 0), top + thickness - 1)).normalized();
            painter.fillRect(bar, colourOf(i));
            if (thickness >= 0.8 * figures().pixelSize() || !isFinite)
                write(painter, {bar.right() + 5, bar.center().y()}, Qt::AlignLeft, toQt(numberText(point.y())),
                    figures(), isFinite ? m_palette.muted : m_palette.red);
        }
    }
    painter.setPen(m_palette.edge);
    painter.drawLine(
        QLineF(xOf(0), m_body.top(), xOf(0), m_body.top() + height * static_cast<double>(m_plot.rows.size())));
}

QString PlotPainter::describeBar(QPointF place) const
{
    if (!m_body.contains(place))
        return {};
    const auto row = static_cast<std::size_t>((place.y() - m_body.top()) / barRowHeight());
    QStringList values;
    for (const auto& curve : m_plot.curves) {
        if (row < curve.points.size())
            values.push_back(toQt(curve.name + ' ' + numberText(curve.points[row].y(), 5)).trimmed());
    }
    return row < m_plot.rows.size() ? toQt(m_plot.rows[row]) + ": " + values.join(", ") : QString();
}

} // namespace tensorscope
