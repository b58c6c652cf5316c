#include "app/window/items/RooflineItem.h"

#include "app/desktop/Strings.h"
#include "core/inspect/Figures.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope {

void RooflineItem::attach()
{
    connect(workbench().debugger(), &Debugger::changed, this, &RooflineItem::gather);
    connect(workbench().selection(), &Selection::changed, this, &RooflineItem::changed);
    connect(this, &RooflineItem::changed, this, &RooflineItem::refresh);
    gather();
}

void RooflineItem::gather()
{
    constexpr std::size_t mostDots = 2000;
    const auto& snapshot = workbench().debugger()->snapshot();
    m_snapshot = snapshot && snapshot->roof ? snapshot : nullptr;
    m_dots.clear();
    for (EntryId id = 0; m_snapshot && id < std::ssize(m_snapshot->facts); ++id) {
        const auto& facts = m_snapshot->facts[id];
        if ((*m_snapshot->setup.analysis->outline)[id].kind == Outline::Kind::Layer && facts.flops > 0
            && facts.bytes > 0 && facts.milliseconds > 0)
            m_dots.push_back(
                {id, {std::log10(facts.flops / facts.bytes), std::log10(facts.flops / facts.milliseconds * 1000)},
                    facts.milliseconds});
    }
    std::ranges::stable_sort(m_dots, std::greater(), &Dot::radius);
    m_dots.resize(std::min(m_dots.size(), mostDots));
    if (m_snapshot) {
        const auto& roof = *m_snapshot->roof;
        const QPointF ridge(std::log10(roof.flops / roof.bytes), std::log10(roof.flops));
        m_range = {ridge - QPointF(1, 1), ridge + QPointF(0.6, 0.35)};
    }
    const auto longest = m_dots.empty() ? 0 : m_dots.front().radius;
    for (auto& dot : m_dots) {
        dot.radius = std::max(2.0, 8 * std::sqrt(dot.radius / longest));
        m_range |= QRectF(dot.powers - QPointF(0.2, 0.2), QSizeF(0.4, 0.4));
    }
    // Room for the roof's label, which a low pane would cut.
    m_range.setBottom(m_range.bottom() + 0.15 * m_range.height());
    Q_EMIT changed();
}

QPointF RooflineItem::placeOf(QPointF powers) const
{
    const auto area = plot();
    return {area.left() + area.width() * (powers.x() - m_range.left()) / m_range.width(),
        area.bottom() - area.height() * (powers.y() - m_range.top()) / m_range.height()};
}

void RooflineItem::paintAxes(QPainter& painter) const
{
    const auto area = plot();
    painter.setFont(figureFont(10));
    painter.setPen(colours().muted);
    const auto stride = 1 + static_cast<int>(m_range.height() * 14 / area.height());
    for (auto power = qCeil(m_range.top()); power < m_range.bottom(); power += stride) {
        const auto y = std::round(placeOf(QPointF(0, power)).y());
        painter.fillRect(QRectF(area.left(), y, area.width(), 1), colours().line);
        painter.drawText(QRectF(0, y - 7, area.left() - 6, 14), Qt::AlignRight | Qt::AlignVCenter,
            toQt(countText(std::pow(10.0, power))).remove(".0"));
    }
    for (auto power = qCeil(m_range.left()); power < m_range.right(); ++power) {
        const auto x = std::round(placeOf(QPointF(power, 0)).x());
        painter.fillRect(QRectF(x, area.top(), 1, area.height()), colours().line);
        if (x < area.right() - 104)
            painter.drawText(
                QRectF(x - 30, area.bottom() + 3, 60, 14), Qt::AlignCenter, QString::number(std::pow(10.0, power)));
    }
    painter.setFont(textFont(11));
    painter.drawText(QRectF(area.left(), area.bottom() + 2, area.width(), 16), Qt::AlignRight, "FLOPs per byte");
    painter.drawText(area.adjusted(6, 0, 0, 0), Qt::AlignLeft | Qt::AlignTop, "FLOP/s");
}

void RooflineItem::paintRoof(QPainter& painter) const
{
    const auto& roof = *m_snapshot->roof;
    const auto under = [&](double power) { return placeOf({power, std::log10(roof.at(std::pow(10.0, power)))}); };
    const auto ridge = under(std::log10(roof.flops / roof.bytes));
    painter.setPen(QPen(colours().text, 1.5));
    painter.drawPolyline(QPolygonF({under(m_range.left()), ridge, under(m_range.right())}));
    painter.drawText(QRectF(ridge - QPointF(100, 18), QSizeF(200, 16)), Qt::AlignHCenter,
        toQt("compute, " + rateText(roof.flops, "FLOP")));
    const auto slope = ridge - (ridge - under(m_range.left())) * 0.3;
    painter.drawText(QRectF(slope - QPointF(208, 19), QSizeF(200, 16)), Qt::AlignRight,
        toQt("memory, " + rateText(roof.bytes, "B")));
}

void RooflineItem::paint(QPainter* painter)
{
    if (!m_snapshot || plot().isEmpty())
        return;
    paintAxes(*painter);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setClipRect(plot());
    const auto selection = workbench().selection()->entry();
    for (const bool selected : {false, true}) {
        painter->setPen(selected ? QPen(colours().text, 1.5) : QPen(withAlpha(colours().blue, 0.8), 1));
        painter->setBrush(withAlpha(colours().blue, selected ? 1 : 0.3));
        for (const auto& dot : m_dots) {
            if ((selection != noEntry && m_snapshot->setup.analysis->outline->contains(selection, dot.entry))
                == selected)
                painter->drawEllipse(placeOf(dot.powers), dot.radius, dot.radius);
        }
    }
    paintRoof(*painter);
}

QString RooflineItem::limitText(EntryId entry) const
{
    const auto& facts = m_snapshot->facts[entry];
    if (facts.milliseconds <= 0 || facts.bytes <= 0)
        return "it moves no data";
    const auto limit = limitOf(*m_snapshot->roof, facts.flops, facts.bytes, facts.milliseconds);
    const auto rate = (limit.isMemory ? facts.bytes : facts.flops) / facts.milliseconds * 1000;
    return toQt(fmt::format("{}, {} of the {} limit{}", rateText(rate, limit.isMemory ? "B" : "FLOP"),
        shareText(limit.share), limit.isMemory ? "memory" : "compute",
        limit.share < 0.1                       ? ": far from both"
            : limit.share > 1 && limit.isMemory ? ", from a cache"
                                                : ""));
}

QString RooflineItem::verdict() const
{
    if (!m_snapshot)
        return {};
    const auto& outline = *m_snapshot->setup.analysis->outline;
    const auto entry = workbench().selection()->entry();
    const bool isWork = entry != noEntry && entry < outline.size() && outline[entry].layerCount > 0;
    return (isWork ? toQt(outline[entry].label) : "The run") + ": " + limitText(isWork ? entry : Outline::root);
}

EntryId RooflineItem::entryAt(QPointF place) const
{
    std::pair nearest{12.0, noEntry};
    for (const auto& dot : m_dots)
        nearest = std::min(nearest, {QLineF(place, placeOf(dot.powers)).length(), dot.entry});
    return nearest.second;
}

QString RooflineItem::hover(std::optional<QPointF> place)
{
    const auto entry = place ? entryAt(*place) : noEntry;
    if (entry == noEntry)
        return {};
    return toQt(m_snapshot->setup.analysis->outline->path(entry) + " · "
               + timeText(m_snapshot->facts[entry].milliseconds) + " · ")
        + limitText(entry);
}

void RooflineItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    if (const auto entry = entryAt(place); entry != noEntry)
        workbench().selection()->select(entry);
}

} // namespace tensorscope
