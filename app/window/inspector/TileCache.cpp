#include "app/window/inspector/TileCache.h"

#include "app/desktop/Strings.h"

namespace tensorscope {
namespace {

/// With a margin, and ends that stay put through a small move, so that a drag finds its cells there already.
TileRange withMargin(TileRange range, const TileRange& all)
{
    constexpr int blocks = 64;
    for (const int axis : {1, 2}) {
        const auto margin = blocks * range.block[axis];
        const auto end = std::min(all.size[axis], ((range.first[axis] + range.size[axis]) / margin + 2) * margin);
        range.first[axis] = std::max<std::int64_t>(0, range.first[axis] / margin - 1) * margin;
        range.size[axis] = end - range.first[axis];
    }
    return range;
}

} // namespace

void TileCache::reset(std::shared_ptr<const TensorView> view, Jobs::Lane lane)
{
    m_jobs.drop(this);
    m_view = std::move(view);
    m_lane = lane;
    m_tiles.clear();
    m_cells.clear();
    m_askedRanges.clear();
    m_askedCells.clear();
}

const TensorTile& TileCache::tileFor(const TileRange& range)
{
    const auto& overview = m_view->overview();
    if (overview.range.serves(range))
        return overview;
    m_askedRanges.push_back(withMargin(range, overview.range));
    QMetaObject::invokeMethod(this, &TileCache::fetch, Qt::QueuedConnection);
    const auto found = std::ranges::find_if(m_tiles, [&](const TensorTile& tile) { return tile.range.covers(range); });
    return found == m_tiles.end() ? overview : *found;
}

QString TileCache::cellText(std::int64_t position)
{
    if (m_lane != Jobs::Lane::Engine)
        return toQt(m_view->cellText(position));
    if (const auto found = m_cells.find(position); found != m_cells.end())
        return toQt(found->second);
    m_askedCells.insert(position);
    QMetaObject::invokeMethod(this, &TileCache::fetch, Qt::QueuedConnection);
    return toQt(m_view->indexText(position) + " = …");
}

void TileCache::fetch()
{
    const auto ranges = std::exchange(m_askedRanges, {});
    const auto cells = std::exchange(m_askedCells, {});
    const auto isKept = [&](const TileRange& range) {
        return std::ranges::count(m_tiles, range, &TensorTile::range) > 0;
    };
    // A job under way is left to end, or a long drag would never get a tile.
    if (m_jobs.isBusyFor(this) || (cells.empty() && std::ranges::all_of(ranges, isKept)))
        return;
    auto kept = m_tiles;
    std::erase_if(
        kept, [&](const TensorTile& tile) { return !ranges.empty() && std::ranges::count(ranges, tile.range) == 0; });
    m_jobs.post(
        {m_lane, this, "Reading the tensor"},
        [view = m_view, ranges, cells, kept](Ticket&) {
            auto found = std::pair(kept, decltype(m_cells)());
            for (const auto& range : ranges) {
                if (std::ranges::count(found.first, range, &TensorTile::range) == 0)
                    found.first.push_back(view->tile(range));
            }
            for (const auto cell : cells)
                found.second[cell] = view->cellText(cell);
            return found;
        },
        [this](const auto& found) {
            m_tiles = found.first;
            m_cells.insert(found.second.begin(), found.second.end());
            Q_EMIT fetched();
        });
}

} // namespace tensorscope
