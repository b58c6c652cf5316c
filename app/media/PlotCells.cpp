// The part of PlotPainter for pictures and reaches.
#include "app/desktop/Strings.h"
#include "app/media/Heatmap.h"
#include "app/media/PlotPainter.h"
#include "core/inspect/Figures.h"

#include <QPaintEngine>
#include <QPainter>
#include <fmt/ranges.h>

#include <cmath>

namespace tensorscope {

namespace {

constexpr double slantOfNames = 60;
constexpr double sineOfSlant = 0.87;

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

ColourScale scaleOfCells(const Plot& plot, const Data& matrix)
{
    return plot.scale ? *plot.scale : scaleOf(matrix);
}

QRgb greyAt(double share)
{
    const auto level = std::isfinite(share) ? qRound(255 * std::clamp(share, 0.0, 1.0)) : 0;
    return qRgb(level, level, level);
}

} // namespace

void PlotPainter::framePicture()
{
    const auto grid = gridOf(m_plot.field);
    const bool namesAxes = !m_plot.xLabel.empty() || !m_plot.yLabel.empty();
    const auto room = m_body.adjusted(
        m_plot.rows.empty() ? 0 : widthOfNames(m_plot.rows) + 6, 0, 0, (namesAxes ? -38 : -20) * m_scale);
    const auto fitted = [&](const QRectF& rect) {
        auto size = grid.scaled(rect.size(), Qt::KeepAspectRatio);
        // Names and words need room more than cells need to be square, and a few long rows would be a hairline.
        auto least = std::min(size.width(), size.height()) < 24 ? (4 * grid).boundedTo({64, 64}) : QSizeF(0, 0);
        if (!m_plot.rows.empty())
            least.setHeight(grid.height() * 22 * m_scale);
        if (!m_plot.columns.empty() || !m_plot.texts.empty())
            least.setWidth(grid.width()
                * std::max(
                    22 * m_scale, std::max(widthOfNames(m_plot.texts), widthOfNames(m_plot.columns)) + 12 * m_scale));
        return QRectF(rect.topLeft(), size.expandedTo(least).boundedTo(rect.size())).toRect();
    };
    m_body = fitted(room.adjusted(0, m_plot.columns.empty() ? 0 : 18 * m_scale, 0, 0));
    const auto widest = widthOfNames(m_plot.columns);
    m_slantsNames = widest > m_body.width() / grid.width();
    if (m_slantsNames)
        m_body = fitted(room.adjusted(0, std::min(sineOfSlant * widest + 8 * m_scale, room.height() / 3), -12, 0));
}

void PlotPainter::frameReach()
{
    constexpr double gap = 36;
    const auto field = gridOf(m_plot.field);
    const auto result = gridOf(m_plot.result);
    const auto side = std::max(1.0,
        std::floor(std::min((m_body.width() - gap) / (field.width() + result.width()),
            (m_body.height() - 18 * m_scale) / std::max(field.height(), result.height()))));
    m_body.setSize(field * side);
    const auto top = std::round(std::max(m_body.top(), m_body.center().y() - result.height() * side / 2));
    m_result = QRectF(QPointF(m_body.right() + gap, top), result * side);
}

void PlotPainter::paintCells(QPainter& painter, const Data& matrix, const QRectF& rect) const
{
    if (matrix.size() == 0)
        return;
    const Planes planes(matrix, {.rows = 0, .columns = 1, .fixed = {0, 0}});
    const auto scale = scaleOfCells(m_plot, matrix);
    auto image = drawPlane(planes, 0, cellsOf(planes), scale, gridOf(matrix).toSize());
    for (int cell = 0; m_plot.grey && cell < matrix.size(); ++cell)
        image.setPixel(cell % image.width(), cell / image.width(),
            greyAt((matrix.at(cell) - scale.low()) / (scale.high() - scale.low())));
    painter.setRenderHint(QPainter::SmoothPixmapTransform, image.width() > rect.width());
    // Whatever shows an SVG would smooth a small image.
    if (painter.paintEngine()->type() == QPaintEngine::User)
        image = image.scaled(image.size().expandedTo(rect.size().toSize()));
    painter.drawImage(rect, image);
    if (!m_plot.grey)
        paintCellTexts(painter, matrix, rect);
}

void PlotPainter::paintCellTexts(QPainter& painter, const Data& matrix, const QRectF& rect) const
{
    const auto size = cellOfGrid(matrix, rect, 0).size();
    const bool hasWords = std::ssize(m_plot.texts) == matrix.size();
    if (size.width() < 22 || size.height() < 11)
        return;
    const auto scale = scaleOfCells(m_plot, matrix);
    // In narrow cells, a second decimal that the largest number lacks gives way to larger type.
    const auto steps = size.width() < 38 * m_scale && std::max(-scale.low(), scale.high()) >= 2 ? 10 : 100;
    QStringList texts;
    double longest = 0;
    for (int cell = 0; cell < matrix.size(); ++cell) {
        const auto value = matrix.at(cell);
        texts.push_back(
            toQt(hasWords ? m_plot.texts[cell]
                          : numberText(std::abs(value) < 1 ? std::round(value * steps) / steps + 0.0 : value, 2)));
        longest = std::max(longest, static_cast<double>(texts.back().size()));
    }
    // A figure is 0.6 of its size wide.
    const auto fitting = hasWords ? words().pixelSize() : std::min(size.width() / (0.6 * longest + 0.4), 13 * m_scale);
    const auto pixels = static_cast<int>(std::min(fitting, 0.75 * size.height()));
    const auto font = hasWords ? textFont(pixels) : figureFont(pixels);
    for (int cell = 0; pixels >= 8 && cell < matrix.size(); ++cell)
        write(painter, cellOfGrid(matrix, rect, cell).center(), Qt::AlignHCenter,
            QFontMetricsF(font).elidedText(texts[cell], Qt::ElideRight, size.width() - 2), font,
            inkOn(scale.colourOf(matrix.at(cell))));
}

void PlotPainter::paintNames(QPainter& painter) const
{
    const auto size = cellOfGrid(m_plot.field, m_body, 0).size();
    // Names shrink a little before any is left out.
    const auto name = [&](const std::vector<std::string>& names, double pitch, double room, const auto& place) {
        const auto font = textFont(std::clamp(static_cast<int>(pitch), 9, words().pixelSize()));
        for (std::size_t i = 0; i < names.size(); i += static_cast<std::size_t>(std::ceil(font.pixelSize() / pitch)))
            place((static_cast<double>(i) + 0.5), QFontMetricsF(font).elidedText(toQt(names[i]), Qt::ElideRight, room),
                font);
    };
    name(m_plot.rows, size.height(), widthOfNames(m_plot.rows), [&](double at, const QString& text, const QFont& font) {
        write(painter, {m_body.left() - 6, m_body.top() + at * size.height()}, Qt::AlignRight, text, font,
            m_palette.text);
    });
    const auto room = m_slantsNames ? (m_body.top() - m_header.bottom() - 4) / sineOfSlant : size.width();
    name(m_plot.columns, sineOfSlant * size.width(), room, [&](double at, const QString& text, const QFont& font) {
        painter.save();
        painter.translate(m_body.left() + at * size.width(), m_body.top() - (m_slantsNames ? 5 : 10) * m_scale);
        painter.rotate(m_slantsNames ? -slantOfNames : 0);
        write(painter, {}, m_slantsNames ? Qt::AlignLeft : Qt::AlignHCenter, text, font, m_palette.text);
        painter.restore();
    });
}

void PlotPainter::paintLegend(QPainter& painter) const
{
    if (m_plot.field.size() == 0)
        return;
    const auto scale = scaleOfCells(m_plot, m_plot.field);
    QImage colours(64, 1, QImage::Format_RGB32);
    for (int x = 0; x < colours.width(); ++x) {
        const auto share = x / (colours.width() - 1.0);
        colours.setPixel(x, 0, m_plot.grey ? greyAt(share) : scale.colourAt(share));
    }
    const auto y = m_body.bottom() + 12 * m_scale;
    const auto font = figureFont(qRound(10.5 * m_scale));
    auto x = m_body.left();
    x += write(painter, {x, y}, Qt::AlignLeft, toQt(numberText(scale.low(), 2)), font, m_palette.muted) + 5;
    const QRectF bar(x, y - 3 * m_scale, std::clamp(m_body.width() / 4, 20.0, 80 * m_scale), 6 * m_scale);
    painter.drawImage(bar, colours);
    write(painter, {bar.right() + 5, y}, Qt::AlignLeft, toQt(numberText(scale.high(), 2)), font, m_palette.muted);

    QStringList axes;
    if (!m_plot.yLabel.empty())
        axes.push_back("↓ " + toQt(m_plot.yLabel));
    if (!m_plot.xLabel.empty())
        axes.push_back("→ " + toQt(m_plot.xLabel));
    if (!axes.isEmpty())
        write(painter, {m_body.left(), y + 17 * m_scale}, Qt::AlignLeft,
            QFontMetricsF(words()).elidedText(axes.join("    "), Qt::ElideRight, m_header.right() - m_body.left()),
            words(), m_palette.muted);
}

void PlotPainter::paintReach(QPainter& painter, int cell) const
{
    paintCells(painter, m_plot.field, m_body);
    paintCells(painter, m_plot.result, m_result);
    write(painter, {(m_body.right() + m_result.left()) / 2, m_body.center().y()}, Qt::AlignHCenter, "→", words(),
        m_palette.muted);
    write(painter, {m_body.left(), std::max(m_body.bottom(), m_result.bottom()) + 11 * m_scale}, Qt::AlignLeft,
        QObject::tr("Point at an output. Dots get its gradient."), textFont(qRound(11 * m_scale)), m_palette.muted);
    if (cell < 0 || cell >= std::ssize(m_plot.reach))
        return;
    const auto& reached = m_plot.reach[cell];
    for (int input = 0; input < m_plot.field.size(); ++input) {
        if (std::ranges::count(reached, input, &Plot::Reached::cell) == 0)
            painter.fillRect(cellOfGrid(m_plot.field, m_body, input), withAlpha(m_palette.panel, 0.5));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [input, slope] : reached) {
        const auto rect = cellOfGrid(m_plot.field, m_body, input);
        painter.setPen(QPen(m_palette.green, 1.5));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(rect);
        painter.setPen(Qt::NoPen);
        painter.setBrush(m_palette.green);
        if (slope != 0)
            painter.drawEllipse(rect.topRight() + QPointF(-4.5, 4.5) * m_scale, 2.5 * m_scale, 2.5 * m_scale);
    }
    painter.setPen(QPen(m_palette.green, 2.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(cellOfGrid(m_plot.result, m_result, cell));
}

int PlotPainter::cellAt(QPointF place) const
{
    return m_plot.kind == Plot::Kind::Reach ? cellOfGridAt(m_plot.result, m_result, place) : -1;
}

QString PlotPainter::describeCell(QPointF place) const
{
    for (const auto& [matrix, rect] : {std::pair(m_plot.field, m_body), std::pair(m_plot.result, m_result)}) {
        const auto cell = cellOfGridAt(matrix, rect, place);
        if (cell < 0)
            continue;
        const auto index = indexOf(cell, matrix.shape());
        auto text = fmt::format("[{}] = {}", fmt::join(index, ", "), numberText(matrix.at(cell), 5));
        for (const auto& [names, at] : {std::pair(&m_plot.rows, index[0]), std::pair(&m_plot.columns, index[1]),
                 std::pair(&m_plot.texts, std::int64_t{cell})})
            text += at < std::ssize(*names) ? "  " + (*names)[at] : "";
        return toQt(text);
    }
    return {};
}

} // namespace tensorscope
