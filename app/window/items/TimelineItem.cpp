#include "app/window/items/TimelineItem.h"

#include "app/desktop/Strings.h"
#include "app/media/ColourScale.h"
#include "core/inspect/Figures.h"

#include <QPainter>

#include <cmath>

namespace tensorscope {
namespace {

constexpr double groupHeight = 22;
constexpr double layerHeight = 38;
constexpr double axisHeight = 24;
constexpr double rowGap = 2;
constexpr double narrowestShare = 1e-6;

/// 1, 2 or 5 times a power of ten, and no less than `least`.
double roundStep(double least)
{
    const auto power = std::pow(10.0, std::floor(std::log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

} // namespace

void TimelineItem::attach()
{
    connect(workbench().debugger(), &Debugger::changed, this, &TimelineItem::rebuild);
    connect(workbench().selection(), &Selection::changed, this, &TimelineItem::showSelection);
    connect(workbench().document(), &Document::replaced, this, [this] { showPart(0, 1); });
    rebuild();
}

void TimelineItem::rebuild()
{
    const auto& snapshot = workbench().debugger()->snapshot();
    m_outline = snapshot ? snapshot->setup.analysis->outline : nullptr;
    m_timeline = !snapshot   ? Timeline()
        : snapshot->backprop ? timelineOf(*snapshot->setup.analysis, snapshot->backprop->record)
                             : timelineOf(*snapshot->setup.analysis, snapshot->record);
    m_longest = 0;
    for (const auto& span : m_timeline.layers)
        m_longest = std::max(m_longest, span.end - span.start);
    refresh();
}

std::vector<TimelineItem::Row> TimelineItem::rows() const
{
    std::vector<Row> result;
    double top = 1;
    const auto isWrapper = [&](const std::vector<TimeSpan>& groups) {
        return std::ranges::any_of(
            groups, [&](const TimeSpan& span) { return span.end - span.start > 0.9 * m_timeline.length(); });
    };
    for (const auto& groups : m_timeline.groups) {
        // One bar over nearly the whole run would take the row that tells the blocks apart.
        if (isWrapper(groups) && &groups != &m_timeline.groups.back())
            continue;
        if (top + groupHeight + rowGap + layerHeight * 0.75 + axisHeight > height())
            break;
        result.push_back({&groups, top, groupHeight});
        top += groupHeight + rowGap;
    }
    result.push_back({&m_timeline.layers, top, std::clamp(height() - axisHeight - top, 8.0, layerHeight)});
    return result;
}

double TimelineItem::xOf(double time) const
{
    return (time / m_timeline.length() - m_from) / m_share * width();
}

double TimelineItem::timeAt(double x) const
{
    return (m_from + x / width() * m_share) * m_timeline.length();
}

QColor TimelineItem::colourOf(double share) const
{
    return workbench().debugger()->goesBackward() ? mix(colours().raised, colours().orange, 0.35 + 0.65 * share)
                                                  : costColour(share);
}

void TimelineItem::paintRow(QPainter& painter, const Row& row) const
{
    const bool isLayers = row.spans == &m_timeline.layers;
    const QFontMetricsF metrics(painter.font());
    std::optional<QRectF> selected;
    double covered = -1;
    for (const auto& span : *row.spans) {
        const auto left = std::max(xOf(span.start), -10.0);
        const auto right = std::min(xOf(span.end), width() + 10);
        const QRectF rect(left, row.top, std::max(right - left - (right - left > 4 ? 1.5 : 0), 0.8), row.height);
        if (span.entry == workbench().selection()->entry() && right >= left)
            selected = rect;
        if (right < 0 || left > width() || right < covered + 0.5)
            continue;
        covered = right;
        const auto colour =
            isLayers ? colourOf((span.end - span.start) / m_longest) : mix(colours().line, colours().blue, 0.08);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawRoundedRect(rect, std::min(3.0, rect.width() / 3), std::min(3.0, rect.width() / 3));
        const auto room = rect.intersected(boundingRect()).adjusted(isLayers ? 3 : 7, 0, -3, 0);
        if (room.width() < 10)
            continue;
        const auto label = toQt((*m_outline)[span.entry].label);
        // A number at its end is what tells a block from its likes.
        const bool isNumbered = !label.isEmpty() && label.back().isDigit();
        const auto shown = metrics.elidedText(label, isNumbered ? Qt::ElideLeft : Qt::ElideRight, room.width());
        painter.setPen(isLayers ? inkOn(colour) : colours().text);
        if (shown == label || shown.size() > 4)
            painter.drawText(room, Qt::TextSingleLine | (isLayers ? Qt::AlignCenter : Qt::AlignVCenter), shown);
    }
    if (selected) {
        painter.setPen(QPen(workbench().debugger()->goesBackward() ? colours().text : colours().blue, 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(*selected, 3, 3);
    }
}

void TimelineItem::paintAxis(QPainter& painter, double top) const
{
    const auto step = roundStep((timeAt(110) - timeAt(0)));
    const auto decimals = std::max(0, static_cast<int>(-std::floor(std::log10(step) + 1e-9)));
    const auto last = toQt(timeText(timeAt(width())));
    painter.setFont(figureFont(11));
    const QFontMetricsF metrics(painter.font());
    painter.setPen(colours().muted);
    painter.drawText(QRectF(0, top + 5, width(), 16), Qt::AlignRight | Qt::AlignVCenter, last);
    for (auto tick = static_cast<std::int64_t>(std::ceil(timeAt(0) / step));; ++tick) {
        const auto time = static_cast<double>(tick) * step;
        const auto words = tick == 0 ? "0" : QString::number(time, 'f', decimals);
        const auto half = metrics.horizontalAdvance(words) / 2;
        const auto x = xOf(time);
        if (x + half + 16 > width() - metrics.horizontalAdvance(last))
            break;
        painter.fillRect(QRectF(std::round(x), top + 1, 1, 4), colours().edge);
        painter.drawText(QRectF(std::max(0.0, x - half), top + 5, 200, 16), Qt::AlignVCenter, words);
    }
}

void TimelineItem::paint(QPainter* painter)
{
    if (m_timeline.length() <= 0)
        return;
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setFont(textFont(12));
    const auto all = rows();
    for (const auto& row : all)
        paintRow(*painter, row);
    paintAxis(*painter, all.back().top + all.back().height);
}

const TimeSpan* TimelineItem::spanAt(QPointF place) const
{
    for (const auto& row : rows()) {
        if (place.y() < row.top || place.y() > row.top + row.height + rowGap)
            continue;
        const auto time = timeAt(place.x());
        const auto found = std::ranges::upper_bound(*row.spans, time, {}, &TimeSpan::end);
        return found != row.spans->end() && found->start <= time ? &*found : nullptr;
    }
    return nullptr;
}

QString TimelineItem::hover(std::optional<QPointF> place)
{
    const auto* span = place ? spanAt(*place) : nullptr;
    if (span == nullptr)
        return {};
    const auto time = span->end - span->start;
    return toQt(fmt::format(
        "{} · {} · {}", m_outline->path(span->entry), timeText(time), shareText(time / m_timeline.length())));
}

void TimelineItem::click(QPointF place, Qt::MouseButton /*button*/)
{
    if (const auto* span = spanAt(place))
        workbench().selection()->select(span->entry);
}

void TimelineItem::showPart(double from, double share)
{
    m_share = std::clamp(share, narrowestShare, 1.0);
    m_from = std::clamp(from, 0.0, 1 - m_share);
    refresh();
}

void TimelineItem::showSelection()
{
    const auto found = std::ranges::find(m_timeline.layers, workbench().selection()->entry(), &TimeSpan::entry);
    if (found != m_timeline.layers.end() && (xOf(found->end) < 0 || xOf(found->start) > width()))
        showPart(found->start / m_timeline.length() - m_share / 3, m_share);
    refresh();
}

void TimelineItem::drag(QPointF /*place*/, QPointF moved)
{
    showPart(m_from - moved.x() / width() * m_share, m_share);
}

void TimelineItem::wheelEvent(QWheelEvent* event)
{
    if (const auto scroll = scrollOf(*event); std::abs(scroll.x()) > std::abs(scroll.y())) {
        drag({}, scroll);
        return;
    }
    const auto at = event->position().x() / width();
    const auto share = std::clamp(m_share / zoomOf(*event), narrowestShare, 1.0);
    showPart(m_from + at * (m_share - share), share);
}

void TimelineItem::mouseDoubleClickEvent(QMouseEvent* event)
{
    const auto* span = spanAt(event->position());
    if (span != nullptr && m_share == 1)
        showPart(span->start / m_timeline.length(), (span->end - span->start) / m_timeline.length());
    else
        showPart(0, 1);
    skipClick();
}

} // namespace tensorscope
