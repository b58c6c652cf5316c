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

void GraphPainter::paintNumbers(const Box& box, const QRectF& rect)
{
    const auto& entry = m_outline[box.entry];
    const auto* backprop = m_scene.backprop.get();
    const QRectF upper(rect.topLeft(), QSizeF(rect.width(), 18));
    const auto lower = upper.translated(0, 18);
    const auto written =
        m_scene.written && m_scene.written->contains(entry.value) ? m_scene.written->at(entry.value) : Written();
    const auto write = [&](const QRectF& line, const std::string& sign, const std::optional<Data>& data,
                           const QColor& colour) {
        if (!data)
            return text(line, sign + "…", figureFont(13), m_palette.muted, Qt::AlignRight);
        const auto words = sign + cellsText(*data);
        const bool isFinite = std::ranges::all_of(data->toDoubles(), [](double value) { return std::isfinite(value); });
        return text(line, words,
            figureFont(words.size() <= 16 ? 13
                    : words.size() <= 22  ? 11
                                          : 10),
            isFinite ? colour : m_palette.red, Qt::AlignRight);
    };

    const auto nameWidth = QFontMetricsF(m_titleFont).horizontalAdvance(QString::fromStdString(entry.label));
    const auto valueWidth =
        write(upper.adjusted(std::min(nameWidth + 9, 0.4 * rect.width()), 0, 0, 0), "", written.values, m_palette.blue);
    const bool hasGradient = backprop != nullptr && backprop->plan.uses[entry.value] > 0;
    const auto gradientWidth = hasGradient ? write(lower, "∇ ", written.gradient, m_palette.orange) : 0;
    const bool waits = hasGradient && backprop->record.arrived[entry.value] > 0 && !backprop->isComplete(entry.value);
    text(upper.adjusted(0, 0, -valueWidth - 8, 0), entry.label, m_titleFont, m_palette.text);
    if (gradientWidth > 0.68 * rect.width())
        return;
    text(lower.adjusted(0, 0, -gradientWidth - 8, 0),
        waits ? fmt::format("{} of {}", backprop->record.arrived[entry.value], backprop->plan.uses[entry.value])
              : describe(*m_scene.analysis, box.entry),
        m_detailFont, waits ? m_palette.orange : m_palette.muted);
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
    // On the edge itself, as edges that meet at a box leave no room beside them.
    const auto words = "× " + numberText(slope, 4);
    const auto width = QFontMetricsF(m_figureFont).horizontalAdvance(QString::fromStdString(words)) + 10;
    QRectF label(0, 0, width, 16);
    label.moveCenter({(link.from.x + link.to.x) / 2, (link.from.y + link.to.y) / 2});
    m_painter.setPen(QPen(withAlpha(m_palette.orange, 0.45), 1));
    m_painter.setBrush(m_palette.background);
    m_painter.drawRoundedRect(label, 8, 8);
    text(label, words, m_figureFont, m_palette.text, Qt::AlignHCenter);
}

} // namespace tensorscope
