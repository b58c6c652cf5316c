#pragma once

#include "core/tensor/Data.h"

#include <optional>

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

/// Where the channels of a picture or a volume are, if a model says.
enum class AxisOrder : std::uint8_t { Unknown, ChannelsFirst, ChannelsLast };

/// The axes that a person most likely wants. It passes over axes of size 1, and tells NCHW from NHWC by the sizes
/// unless it is given the order.
PlaneAxes guessAxes(const Shape& shape, AxisOrder order = AxisOrder::Unknown);
/// The same for a weight. A convolution's is best seen filter by filter.
PlaneAxes guessWeightAxes(const Shape& shape, AxisOrder order);

/// An array seen through a choice of axes.
class Planes {
public:
    Planes() = default;
    /// The axes must be distinct axes of the array, and the fixed positions within it.
    Planes(Data data, PlaneAxes axes);

    const Data& data() const { return m_data; }
    const PlaneAxes& axes() const { return m_axes; }
    std::int64_t count() const { return m_count; }
    std::int64_t rows() const { return m_rows; }
    std::int64_t columns() const { return m_columns; }

    /// A cell's row-major position in the array; -1 past the end of a wrapped line.
    std::int64_t position(std::int64_t plane, std::int64_t row, std::int64_t column) const;
    /// A row-major position as an index along each axis.
    Shape indexOf(std::int64_t position) const;

    /// Of one plane's finite values; NaN if it has none.
    struct Summary {
        double minimum;
        double maximum;
        double meanMagnitude;
        double typical; ///< the root mean square of those that are not zero
    };
    /// The array must be float32.
    Summary summarise(std::int64_t plane) const;

private:
    Data m_data;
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

} // namespace tensorscope
