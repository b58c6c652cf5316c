#include "app/media/PlotPainter.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

#include <QPainter>

#include <algorithm>

namespace tensorscope {

namespace {

/// The value that a growing curve had at the plot's step, or has by now.
QString latestOf(const Plot& plot, const Curve& curve)
{
    if (plot.kind != Plot::Kind::Lines || plot.isWhole || curve.appended == 0)
        return {};
    const auto found = std::find_if(curve.points.rbegin(), curve.points.rend(),
        [&](QPointF point) { return !plot.growsBySteps || point.x() <= plot.step.value_or(point.x()); });
    return found != curve.points.rend() ? toQt(numberText(found->y())) : QString();
}

} // namespace

PlotPainter::PlotPainter(const Plot& plot, const Palette& palette, const QRectF& area, double scale)
    : m_plot(plot), m_palette(palette), m_scale(scale), m_header(area.topLeft(), QSizeF(area.width(), 20 * scale)),
      m_body(area.adjusted(0, 24 * scale, 0, 0))
{
    if (plot.kind == Plot::Kind::Picture)
        framePicture();
    else if (plot.kind == Plot::Kind::Reach)
        frameReach();
    else if (plot.kind != Plot::Kind::Bars)
        frameCurves();
}

double PlotPainter::widthFor(const Plot& plot, double height)
{
    const auto sizeOf = [](const Data& matrix, int axis) {
        return matrix.size() == 0 ? 1 : static_cast<double>(matrix.shape()[axis]);
    };
    const auto aspect = sizeOf(plot.field, 1) / sizeOf(plot.field, 0) * (plot.texts.empty() ? 1 : 1.5);
    switch (plot.kind) {
    case Plot::Kind::Lines:
    case Plot::Kind::Slope:
        return std::max(1.5 * height, 280.0);
    case Plot::Kind::Points:
    case Plot::Kind::Bars:
        return std::max(1.1 * height, plot.kind == Plot::Kind::Bars ? 260.0 : 180.0);
    case Plot::Kind::Picture:
        return std::clamp(std::max((height - 42) * aspect, 64.0 * static_cast<double>(plot.columns.size())), 130.0,
                   std::max(130.0, 3 * height))
            + (plot.rows.empty() ? 0 : 60);
    default:
        return std::max(320.0, (height - 42) * (aspect + sizeOf(plot.result, 1) / sizeOf(plot.field, 0)) + 36);
    }
}

QColor PlotPainter::colourOf(std::size_t curve) const
{
    constexpr std::array<QRgb, 7> further{0xB48CFF, 0xF2CC60, 0xFF7EB6, 0x4FD1E0, 0xA0C850, 0xC89070, 0x9AA4B8};
    const std::array first{
        m_palette.blue, m_palette.orange, m_plot.kind == Plot::Kind::Slope ? m_palette.text : m_palette.green};
    if (curve < first.size())
        return first[curve];
    const bool isLight = m_palette.panel.lightness() > m_palette.text.lightness();
    return mix(QColor(further[(curve - first.size()) % further.size()]), m_palette.text, isLight ? 0.35 : 0.15);
}

double PlotPainter::write(
    QPainter& painter, QPointF place, Qt::Alignment side, const QString& text, const QFont& font, const QColor& colour)
{
    const QFontMetricsF metrics(font);
    const auto width = metrics.horizontalAdvance(text);
    place += QPointF(side == Qt::AlignLeft ? 0 : side == Qt::AlignRight ? -width : -width / 2, metrics.capHeight() / 2);
    painter.setFont(font);
    painter.setPen(colour);
    painter.drawText(place, text);
    return width;
}

double PlotPainter::widthOfNames(const std::vector<std::string>& names) const
{
    const QFontMetricsF metrics(words());
    double widest = 0;
    for (const auto& name : names)
        widest = std::max(widest, metrics.horizontalAdvance(toQt(name)) + 2);
    return std::min(widest, m_header.width() / 3);
}

void PlotPainter::paint(QPainter& painter, int cell) const
{
    if (m_body.isEmpty())
        return;
    paintHeader(painter);
    switch (m_plot.kind) {
    case Plot::Kind::Reach:
        paintReach(painter, cell);
        break;
    case Plot::Kind::Picture:
        paintCells(painter, m_plot.field, m_body);
        paintNames(painter);
        paintLegend(painter);
        break;
    case Plot::Kind::Bars:
        paintBars(painter);
        break;
    case Plot::Kind::Points:
        paintBackdrop(painter);
        paintAxes(painter);
        paintPoints(painter);
        paintTags(painter);
        break;
    default:
        paintAxes(painter);
        paintLines(painter);
    }
}

void PlotPainter::paintHeader(QPainter& painter) const
{
    auto x = m_header.left();
    const auto add = [&](const QString& text, const QFont& font, const QColor& colour) {
        const auto room = m_header.right() - x;
        if (!text.isEmpty() && room > 20)
            x += 12
                + write(painter, {x, m_header.center().y()}, Qt::AlignLeft,
                    QFontMetricsF(font).elidedText(text, Qt::ElideRight, room), font, colour);
    };
    add(toQt(m_plot.title), textFont(qRound(12 * m_scale), QFont::DemiBold), m_palette.text);
    for (std::size_t i = 0; i < m_plot.curves.size(); ++i) {
        const auto& curve = m_plot.curves[i];
        add(QString(toQt(curve.name) + ' ' + latestOf(m_plot, curve)).trimmed(), figures(), colourOf(i));
    }
    if (!m_plot.tests.empty())
        add(QObject::tr("● train  ○ test"), words(), m_palette.muted);
}

QString PlotPainter::describe(QPointF place) const
{
    if (m_plot.kind == Plot::Kind::Picture || m_plot.kind == Plot::Kind::Reach)
        return describeCell(place);
    return m_plot.kind == Plot::Kind::Bars ? describeBar(place) : describePoint(place);
}

} // namespace tensorscope
