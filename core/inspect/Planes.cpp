#include "core/inspect/Planes.h"

#include "core/tensor/Views.h"

#include <cmath>
#include <numeric>

namespace tensorscope {
namespace {

constexpr std::int64_t longestUnwrappedLine = 16;

} // namespace

PlaneAxes guessAxes(const Shape& shape, const AxisList& known)
{
    const auto all = withGuessedPlaces(fitted(known, shape));
    PlaneAxes axes{.fixed = Shape(shape.size(), 0)};
    std::vector<int> candidates(shape.size());
    std::iota(candidates.begin(), candidates.end(), 0);
    const auto rows = findAxis(all, AxisRole::Height);
    const auto columns = findAxis(all, AxisRole::Width);
    const auto channels = findAxis(all, AxisRole::Channel);
    // A volume with its channels first is seen slice by slice.
    if (rows >= 0 && columns == rows + 1 && channels >= 0 && (channels > rows || all.size() == 4)) {
        std::erase_if(candidates, [&](int axis) { return axis == channels || axis == rows || axis == columns; });
        candidates.insert(candidates.end(), {channels, rows, columns});
    }
    std::erase_if(candidates, [&](int axis) { return shape[axis] == 1; });
    for (auto* role : {&axes.columns, &axes.rows, &axes.series}) {
        if (!candidates.empty()) {
            *role = candidates.back();
            candidates.pop_back();
        }
    }
    return axes;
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
