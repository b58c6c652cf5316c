#include "app/media/GraphPainter.h"

#include "app/desktop/PictureFile.h"
#include "app/desktop/Strings.h"
#include "app/media/ColourScale.h"
#include "app/media/SvgCanvas.h"
#include "core/inspect/Figures.h"

#include <QPainterPath>

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

constexpr double smallestReadableZoom = 0.5;
constexpr double smallestDetailedZoom = 0.1;
constexpr double radius = 8;
/// How far labels, marks and glows reach beyond what they belong to.
constexpr double overhang = 200;
/// More edges than this that run out of view at the sides are a band of colour, in which no curve can be followed.
constexpr std::size_t mostLeavingCurves = 200;

EntryId shownAs(const GraphScene& scene, EntryId entry)
{
    return entry == noEntry
        ? noEntry
        : scene.layout->layout.firstInBox[visibleEntry(*scene.analysis->outline, scene.layout->expansion, entry)];
}

} // namespace

GraphPainter::GraphPainter(QPainter& painter, const GraphScene& scene, const Palette& palette, double zoom)
    : m_painter(painter), m_scene(scene), m_outline(*scene.analysis->outline), m_palette(palette), m_zoom(zoom),
      m_readable(zoom >= smallestReadableZoom), m_selected(shownAs(scene, scene.selected)),
      m_next(shownAs(scene, scene.next))
{
}

QRectF GraphPainter::disclosureArea(const QRectF& rect, bool isFrame)
{
    return isFrame ? QRectF(rect.x(), rect.y(), 28, Layout::headerHeight)
                   : QRectF(rect.x() + 54, rect.center().y(), 84, rect.height() / 2);
}

QRectF GraphPainter::breakpointArea(const QRectF& rect)
{
    return {rect.x() - 21, rect.center().y() - 12, 21, 24};
}

void GraphPainter::paint(const QRectF& area, EntryId hovered)
{
    m_hovered = hovered;
    const auto& indexed = *m_scene.layout;
    const auto& layout = indexed.layout;
    const Rect reach{area.x() - overhang, area.y() - 40, area.width() + 2 * overhang, area.height() + 80};
    if (m_zoom < smallestDetailedZoom) {
        paintOverview(reach);
        return;
    }
    m_painter.setRenderHint(QPainter::Antialiasing);
    const auto frames = indexed.frames.within(reach);
    for (const auto frame : frames)
        paintFrame(layout.frames[frame]);
    auto links = indexed.links.within(reach);
    const auto leaving = std::ranges::stable_partition(links, [&](int link) {
        const auto bounds = layout.links[link].bounds();
        return bounds.x >= reach.x && bounds.right() <= reach.right();
    });
    if (leaving.size() > mostLeavingCurves) {
        paintStrokes({leaving.begin(), leaving.end()}, reach);
        links.erase(leaving.begin(), leaving.end());
    }
    std::ranges::stable_partition(links, [&](int link) { return !isHighlighted(layout.links[link]); });
    for (const auto link : links)
        paintLink(layout.links[link]);
    for (const auto link : links) {
        if (m_readable && isWritten(layout.links[link].value, 0))
            paintSlope(layout.links[link]);
        else if (m_readable && layout.links[link].labelled)
            paintLabel(layout.links[link]);
    }
    for (const auto frame : frames)
        paintTitle(layout.frames[frame]);
    for (const auto index : indexed.boxes.within(reach)) {
        const auto& box = layout.boxes[index];
        m_painter.setOpacity(isFaded(box.entry) ? 0.42 : 1);
        if (m_outline[box.entry].kind == Outline::Kind::Output)
            paintOutput(box);
        else
            paintBox(box);
        m_painter.setOpacity(1);
        paintMarks(box);
        paintPrediction(box);
    }
    for (const auto frame : frames)
        paintPrediction(layout.frames[frame]);
}

void GraphPainter::paintPrediction(const Box& box)
{
    const auto found = m_scene.predictions.find(m_scene.layout->layout.lastInBox[box.entry]);
    if (!m_readable || found == m_scene.predictions.end())
        return;
    // Level with the lowest line of a box, and clear of the frames around it.
    auto right = box.rect.right();
    const Rect beside{right, box.rect.y + box.rect.height - 26, overhang / 4, 18};
    for (const auto frame : m_scene.layout->frames.within(beside)) {
        if (const auto edge = m_scene.layout->layout.frames[frame].rect.right(); edge < beside.right())
            right = std::max(right, edge);
    }
    text({right + 12, beside.y, predictionWidth, beside.height}, found->second, m_figureFont, m_palette.blue);
}

void GraphPainter::paintFrame(const Box& frame)
{
    const auto rect = toQt(frame.rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const bool selected = frame.entry == m_selected;
    m_painter.setPen(QPen(selected ? accent() : mix(m_palette.line, m_palette.edge, frame.entry == m_hovered ? 1 : 0.3),
        selected ? 1.5 : 1));
    m_painter.setBrush(withAlpha(m_palette.blue, 0.07 / (1 + m_outline[frame.entry].depth)));
    m_painter.drawRoundedRect(rect, 12, 12);
}

void GraphPainter::paintTitle(const Box& frame)
{
    const auto rect = toQt(frame.rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const bool selected = frame.entry == m_selected;
    if (!m_readable) {
        paintName({rect.x() + 8, rect.y(), rect.width() - 16, Layout::headerHeight + 6}, frame.entry, m_palette.muted,
            Qt::AlignLeft);
        return;
    }
    const QRectF bar(rect.x() + 26, rect.y() + 2, rect.width() - 40, Layout::headerHeight - 4);
    const auto colour = selected || frame.entry == m_hovered ? m_palette.text : m_palette.muted;
    paintChevron({rect.x() + 16, bar.center().y()}, true, colour);
    const auto used = text(bar, figureOf(frame.entry), m_figureFont, m_palette.muted, Qt::AlignRight);
    const auto& label = m_outline[frame.entry].label;
    const auto room = bar.adjusted(0, 0, -used - 12, 0);
    const auto width = std::min(QFontMetricsF(m_frameFont).horizontalAdvance(toQt(label).left(200)), room.width());
    // An edge passes behind the name.
    if (const Rect words{room.x() - 3, room.center().y() - 9, width + 6, 18};
        !m_scene.layout->links.within(words).empty()) {
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(withAlpha(mix(m_palette.background, m_palette.blue, 0.05), 0.92));
        m_painter.drawRoundedRect(toQt(words), 4, 4);
    }
    text(room, label, m_frameFont, colour);
}

QPen GraphPainter::penOf(const Link& link) const
{
    const bool reached = !m_scene.backprop && (!m_scene.run || m_scene.run->values[link.value].type.has_value());
    auto colour = reached ? m_palette.edge : mix(m_palette.background, m_palette.edge, 0.6);
    auto width = 1.5;
    if (const auto flow = m_scene.backprop ? m_scene.backprop->flowTo(link.value, link.lastConsumer) : std::nullopt) {
        colour = std::isfinite(*flow) ? m_palette.orange : m_palette.red;
        width = 1 + 4 * m_scene.backprop->shareOf(*flow);
    } else if (isHighlighted(link) && !m_scene.backprop) {
        colour = m_palette.blue;
    }
    return {colour, std::max(width, 1 / m_zoom), link.broken ? Qt::DotLine : Qt::SolidLine, Qt::FlatCap};
}

void GraphPainter::paintLink(const Link& link)
{
    m_painter.setPen(penOf(link));
    const QPointF from(link.from.x, link.from.y);
    const QPointF to(link.to.x, link.to.y);
    if (from.x() == to.x()) {
        m_painter.drawLine(from, to);
        return;
    }
    const QPointF pull(0, 0.6 * (to.y() - from.y()));
    QPainterPath path(from);
    path.cubicTo(from + pull, to - pull, to);
    m_painter.strokePath(path, m_painter.pen());
}

void GraphPainter::paintLabel(const Link& link)
{
    const auto shape = shapeTextOf(*m_scene.analysis, m_scene.run.get(), link.value);
    // Close under the box, on the side that the curve turns away from.
    const QRectF place(link.from.x + 10, link.from.y + 3, overhang - 50, 16);
    const bool turnsRight = link.to.x > link.from.x + 8;
    text(turnsRight ? place.translated(-place.width() - 20, 0) : place, shape, m_figureFont, m_palette.muted,
        turnsRight ? Qt::AlignRight : Qt::AlignLeft);
}

void GraphPainter::paintBox(const Box& box)
{
    const auto rect = toQt(box.rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const auto facts = m_scene.factsAt(box.entry);
    const bool selected = box.entry == m_selected;
    const bool troubled = facts.isTroubled() || m_scene.errorAt(box.entry).differs;
    const auto border = selected ? accent()
        : troubled               ? m_palette.red
        : m_scene.anyWithin(m_scene.marked, box.entry)
        ? accent()
        : mix(m_palette.line, m_palette.edge, box.entry == m_hovered ? 1 : 0.3);
    if (selected) {
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(withAlpha(accent(), 0.16));
        m_painter.drawRoundedRect(rect.adjusted(-5, -5, 5, 5), radius + 4, radius + 4);
    }
    if (m_scene.layout->layout.lastInBox[box.entry] != box.entry) {
        // The edges of the blocks behind it.
        m_painter.setPen(mix(m_palette.line, m_palette.edge, 0.3));
        m_painter.setBrush(m_palette.panel);
        for (const auto depth : {2, 1})
            m_painter.drawRoundedRect(rect.translated(4 * depth, -4 * depth), radius, radius);
    }
    m_painter.setPen(QPen(border, selected ? 2 : 1, facts.unsupported ? Qt::DashLine : Qt::SolidLine));
    m_painter.setBrush(m_readable ? m_palette.raised : overviewColour(box.entry));
    m_painter.drawRoundedRect(rect, radius, radius);
    if (!m_readable) {
        paintName(rect, box.entry, inkOn(overviewColour(box.entry)), Qt::AlignHCenter);
        return;
    }

    if (m_outline[box.entry].kind != Outline::Kind::Group && isWritten(m_outline[box.entry].value, 2)
        && !hasBody(*m_scene.analysis, box.entry) && paintNumbers(box, rect.adjusted(12, 7, -12, -8)))
        return;
    if (const auto share = m_scene.costShare(box.entry); share > 0 && !isTimeOfScript()) {
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(m_scene.metric == Metric::Gradient ? m_palette.orange : costColour(share));
        m_painter.drawRoundedRect(
            QRectF(rect.x() + 54, rect.bottom() - 6, std::max(3.0, share * (rect.width() - 66)), 3), 1.5, 1.5);
    }
    paintThumbnail(box, {box.rect.x + 6, box.rect.y + 6, 40, 40});
    paintTexts(box, {rect.x() + 54, rect.y() + 7, rect.width() - 66, 36});
}

void GraphPainter::paintOutput(const Box& box)
{
    const auto rect = toQt(box.rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const bool selected = box.entry == m_selected;
    m_painter.setPen(QPen(
        selected ? accent() : mix(m_palette.line, m_palette.edge, box.entry == m_hovered ? 1 : 0.3), selected ? 2 : 1));
    m_painter.setBrush(m_palette.panel);
    m_painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2);
    if (m_readable)
        text(rect.adjusted(12, 0, -12, 0), m_outline[box.entry].label, m_frameFont, m_palette.text, Qt::AlignHCenter);
    else
        paintName(rect.adjusted(0, -4, 0, 4), box.entry, m_palette.text, Qt::AlignHCenter);
}

void GraphPainter::paintThumbnail(const Box& box, const QRectF& rect)
{
    const auto& entry = m_outline[m_scene.layout->layout.lastInBox[box.entry]];
    const auto blocks = m_scene.entriesAt(box.entry).size();
    const auto image = m_scene.thumbnails && entry.value != noValue
        ? toQt(thumbnailIn(*m_scene.thumbnails, m_scene.backprop.get(), entry.value))
        : QImage();
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(mix(m_palette.raised, m_palette.background, 0.7));
    m_painter.drawRoundedRect(rect, 5, 5);
    if (image.isNull()) {
        const auto initials = blocks > 1         ? fmt::format("×{}", blocks)
            : entry.kind == Outline::Kind::Group ? std::to_string(entry.layerCount)
                                                 : toQt(describe(*m_scene.analysis, box.entry)).left(2).toStdString();
        text(rect, initials, m_frameFont, m_palette.muted, Qt::AlignHCenter);
        return;
    }
    if (dynamic_cast<SvgCanvas*>(m_painter.device()) != nullptr) {
        m_painter.drawImage(rect, image);
        return;
    }
    // A brush, unlike a clip, gives smooth corners. Cells stay sharp; only what must shrink is filtered.
    QBrush brush(image);
    brush.setTransform(QTransform::fromTranslate(rect.x(), rect.y())
            .scale(rect.width() / image.width(), rect.height() / image.height()));
    m_painter.setRenderHint(QPainter::SmoothPixmapTransform, image.width() > rect.width() * m_zoom);
    m_painter.setBrush(brush);
    m_painter.drawRoundedRect(rect, 5, 5);
}

void GraphPainter::paintTexts(const Box& box, const QRectF& rect)
{
    const auto& entry = m_outline[box.entry];
    const auto facts = m_scene.factsAt(box.entry);
    const QRectF upper(rect.x(), rect.y(), rect.width(), 18);
    const auto lower = upper.translated(0, 17);

    const std::string_view warning = facts.unsupported ? "unsupported"
        : facts.fails                                  ? "fails"
        : m_scene.errorAt(box.entry).differs           ? "differs"
        : facts.startsNonFiniteGradient                ? "first bad ∇"
        : facts.startsNonFinite                        ? (facts.hasNan ? "first NaN" : "first ∞")
        : facts.hasNan                                 ? "NaN"
        : facts.hasInfinity                            ? "∞"
                                                       : "";
    const auto warningWidth = text(upper, std::string(warning), m_figureFont, m_palette.red, Qt::AlignRight);
    text(upper.adjusted(0, 0, -warningWidth - (warning.empty() ? 0 : 8), 0), m_scene.labelAt(box.entry), m_titleFont,
        m_palette.text);

    const auto* backprop = m_scene.backprop.get();
    const bool waits = backprop != nullptr && facts.gradientNorm && !backprop->isComplete(entry.value);
    const auto note = box.entry == m_next && backprop == nullptr ? "next"
        : waits ? fmt::format("{} of {}", backprop->record.arrived[entry.value], backprop->plan.uses[entry.value])
                : "";
    const auto figureWidth = text(lower, note.empty() ? figureOf(box.entry) : note, m_figureFont,
        note.empty() ? m_palette.muted : accent(), Qt::AlignRight);
    const auto used =
        text(lower.adjusted(0, 0, -figureWidth - 8, 0), descriptionOf(box.entry), m_detailFont, m_palette.muted);
    if (entry.kind == Outline::Kind::Group || hasBody(*m_scene.analysis, box.entry))
        paintChevron({lower.x() + used + 9, lower.center().y()}, false,
            box.entry == m_hovered ? m_palette.text : m_palette.muted);
}

void GraphPainter::paintMarks(const Box& box)
{
    const auto centre = breakpointArea(toQt(box.rect)).center();
    const bool breaks = m_scene.anyWithin(m_scene.breakpoints, box.entry);
    const auto size = std::max(5.0, 2.5 / m_zoom);
    m_painter.setPen(Qt::NoPen);
    if (breaks || (box.entry == m_hovered && m_outline[box.entry].layerCount > 0)) {
        m_painter.setBrush(withAlpha(m_palette.red, breaks ? 1 : 0.3));
        m_painter.drawEllipse(centre, size, size);
    }
    if (box.entry == m_next) {
        const auto tip = centre + QPointF(breaks ? -size - 2 : size, 0);
        m_painter.setBrush(accent());
        m_painter.drawPolygon(
            QPolygonF({tip, tip + QPointF(-2 * size, -1.3 * size), tip + QPointF(-2 * size, 1.3 * size)}));
    }
}

void GraphPainter::paintChevron(QPointF centre, bool open, const QColor& colour)
{
    const auto tip = open ? QPointF(0, 2) : QPointF(2, 0);
    const auto wing = open ? QPointF(3.5, 0) : QPointF(0, 3.5);
    m_painter.setPen(QPen(colour, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    m_painter.drawPolyline(QPolygonF({centre - 0.8 * tip - wing, centre + tip, centre - 0.8 * tip + wing}));
}

double GraphPainter::text(
    const QRectF& rect, const std::string& words, const QFont& font, const QColor& colour, Qt::Alignment side)
{
    constexpr std::size_t longestUseful = 400;
    if (words.empty())
        return 0;
    auto line = toQt(std::string_view(words).substr(0, longestUseful));
    // Control characters have no glyph.
    std::ranges::replace_if(
        line, [](QChar c) { return c.category() == QChar::Other_Control || c.isNonCharacter(); }, QChar(' '));
    const QFontMetricsF metrics(font);
    // Measuring takes most of a large graph's time, and its operators, shapes and figures come again and again.
    auto& known = m_widths[font];
    auto width = known.contains(line) ? known[line] : known[line] = metrics.horizontalAdvance(line);
    if (width > rect.width()) {
        line = metrics.elidedText(line, Qt::ElideMiddle, rect.width());
        width = metrics.horizontalAdvance(line);
    }
    const auto x = side == Qt::AlignLeft ? rect.left()
        : side == Qt::AlignRight         ? rect.right() - width
                                         : rect.center().x() - width / 2;
    const QPointF start(x, rect.center().y() + metrics.capHeight() / 2);
    if (auto* svg = dynamic_cast<SvgCanvas*>(m_painter.device())) {
        svg->write(start, line, font, colour, m_painter.opacity(), width);
        return width;
    }
    m_painter.setFont(font);
    m_painter.setPen(colour);
    m_painter.drawText(start, line);
    return width;
}

bool GraphPainter::isFaded(EntryId entry) const
{
    if (m_scene.matches)
        return !m_scene.anyWithin(*m_scene.matches, entry);
    const auto facts = m_scene.factsAt(entry);
    if (!m_scene.run || entry == m_next || entry == m_selected || facts.fails)
        return false;
    if (m_scene.backprop)
        return !m_scene.analysis->presentation.showsValues && facts.stepsTaken == 0 && !facts.gradientNorm;
    const auto& shown = m_outline[entry];
    return shown.layerCount > 0 ? facts.layersDone == 0 : !m_scene.run->values[shown.value].type;
}

bool GraphPainter::isHighlighted(const Link& link) const
{
    return m_selected != noEntry && m_outline[m_selected].kind == Outline::Kind::Layer
        && m_outline.sourceOf(link.value) == m_selected;
}

std::string GraphPainter::descriptionOf(EntryId entry) const
{
    const auto blocks = m_scene.entriesAt(entry);
    if (blocks.size() == 1)
        return describe(*m_scene.analysis, entry);
    // The box alone would not say in which of them a run has paused.
    const auto holder =
        std::ranges::find_if(blocks, [&](EntryId block) { return m_outline.contains(block, m_scene.next); });
    return holder != blocks.end()
        ? "at " + m_outline[*holder].label
        : fmt::format("{} {}", blocks.size(), m_outline[entry].holdsPlumbing ? "groups" : "blocks alike");
}

std::string GraphPainter::figureOf(EntryId entry) const
{
    const auto facts = m_scene.factsAt(entry);
    if (isTimeOfScript())
        return {};
    if (m_scene.errors) {
        const auto error = m_scene.errorAt(entry).relative;
        return error ? "Δ " + numberText(*error, 2) : "";
    }
    if (m_scene.metric == Metric::Gradient && m_scene.layout->expansion[entry])
        return facts.stepsTaken > 0 && m_scene.analysis->presentation.isNetwork ? timeText(facts.backwardMilliseconds)
                                                                                : "";
    if (const auto theirs = m_scene.metric == Metric::Time ? m_scene.theirMillisecondsAt(entry) : 0; theirs > 0)
        return (facts.layersDone > 0 ? numberText(facts.milliseconds, 2) : "–") + " | " + numberText(theirs, 2) + " ms";
    const bool known = m_scene.metric == Metric::Time ? facts.layersDone > 0
        : m_scene.metric == Metric::Gradient          ? facts.gradientNorm.has_value()
                                                      : facts.of(m_scene.metric) > 0;
    return known ? metricText(m_scene.metric, facts.of(m_scene.metric)) : "";
}

} // namespace tensorscope
