#include "app/window/items/FlowItem.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope {

void FlowItem::attach()
{
    connect(workbench().debugger(), &Debugger::changed, this, &FlowItem::refresh);
    connect(workbench().selection(), &Selection::changed, this, &FlowItem::refresh);
}

const Facts& FlowItem::factsOf(int step) const
{
    return (*workbench().debugger()->facts())[outline().entryOf(backprop()->plan.layers[step])];
}

int FlowItem::stepAt(QPointF place) const
{
    const auto share = std::clamp((plot().right() - place.x()) / std::max(plot().width(), 1.0), 0.0, 1.0);
    // Scrubbing must reach both ends.
    if (share == 0 || share == 1)
        return share == 0 ? 0 : backprop()->length() - 1;
    return shownStep(static_cast<int>(share * barCount()));
}

void FlowItem::paintScale(QPainter& painter) const
{
    const auto area = plot();
    const auto decades = backprop()->highestPower - backprop()->lowestPower;
    painter.setFont(figureFont(10));
    painter.setPen(colours().muted);
    const auto stride = 1 + static_cast<int>(decades * 14 / std::max(area.height(), 1.0));
    for (auto power = backprop()->lowestPower; power <= backprop()->highestPower; power += stride) {
        const auto y = std::round(area.bottom() - area.height() * (power - backprop()->lowestPower) / decades);
        painter.fillRect(QRectF(area.left(), y, area.width(), 1), colours().line);
        const auto words = std::abs(power) < 3 ? QString::number(std::pow(10.0, power)) : QString("1e%1").arg(power);
        painter.drawText(QRectF(0, y - 7, area.left() - 6, 14), Qt::AlignRight | Qt::AlignVCenter, words);
    }
}

bool FlowItem::isSelected(int step) const
{
    const auto selection = workbench().selection()->entry();
    return selection != noEntry && outline().contains(selection, outline().entryOf(backprop()->plan.layers[step]));
}

FlowItem::Steps FlowItem::stepsOf(int bar) const
{
    const auto firstOf = [&](std::int64_t each) { return static_cast<int>(each * backprop()->length() / barCount()); };
    return std::views::iota(firstOf(bar), firstOf(bar + 1));
}

int FlowItem::shownStep(int bar) const
{
    return std::ranges::max(stepsOf(bar), {}, [&](int step) {
        const auto norm = factsOf(step).gradientNorm.value_or(-1);
        return std::isnan(norm) ? HUGE_VAL : norm;
    });
}

void FlowItem::paint(QPainter* painter)
{
    if (backprop() == nullptr || backprop()->length() == 0 || plot().isEmpty())
        return;
    paintScale(*painter);
    const auto area = plot();
    const auto pitch = area.width() / barCount();
    const auto gap = std::min(10.0, pitch > 3 ? pitch / 6 : 0);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setFont(textFont(11));
    for (int index = 0; index < barCount(); ++index) {
        const auto step = shownStep(index);
        const auto entry = outline().entryOf(backprop()->plan.layers[step]);
        const auto norm = factsOf(step).gradientNorm;
        const bool selected = std::ranges::any_of(stepsOf(index), [&](int each) { return isSelected(each); });
        const auto tall = std::max(2.0, norm ? area.height() * backprop()->shareOf(*norm) : 0);
        const QRectF bar(
            area.right() - (index + 1) * pitch + gap / 2, area.bottom() - tall, std::max(pitch - gap, 0.6), tall);
        painter->setPen(Qt::NoPen);
        painter->setBrush(!norm         ? colours().line
                : !std::isfinite(*norm) ? colours().red
                                        : withAlpha(colours().orange, selected ? 1 : 0.55));
        painter->drawRoundedRect(bar, std::min(3.0, pitch / 6), std::min(3.0, pitch / 6));
        if (pitch > 34) {
            const auto label = norm && !std::isfinite(*norm) ? toQt(numberText(*norm)) : toQt(outline()[entry].label);
            painter->setPen(selected ? colours().text : colours().muted);
            painter->drawText(QRectF(bar.x() - gap / 2, area.bottom() + 3, pitch, 16),
                Qt::AlignCenter | Qt::TextSingleLine,
                painter->fontMetrics().elidedText(label, Qt::ElideRight, static_cast<int>(pitch) - 2));
        }
    }
    if (pitch <= 34) {
        const QRectF line(area.left(), area.bottom() + 3, area.width(), 16);
        painter->setPen(colours().muted);
        painter->drawText(line, Qt::AlignLeft | Qt::AlignVCenter, "input");
        painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter, "L");
    }
}

QString FlowItem::hover(std::optional<QPointF> place)
{
    if (!place || backprop() == nullptr || backprop()->length() == 0 || place->x() < plot().left())
        return {};
    const auto step = stepAt(*place);
    const auto norm = factsOf(step).gradientNorm;
    return toQt(outline().path(outline().entryOf(backprop()->plan.layers[step]))
        + (norm ? " · ‖∇‖ " + numberText(*norm) : " · not reached"));
}

void FlowItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    if (backprop() != nullptr && backprop()->length() > 0)
        workbench().selection()->select(outline().entryOf(backprop()->plan.layers[stepAt(place)]));
}

void FlowItem::drag(QPointF place, QPointF /*moved*/)
{
    if (backprop() != nullptr && backprop()->length() > 0)
        workbench().debugger()->seek(stepAt(place) + 1);
}

} // namespace tensorscope
