#include "core/inspect/Planes.h"

#include "core/tensor/Views.h"

#include <algorithm>
#include <cmath>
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

PlaneLayout::PlaneLayout(Shape shape, PlaneAxes axes) : m_shape(std::move(shape)), m_axes(std::move(axes))
{
    if (elementCount(m_shape) == 0)
        return;
    const auto strides = contiguousStrides(m_shape);
    const auto along = [&](int axis) {
        return axis == PlaneAxes::none ? std::pair<std::int64_t, std::int64_t>(1, 0)
                                       : std::pair(m_shape[axis], strides[axis]);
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
    for (int axis = 0; axis < std::ssize(m_shape); ++axis)
        m_start += m_axes.shows(axis) ? 0 : m_axes.fixed[axis] * strides[axis];
}

Tensor stackOfPlanes(const Tensor& tensor, const PlaneAxes& axes)
{
    auto view = tensor;
    Axes order;
    Shape shape;
    for (int axis = 0; axis < std::ssize(tensor.shape()); ++axis) {
        if (!axes.shows(axis)) {
            view = narrow(view, axis, axes.fixed[axis], 1);
            order.push_back(axis);
        }
    }
    for (const auto axis : {axes.series, axes.rows, axes.columns}) {
        shape.push_back(axis == PlaneAxes::none ? 1 : tensor.size(axis));
        if (axis != PlaneAxes::none)
            order.push_back(axis);
    }
    return reshape(permute(view, order), shape);
}

} // namespace tensorscope
