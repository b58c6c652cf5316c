// The part of GraphPainter that draws a graph from afar: first as names on plain boxes, and then as specks.
#include "app/media/GraphPainter.h"

#include "app/desktop/Strings.h"
#include "app/media/ColourScale.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace tensorscope {
namespace {

constexpr double smallestZoomWithLinks = 0.0125;
/// In pixels.
constexpr double smallestNameSize = 7;
constexpr double greatestNameSize = 12;

} // namespace

void GraphPainter::paintName(const QRectF& rect, EntryId entry, const QColor& colour, Qt::Alignment side)
{
    const auto label = m_scene.labelAt(entry);
    const auto room = rect.adjusted(2 / m_zoom, 0, -2 / m_zoom, 0);
    const auto tallest = std::min(0.85 * rect.height() * m_zoom, greatestNameSize);
    if (tallest < smallestNameSize)
        return;
    const auto fontOf = [&](double pixels) { return textFont(qRound(pixels / m_zoom), QFont::Medium); };
    // A long name shrinks before it is cut.
    const auto share =
        room.width() / std::max(1.0, 1.04 * QFontMetricsF(fontOf(tallest)).horizontalAdvance(toQt(label).left(100)));
    text(room, label, fontOf(std::clamp(tallest * share, std::max(smallestNameSize, 0.75 * tallest), tallest)), colour,
        side);
}

void GraphPainter::paintStrokes(const std::vector<int>& links, const Rect& area)
{
    QList<QLineF> lines;
    std::unordered_set<std::uint64_t> drawn;
    std::uint64_t previous = 0;
    for (const auto index : links) {
        const auto& link = m_scene.layout->layout.links[index];
        const auto inView = [&](Point end) {
            const auto x = std::clamp(end.x, area.x, area.right());
            const auto slope = x == end.x ? 0 : (link.to.y - link.from.y) / (link.to.x - link.from.x);
            return QPointF(x, std::clamp(end.y + slope * (x - end.x), area.y, area.bottom()));
        };
        const QLineF line(inView(link.from), inView(link.to));
        std::uint64_t pixels = 1;
        for (const auto place : {line.x1() - area.x, line.y1() - area.y, line.x2() - area.x, line.y2() - area.y})
            pixels = pixels * 65521 + static_cast<std::uint64_t>(place * m_zoom);
        if (std::exchange(previous, pixels) != pixels && drawn.insert(pixels).second)
            lines.push_back(line);
    }
    m_painter.setPen(QPen(withAlpha(m_palette.edge, 0.6), 0));
    m_painter.drawLines(lines);
}

double GraphPainter::prominenceOf(EntryId entry) const
{
    const auto facts = m_scene.factsAt(entry);
    if (facts.isTroubled() || m_scene.errorAt(entry).differs)
        return HUGE_VAL;
    if (m_scene.matches)
        return m_matched[entry] ? 1 : 0;
    return m_scene.errors ? m_scene.errorAt(entry).relative.value_or(0) : facts.of(m_scene.metric);
}

void GraphPainter::paintSpecks(const std::vector<int>& boxes, QSizeF pixel)
{
    struct Speck {
        const Box* box;
        double prominence;
    };
    const auto& all = m_scene.layout->layout.boxes;
    if (m_scene.matches) {
        m_matched.assign(m_outline.entries().size(), false);
        for (const auto match : *m_scene.matches) {
            for (auto entry = match; entry != noEntry && !m_matched[entry]; entry = m_outline[entry].parent)
                m_matched[entry] = true;
        }
    }
    std::vector<Speck> specks;
    std::unordered_map<std::int64_t, std::size_t> places;
    for (const auto index : boxes) {
        const auto& [entry, rect] = all[index];
        const Speck speck{&all[index], prominenceOf(entry)};
        const auto spot = (static_cast<std::int64_t>(rect.y / pixel.height()) << 32)
            + static_cast<std::int64_t>(rect.x / pixel.width());
        if (const auto [place, isNew] = places.try_emplace(spot, specks.size()); isNew)
            specks.push_back(speck);
        else if (speck.prominence > specks[place->second].prominence)
            specks[place->second] = speck;
    }
    // Neighbours may still overlap.
    std::ranges::stable_partition(specks, [](const Speck& speck) { return speck.prominence < HUGE_VAL; });
    for (const auto& speck : specks) {
        const auto rect = toQt(speck.box->rect);
        m_painter.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo(pixel)), overviewColour(speck.box->entry));
    }
}

/// Plain rectangles and lines.
void GraphPainter::paintOverview(const Rect& area)
{
    const auto& indexed = *m_scene.layout;
    const auto pixel = 1 / m_zoom;
    m_painter.setRenderHint(QPainter::Antialiasing, false);
    if (m_zoom > smallestZoomWithLinks)
        paintStrokes(indexed.links.within(area), area);
    paintSpecks(indexed.boxes.within(area), {pixel, pixel});
    if (m_selected != noEntry) {
        m_painter.setPen(QPen(m_palette.blue, 2 * pixel));
        m_painter.setBrush(Qt::NoBrush);
        m_painter.drawRect(toQt(indexed.layout.places[m_selected]).adjusted(-pixel, -pixel, pixel, pixel));
    }
}

QColor GraphPainter::overviewColour(EntryId entry) const
{
    const auto facts = m_scene.factsAt(entry);
    if (facts.isTroubled() || m_scene.errorAt(entry).differs)
        return m_palette.red;
    if (m_scene.matches)
        return m_scene.anyWithin(*m_scene.matches, entry) ? m_palette.blue : m_palette.line;
    const auto share = m_scene.costShare(entry);
    return share > 0 ? costColour(share) : mix(m_palette.line, m_palette.edge, 0.4);
}

} // namespace tensorscope
