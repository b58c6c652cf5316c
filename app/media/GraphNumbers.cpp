// The part of GraphPainter that writes a program's single numbers on its boxes and edges.
#include "app/media/GraphPainter.h"

#include "app/session/Figures.h"

#include <cmath>

namespace tensorscope {
namespace {

double onlyNumberOf(const Statistics& statistics)
{
    return statistics.infinities > 0 ? std::numeric_limits<double>::infinity() : statistics.mean + 0.0;
}

} // namespace

bool GraphPainter::isNumber(ValueId value) const
{
    if (value == noValue || !m_scene.study->isOfProgram())
        return false;
    const auto* type = typeOf(*m_scene.study, m_scene.run.get(), value);
    return type != nullptr && type->shape.empty();
}

void GraphPainter::paintNumbers(const Box& box, const QRectF& rect)
{
    const auto& entry = m_outline[box.entry];
    const auto* wave = m_scene.wave.get();
    const QRectF upper(rect.topLeft(), QSizeF(rect.width(), 18));
    const auto lower = upper.translated(0, 18);
    const auto font = figureFont(13);
    const auto write = [&](const QRectF& line, const std::string& sign, const std::optional<Statistics>& number,
                           const QColor& colour) {
        if (!number)
            return text(line, sign + "…", font, m_palette.muted, Qt::AlignRight);
        const auto figure = number->infinities > 0 ? "±∞" : numberText(onlyNumberOf(*number), 4);
        return text(line, sign + figure, font, number->allFinite() ? colour : m_palette.red, Qt::AlignRight);
    };

    const auto valueWidth =
        write(upper, "", m_scene.run ? m_scene.run->values[entry.value].statistics : std::nullopt, m_palette.blue);
    const bool hasGradient = wave != nullptr && wave->plan.uses[entry.value] > 0;
    const auto gradientWidth =
        hasGradient ? write(lower, "∇ ", wave->record.gradients[entry.value], m_palette.orange) : 0;
    const bool waits = hasGradient && wave->record.arrived[entry.value] > 0 && !wave->isComplete(entry.value);
    text(upper.adjusted(0, 0, -valueWidth - 8, 0), entry.label, m_titleFont, m_palette.text);
    text(lower.adjusted(0, 0, -gradientWidth - 8, 0),
        waits ? fmt::format("{} of {}", wave->record.arrived[entry.value], wave->plan.uses[entry.value])
              : describe(*m_scene.study, box.entry),
        m_detailFont, waits ? m_palette.orange : m_palette.muted);
}

void GraphPainter::paintSlope(const Link& link)
{
    const auto& graph = m_scene.study->graph();
    const auto* step = m_scene.wave && link.lastConsumer < std::ssize(graph.layers)
        ? m_scene.wave->stepAt(link.lastConsumer)
        : nullptr;
    if (step == nullptr)
        return;
    const auto& consumer = m_outline[m_outline.entryOf(link.lastConsumer)];
    const auto place = m_scene.layout->layout.places[m_outline.entryOf(link.lastConsumer)];
    if (std::abs(link.to.y - place.y) > 1 || !isNumber(consumer.value)
        || !m_scene.wave->record.gradients[consumer.value])
        return;
    double given = 0;
    for (const auto& each : step->contributions)
        given += each.value == link.value && each.ofGradient ? onlyNumberOf(*each.ofGradient) : 0;
    const auto slope = given / onlyNumberOf(*m_scene.wave->record.gradients[consumer.value]) + 0.0;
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
