#include "core/layout/SpatialIndex.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr double bandHeight = 1024;

} // namespace

SpatialIndex::SpatialIndex(std::vector<Rect> rects) : m_rects(std::move(rects))
{
    double bottom = 0;
    for (const auto& rect : m_rects)
        bottom = std::max(bottom, rect.bottom());
    m_bands.resize(static_cast<std::size_t>(bottom / bandHeight) + 1);
    for (int id = 0; id < std::ssize(m_rects); ++id) {
        for (auto band = bandOf(m_rects[id].y); band <= bandOf(m_rects[id].bottom()); ++band)
            m_bands[band].push_back(id);
    }
}

std::vector<int> SpatialIndex::within(const Rect& area) const
{
    std::vector<int> found;
    if (m_bands.empty())
        return found;
    const auto first = bandOf(area.y);
    for (auto band = first; band <= bandOf(area.bottom()); ++band) {
        for (const auto id : m_bands[band]) {
            // A rectangle that spans bands is taken in the first that is searched.
            if (m_rects[id].touches(area) && band == std::max(first, bandOf(m_rects[id].y)))
                found.push_back(id);
        }
    }
    std::ranges::sort(found);
    return found;
}

std::size_t SpatialIndex::bandOf(double y) const
{
    return static_cast<std::size_t>(std::clamp(y / bandHeight, 0.0, static_cast<double>(m_bands.size() - 1)));
}

} // namespace tensorscope
