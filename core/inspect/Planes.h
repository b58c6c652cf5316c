#pragma once

#include "core/inspect/AxisInfo.h"
#include "core/tensor/Tensor.h"

#include <algorithm>

namespace tensorscope {

/// How a tensor of any rank is seen as a series of flat pictures.
struct PlaneAxes {
    static constexpr int none = -1;

    int series = none; ///< one picture for each position along it: usually the channels
    int rows = none; ///< with none, a long line of values wraps round
    int columns = none;
    Shape fixed; ///< the position along every other axis

    bool shows(int axis) const { return axis == series || axis == rows || axis == columns; }
    bool operator==(const PlaneAxes&) const = default;
};

/// The axes that a person most likely wants: a picture's channels, or a weight's filters, one by one. It passes over
/// axes of size 1.
PlaneAxes guessAxes(const Shape& shape, const AxisList& known = {});

/// Where the cells of a shape lie, seen through a choice of axes.
class PlaneLayout {
public:
    PlaneLayout() = default;
    /// The axes must be distinct axes of the shape, and the fixed positions within it.
    PlaneLayout(Shape shape, PlaneAxes axes);

    const PlaneAxes& axes() const { return m_axes; }
    std::int64_t count() const { return m_count; }
    std::int64_t rows() const { return m_rows; }
    std::int64_t columns() const { return m_columns; }

    /// A cell's row-major position in the shape; -1 past the end of a wrapped line.
    std::int64_t position(std::int64_t plane, std::int64_t row, std::int64_t column) const
    {
        if (row * m_columns + column >= m_lineLength)
            return -1;
        return m_start + plane * m_planeStride + row * m_rowStride + column * m_columnStride;
    }
    /// A row-major position as an index along each axis.
    Shape indexOf(std::int64_t position) const { return tensorscope::indexOf(position, m_shape); }
    /// Ends each plane's last row after so many cells, as a wrapped line's does.
    void cutLastRow(std::int64_t cells) { m_lineLength = (m_rows - 1) * m_columns + std::min(cells, m_columns); }

private:
    Shape m_shape;
    PlaneAxes m_axes;
    std::int64_t m_count = 0;
    std::int64_t m_rows = 0;
    std::int64_t m_columns = 0;
    std::int64_t m_lineLength = 0;
    std::int64_t m_start = 0;
    std::int64_t m_planeStride = 0;
    std::int64_t m_rowStride = 0;
    std::int64_t m_columnStride = 0;
};

/// An array on the host, seen through a choice of axes.
class Planes : public PlaneLayout {
public:
    Planes() = default;
    Planes(Data data, PlaneAxes axes) : PlaneLayout(data.shape(), std::move(axes)), m_data(std::move(data)) {}

    const Data& data() const { return m_data; }

private:
    Data m_data;
};

/// A view of a tensor as planes × rows × columns, in which a line is one row.
Tensor stackOfPlanes(const Tensor& tensor, const PlaneAxes& axes);

} // namespace tensorscope
