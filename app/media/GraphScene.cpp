#include "app/media/GraphScene.h"

#include <algorithm>

#include <cmath>

namespace tensorscope {
namespace {

template <typename Item, typename Bounds>
SpatialIndex indexOf(const std::vector<Item>& items, Bounds bounds)
{
    std::vector<Rect> rects(items.size());
    std::ranges::transform(items, rects.begin(), std::mem_fn(bounds));
    return SpatialIndex(std::move(rects));
}

} // namespace

IndexedLayout::IndexedLayout(const Analysis& analysis, Expansion shown, bool foldsAlike, bool hidesAuxiliary)
    : outline(analysis.outline), expansion(std::move(shown)),
      layout(layOut(analysis.graph(), *outline, expansion,
          {analysis.presentation.showsValues ? 208 : usualBoxWidth, foldsAlike && analysis.presentation.isNetwork,
              hidesAuxiliary && analysis.presentation.isNetwork})),
      boxes(indexOf(layout.boxes, &Box::rect)), frames(indexOf(layout.frames, &Box::rect)),
      links(indexOf(layout.links, &Link::bounds))
{
}

EntryId IndexedLayout::entryAt(QPointF point) const
{
    const Rect spot{point.x(), point.y(), 0, 0};
    if (const auto found = boxes.within(spot); !found.empty())
        return layout.boxes[found.front()].entry;
    for (const auto frame : frames.within(spot)) {
        if (point.y() <= layout.frames[frame].rect.y + Layout::headerHeight)
            return layout.frames[frame].entry;
    }
    return noEntry;
}

void GraphScene::colourBy(Metric chosen)
{
    metric = chosen;
    greatestCost = 0;
    for (const auto& box : layout->layout.boxes)
        greatestCost = std::max(greatestCost, factsAt(box.entry).of(metric));
}

double GraphScene::costShare(EntryId entry) const
{
    // From a millionth of the largest value to all of it.
    if (const auto error = errorAt(entry).relative.value_or(0); errors)
        return error > 0 ? std::clamp(1 + std::log10(error) / 6, 0.01, 1.0) : 0;
    const auto figure = factsAt(entry).of(metric);
    if (metric == Metric::Gradient)
        return backprop ? backprop->shareOf(figure) : 0;
    return greatestCost > 0 ? figure / greatestCost : 0;
}

bool GraphScene::anyWithin(const std::set<EntryId>& entries, EntryId entry) const
{
    return std::ranges::any_of(layout ? entriesAt(entry) : std::vector{entry}, [&](EntryId each) {
        const auto first = entries.lower_bound(each);
        return first != entries.end() && *first < (*analysis->outline)[each].end;
    });
}

std::vector<EntryId> GraphScene::entriesAt(EntryId entry) const
{
    return layout->layout.entriesAt(*analysis->outline, entry);
}

Facts GraphScene::factsAt(EntryId entry) const
{
    if (layout->layout.lastInBox[entry] == entry)
        return (*facts)[entry];
    Facts sum;
    for (const auto each : entriesAt(entry))
        sum.add((*facts)[each]);
    sum.gradientNorm = (*facts)[layout->layout.lastInBox[entry]].gradientNorm;
    return sum;
}

EntryError GraphScene::errorAt(EntryId entry) const
{
    EntryError error;
    for (const auto each : errors ? entriesAt(entry) : std::vector<EntryId>())
        error = {(*errors)[each].relative ? (*errors)[each].relative : error.relative,
            error.differs || (*errors)[each].differs};
    return error;
}

std::string GraphScene::labelAt(EntryId entry) const
{
    const auto& label = (*analysis->outline)[entry].label;
    const auto last = layout->layout.lastInBox[entry];
    if (last == entry || (*analysis->outline)[entry].holdsPlumbing)
        return label;
    const auto start = label.rfind('.') + 1;
    return fmt::format("{}{}{} … {}", label.substr(0, std::max<std::size_t>(start, 1) - 1), start > 0 ? " " : "",
        label.substr(start), (*analysis->outline)[last].label.substr(start));
}

double GraphScene::theirMillisecondsAt(EntryId entry) const
{
    double sum = 0;
    const auto& outline = *analysis->outline;
    for (const auto block : profile ? entriesAt(entry) : std::vector<EntryId>()) {
        for (auto each = block; each < outline[block].end; ++each)
            sum += outline[each].kind == Outline::Kind::Layer ? profile->milliseconds[outline[each].layer] : 0;
    }
    return sum;
}

} // namespace tensorscope
