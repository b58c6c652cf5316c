#pragma once

#include "core/arithmetic/LayerParts.h"
#include "core/inspect/AxisInfo.h"

namespace tensorscope {

/// Which of a layer's tensors something shows.
struct PartName {
    LayerParts::Role role = LayerParts::Role::Number;
    std::size_t index = 0;

    bool operator==(const PartName&) const = default;
};

/// Some cells of a tensor, as a matrix.
struct Plane {
    Data cells = Data(DType::Float64, {0, 0});
    /// The whole tensor's shape, the position of the first cell, and the row-major distances between its cells.
    Shape shape;
    std::int64_t origin = 0;
    std::int64_t rowStride = 0;
    std::int64_t columnStride = 0;

    std::int64_t rows() const { return cells.shape()[0]; }
    std::int64_t columns() const { return cells.shape()[1]; }
    /// The position in the tensor of a cell, which counts row by row.
    std::int64_t positionOf(std::int64_t cell) const
    {
        return origin + cell / columns() * rowStride + cell % columns() * columnStride;
    }
    /// The other way; -1 if the position is not among its cells.
    std::int64_t cellOf(std::int64_t position) const;
};

/// The plane that goes with a channel. A larger one is cut to its corner, and one number that is repeated is that
/// number.
Plane planeOf(const Tensor& tensor, std::int64_t channel, const AxisList& axes);
/// The plane that has a cell.
Plane planeAround(const Tensor& tensor, std::int64_t position, const AxisList& axes);

/// One plane of a tensor on a card.
struct Tile {
    Plane plane;
    std::string symbol; ///< in a formula's notation
    std::string caption;
    std::string joint; ///< the sign that stands before it, if any
    /// The tensor of the graph that it shows, or whose gradient; noValue for one inside a layer.
    ValueId value = noValue;
    std::optional<PartName> part;
    bool isMade = false; ///< whether the step makes it, so that its cells have sums
    std::vector<bool> lit; ///< by cell, while a sum is shown: whether that reads it
    std::int64_t picked = -1; ///< the cell whose sum that is

    /// Its symbol on one line, with ∂L/∂x in place of the fraction.
    std::string label() const;
};

} // namespace tensorscope
