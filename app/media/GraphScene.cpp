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

IndexedLayout::IndexedLayout(const Analysis& analysis, Expansion shown)
    : outline(analysis.outline), expansion(std::move(shown)),
      layout(layOut(analysis.graph(), *outline, expansion, analysis.presentation.showsValues ? 208 : usualBoxWidth)),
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
        greatestCost = std::max(greatestCost, (*facts)[box.entry].of(metric));
}

double GraphScene::costShare(EntryId entry) const
{
    // From a millionth of the largest value to all of it.
    if (const auto error = errors ? (*errors)[entry].relative.value_or(0) : 0; errors)
        return error > 0 ? std::clamp(1 + std::log10(error) / 6, 0.01, 1.0) : 0;
    const auto figure = (*facts)[entry].of(metric);
    if (metric == Metric::Gradient)
        return backprop ? backprop->shareOf(figure) : 0;
    return greatestCost > 0 ? figure / greatestCost : 0;
}

bool GraphScene::anyWithin(const std::set<EntryId>& entries, EntryId entry) const
{
    const auto first = entries.lower_bound(entry);
    return first != entries.end() && analysis->outline->contains(entry, *first);
}

} // namespace tensorscope
