#include "core/inspect/Planes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tensorscope {
namespace {

constexpr std::int64_t longestUnwrappedLine = 16;

bool looksChannelsLast(const Shape& shape)
{
    if (shape.size() != 4 || shape[1] == 1 || shape[2] == shape[3])
        return false;
    return shape[1] == shape[2] || (shape[3] <= 4 && shape[1] > 4 && shape[2] > 4);
}

} // namespace

PlaneAxes guessAxes(const Shape& shape, AxisOrder order)
{
    PlaneAxes axes{.fixed = Shape(shape.size(), 0)};
    std::vector<int> candidates(shape.size());
    std::iota(candidates.begin(), candidates.end(), 0);
    // Three axes are a batch of sequences, unless they look like one picture.
    const bool hasPlanes = shape.size() > 3 || (shape.size() == 3 && shape[0] > 4 && shape[1] > 4 && shape[2] <= 4);
    if (order == AxisOrder::Unknown ? looksChannelsLast(shape) : order == AxisOrder::ChannelsLast && hasPlanes)
        std::rotate(candidates.end() - 3, candidates.end() - 1, candidates.end());
    std::erase_if(candidates, [&](int axis) { return shape[axis] == 1; });
    for (auto* role : {&axes.columns, &axes.rows, &axes.series}) {
        if (!candidates.empty()) {
            *role = candidates.back();
            candidates.pop_back();
        }
    }
    return axes;
}

PlaneAxes guessWeightAxes(const Shape& shape, AxisOrder order)
{
    auto axes = guessAxes(shape);
    if (shape.size() != 4)
        return axes;
    if (order == AxisOrder::ChannelsLast)
        return shape[0] > 1 && shape[1] > 1 ? PlaneAxes{shape[3] > 1 ? 3 : 2, 0, 1, axes.fixed}
                                            : guessAxes(shape, AxisOrder::ChannelsFirst);
    return shape[0] > 1 && shape[2] > 1 && shape[3] > 1 ? PlaneAxes{0, 2, 3, axes.fixed} : axes;
}

Planes::Planes(Data data, PlaneAxes axes) : m_data(std::move(data)), m_axes(std::move(axes))
{
    if (m_data.size() == 0)
        return;
    const auto& shape = m_data.shape();
    const auto strides = contiguousStrides(shape);
    const auto along = [&](int axis) {
        return axis == PlaneAxes::none ? std::pair<std::int64_t, std::int64_t>(1, 0)
                                       : std::pair(shape[axis], strides[axis]);
    };
    std::tie(m_count, m_planeStride) = along(m_axes.series);
    std::tie(m_rows, m_rowStride) = along(m_axes.rows);
    std::tie(m_columns, m_columnStride) = along(m_axes.columns);
    m_lineLength = m_rows * m_columns;
    if (m_axes.rows == PlaneAxes::none && m_columns > longestUnwrappedLine) {
        // A power of two, or of ten for a round number, makes a position easy to count.
        const auto side = std::sqrt(static_cast<double>(m_lineLength));
        m_columns = static_cast<std::int64_t>(
            m_lineLength % 100 == 0 ? 10 * std::ceil(side / 10) : std::exp2(std::ceil(std::log2(side))));
        m_rows = (m_lineLength + m_columns - 1) / m_columns;
        m_rowStride = m_columns * m_columnStride;
    }
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        m_start += m_axes.shows(axis) ? 0 : m_axes.fixed[axis] * strides[axis];
}

std::int64_t Planes::position(std::int64_t plane, std::int64_t row, std::int64_t column) const
{
    if (row * m_columns + column >= m_lineLength)
        return -1;
    return m_start + plane * m_planeStride + row * m_rowStride + column * m_columnStride;
}

Planes::Summary Planes::summarise(std::int64_t plane) const
{
    const auto values = m_data.values<float>();
    auto least = std::numeric_limits<float>::infinity();
    auto most = -least;
    double total = 0;
    double count = 0;
    double squares = 0;
    double nonZeros = 0;
    for (std::int64_t row = 0; row < m_rows; ++row) {
        for (std::int64_t column = 0; column < m_columns; ++column) {
            if (const auto at = position(plane, row, column); at >= 0 && std::isfinite(values[at])) {
                least = std::min(least, values[at]);
                most = std::max(most, values[at]);
                total += std::abs(values[at]);
                ++count;
                squares += double{values[at]} * values[at];
                nonZeros += values[at] != 0 ? 1 : 0;
            }
        }
    }
    constexpr auto none = std::numeric_limits<double>::quiet_NaN();
    return count > 0 ? Summary{least, most, total / count, std::sqrt(squares / nonZeros)}
                     : Summary{none, none, none, none};
}

Shape Planes::indexOf(std::int64_t position) const
{
    return tensorscope::indexOf(position, m_data.shape());
}

} // namespace tensorscope
