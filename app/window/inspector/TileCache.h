#pragma once

#include "app/window/work/Jobs.h"
#include "core/inspect/TensorView.h"

#include <map>
#include <set>

namespace tensorscope {

/// What is on the screen of a view, beyond its overview. It answers at once with what it has, and fetches the rest.
class TileCache : public QObject {
    Q_OBJECT

public:
    explicit TileCache(Jobs& jobs) : m_jobs(jobs) {}

    /// Forgets all of the last view.
    void reset(std::shared_ptr<const TensorView> view, Jobs::Lane lane);
    /// A tile that covers a range, if coarsely so far. It may be called while painting.
    const TensorTile& tileFor(const TileRange& range);
    /// As TensorView::cellText(), or a placeholder so far.
    QString cellText(std::int64_t position);

Q_SIGNALS:
    /// Whoever got less than they asked for should ask again.
    void fetched();

private:
    void fetch();

    Jobs& m_jobs;
    std::shared_ptr<const TensorView> m_view;
    Jobs::Lane m_lane = Jobs::Lane::Views;
    std::vector<TensorTile> m_tiles;
    std::map<std::int64_t, std::string> m_cells;
    std::vector<TileRange> m_askedRanges;
    std::set<std::int64_t> m_askedCells;
};

} // namespace tensorscope
