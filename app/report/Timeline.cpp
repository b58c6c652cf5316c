#include "app/report/Timeline.h"

namespace tensorscope {

void Timeline::append(const Outline& outline, EntryId layer, double milliseconds)
{
    const auto previous = layers.empty() ? noEntry : layers.back().entry;
    const TimeSpan span{layer, length(), length() + milliseconds};
    layers.push_back(span);
    for (auto group = outline[layer].parent; group > Outline::root; group = outline[group].parent) {
        const auto depth = static_cast<std::size_t>(outline[group].depth);
        groups.resize(std::max(groups.size(), depth));
        if (auto& row = groups[depth - 1]; outline.contains(group, previous))
            row.back().end = span.end;
        else
            row.push_back({group, span.start, span.end});
    }
}

Timeline timelineOf(const Analysis& analysis, const RunRecord& record)
{
    Timeline timeline;
    for (LayerId id = 0; id < std::ssize(record.layers); ++id) {
        if (record.layers[id].state == LayerState::Done)
            timeline.append(*analysis.outline, analysis.outline->entryOf(id), record.layers[id].milliseconds);
    }
    return timeline;
}

Timeline timelineOf(const Analysis& analysis, const BackwardRecord& record)
{
    Timeline timeline;
    for (const auto& step : record.steps)
        timeline.append(*analysis.outline, analysis.outline->entryOf(step.layer), step.milliseconds);
    return timeline;
}

} // namespace tensorscope
