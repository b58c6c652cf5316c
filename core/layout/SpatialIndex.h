#pragma once

#include "core/layout/Geometry.h"

#include <cstddef>
#include <vector>

namespace tensorscope {

/// Finds the rectangles in an area. Graphs are tall, so it files them in horizontal bands.
class SpatialIndex {
public:
    SpatialIndex() = default;
    /// No rectangle may begin above y = 0.
    explicit SpatialIndex(std::vector<Rect> rects);

    /// The positions, ascending, of the rectangles that touch an area.
    std::vector<int> within(const Rect& area) const;

private:
    std::size_t bandOf(double y) const;

    std::vector<Rect> m_rects;
    std::vector<std::vector<int>> m_bands;
};

} // namespace tensorscope
