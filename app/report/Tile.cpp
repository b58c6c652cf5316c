#include "app/report/Tile.h"

#include "core/autodiff/Formula.h"
#include "core/inspect/Planes.h"
#include "core/tensor/Views.h"

namespace tensorscope {
namespace {

constexpr std::int64_t longestTileSide = 256;

Plane cutOut(const Tensor& tensor, const PlaneAxes& axes, const Shape& index)
{
    Plane plane{.shape = tensor.shape()};
    const auto strides = contiguousStrides(tensor.shape());
    auto part = tensor.detached();
    Shape sides{1, 1};
    for (int axis = 0; axis < std::ssize(strides); ++axis) {
        const auto limit = axes.rows == PlaneAxes::none ? longestTileSide * longestTileSide : longestTileSide;
        const auto size = axis == axes.rows || axis == axes.columns ? std::min(tensor.size(axis), limit) : 1;
        const auto start = std::min(index[axis] / size * size, tensor.size(axis) - size);
        part = narrow(part, axis, start, size);
        plane.origin += start * strides[axis];
        // A column, as an n×1 matrix is, stands upright.
        const bool isColumn = axis == axes.columns && axes.rows == PlaneAxes::none && axis + 2 == std::ssize(strides);
        if (axis == axes.rows || isColumn)
            std::tie(sides[0], plane.rowStride) = std::pair(size, strides[axis]);
        else if (axis == axes.columns)
            std::tie(sides[1], plane.columnStride) = std::pair(size, strides[axis]);
    }
    plane.cells = part.toData().converted(DType::Float64).reshaped(sides);
    return plane;
}

} // namespace

std::int64_t Plane::cellOf(std::int64_t position) const
{
    for (std::int64_t cell = 0; cell < cells.size(); ++cell) {
        if (positionOf(cell) == position)
            return cell;
    }
    return -1;
}

std::string Tile::label() const
{
    // Only the gradient's sign is written out, as a fraction would be too tall.
    const auto start = symbol.find('@');
    if (start == std::string::npos)
        return symbol;
    const auto end = (symbol[start + 1] == '[' ? symbol.find(']', start) : start) + 1;
    return symbol.substr(0, start) + plainText(symbol.substr(start, end - start)) + symbol.substr(end);
}

Plane planeOf(const Tensor& tensor, std::int64_t channel, const AxisList& axes)
{
    constexpr std::int64_t mostRepeatsWritten = 16;
    if (tensor.size() == 0)
        return {.shape = tensor.shape()};
    const bool isUniform = tensor.size() > mostRepeatsWritten
        && std::ranges::all_of(tensor.strides(), [](auto stride) { return stride == 0; });
    const auto chosen = isUniform ? PlaneAxes() : guessAxes(tensor.shape(), axes);
    Shape index(tensor.rank());
    if (chosen.series != PlaneAxes::none)
        index[chosen.series] = channel % tensor.size(chosen.series);
    return cutOut(tensor, chosen, index);
}

Plane planeAround(const Tensor& tensor, std::int64_t position, const AxisList& axes)
{
    return cutOut(tensor, guessAxes(tensor.shape(), axes), indexOf(position, tensor.shape()));
}

} // namespace tensorscope
