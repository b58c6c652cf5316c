// The part of GraphPainter that writes a script's small tensors on its boxes and edges.
#include "app/media/GraphPainter.h"

#include "core/inspect/Figures.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

bool GraphPainter::isWritten(ValueId value, std::size_t highestRank) const
{
    if (value == noValue || !m_scene.analysis->presentation.showsValues)
        return false;
    const auto* type = typeOf(*m_scene.analysis, m_scene.run.get(), value);
    return type != nullptr && type->shape.size() <= highestRank && elementCount(type->shape) <= mostWrittenCells;
}

bool GraphPainter::paintNumbers(const Box& box, const QRectF& rect)
{
    constexpr int smallestType = 11;
    const auto& entry = m_outline[box.entry];
    const auto* backprop = m_scene.backprop.get();
    const QRectF upper(rect.topLeft(), QSizeF(rect.width(), 18));
    const auto lower = upper.translated(0, 18);
    const auto written =
        m_scene.written && m_scene.written->contains(entry.value) ? m_scene.written->at(entry.value) : Written();
    const auto fits = [](const std::string& words, int size, double room) {
        return QFontMetricsF(figureFont(size)).horizontalAdvance(QString::fromStdString(words)) <= room;
    };
    const auto write = [&](const QRectF& line, const std::string& words, const std::optional<Data>& data,
                           const QColor& colour) {
        const bool isFinite =
            !data || std::ranges::all_of(data->toDoubles(), [](double value) { return std::isfinite(value); });
        auto size = 14;
        while (size > smallestType && !fits(words, size, line.width()))
            --size;
        return text(line, words, figureFont(size),
            !data          ? m_palette.muted
                : isFinite ? colour
                           : m_palette.red,
            Qt::AlignRight);
    };

    const auto nameWidth = QFontMetricsF(m_titleFont).horizontalAdvance(QString::fromStdString(entry.label));
    const auto beside = upper.adjusted(std::min(nameWidth + 9, 0.4 * rect.width()), 0, 0, 0);
    const auto values = written.values ? cellsText(*written.values) : "…";
    if (!fits(values, smallestType, beside.width()))
        return false;
    const auto valueWidth = write(beside, values, written.values, m_palette.blue);
    const bool hasGradient = backprop != nullptr && backprop->plan.uses[entry.value] > 0;
    auto gradient = "∇ " + (written.gradient ? cellsText(*written.gradient) : "…");
    if (hasGradient && !fits(gradient, smallestType, lower.width()) && backprop->record.gradients[entry.value])
        gradient = "‖∇‖ " + numberText(backprop->record.gradients[entry.value]->norm());
    const auto gradientWidth = hasGradient ? write(lower, gradient, written.gradient, m_palette.orange) : 0;
    const bool waits = hasGradient && backprop->record.arrived[entry.value] > 0 && !backprop->isComplete(entry.value);
    text(upper.adjusted(0, 0, -valueWidth - 8, 0), entry.label, m_titleFont, m_palette.text);
    if (gradientWidth > 0.68 * rect.width())
        return true;
    text(lower.adjusted(0, 0, -gradientWidth - 8, 0),
        waits ? fmt::format("{} of {}", backprop->record.arrived[entry.value], backprop->plan.uses[entry.value])
              : describe(*m_scene.analysis, box.entry),
        m_detailFont, waits ? m_palette.orange : m_palette.muted);
    return true;
}

void GraphPainter::paintSlope(const Link& link)
{
    const auto& graph = m_scene.analysis->graph();
    const auto* step = m_scene.backprop && link.lastConsumer < std::ssize(graph.layers)
        ? m_scene.backprop->stepAt(link.lastConsumer)
        : nullptr;
    if (step == nullptr)
        return;
    const auto& consumer = m_outline[m_outline.entryOf(link.lastConsumer)];
    const auto place = m_scene.layout->layout.places[m_outline.entryOf(link.lastConsumer)];
    if (std::abs(link.to.y - place.y) > 1 || !isWritten(consumer.value, 0)
        || !m_scene.backprop->record.gradients[consumer.value])
        return;
    double given = 0;
    for (const auto& each : step->contributions)
        given += each.value == link.value && each.ofGradient ? each.ofGradient->mean : 0;
    const auto slope = given / m_scene.backprop->record.gradients[consumer.value]->mean + 0.0;
    if (!std::isfinite(slope))
        return;
    // On the edge itself, and as near its middle as the labels of the other edges to that box allow.
    const auto words = "× " + numberText(slope, 4);
    const auto font = figureFont(12);
    QRectF label(0, 0, QFontMetricsF(font).horizontalAdvance(QString::fromStdString(words)) + 10, 17);
    label.moveCenter({(link.from.x + link.to.x) / 2, (link.from.y + link.to.y) / 2});
    const auto isCovered = [&](const QRectF& other) { return other.adjusted(-2, 0, 2, 0).intersects(label); };
    for (auto other = m_slopes.end(); (other = std::ranges::find_if(m_slopes, isCovered)) != m_slopes.end();) {
        // Always the same way, so that it cannot swing between two.
        if (link.to.x < place.centre().x)
            label.moveRight(other->left() - 3);
        else
            label.moveLeft(other->right() + 3);
    }
    m_slopes.push_back(label);
    m_painter.setPen(QPen(withAlpha(m_palette.orange, 0.45), 1));
    m_painter.setBrush(m_palette.background);
    m_painter.drawRoundedRect(label, 8, 8);
    text(label, words, font, m_palette.text, Qt::AlignHCenter);
}

} // namespace tensorscope
