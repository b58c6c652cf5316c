#include "core/cpu/Tiling.h"

#include "core/cpu/Convert.h"
#include "core/cpu/Layout.h"
#include "core/cpu/Parallel.h"

#include <algorithm>

namespace tensorscope::cpu {

Tiling::Tiling(std::span<const Tensor> operands) : m_operands(operands.size())
{
    if (operands[0].size() == 0)
        return;
    for (const auto index : orderOf(operands[0])) {
        Axis axis{operands[0].shape()[index]};
        if (axis.size == 1)
            continue;
        bool continues = !m_axes.empty();
        for (std::size_t i = 0; i < operands.size(); ++i) {
            axis.strides[i] = operands[i].strides()[index];
            continues = continues && m_axes.back().strides[i] == axis.strides[i] * axis.size;
        }
        if (continues)
            m_axes.back() = {m_axes.back().size * axis.size, axis.strides};
        else
            m_axes.push_back(axis);
    }
    while (m_axes.size() < 2)
        m_axes.insert(m_axes.begin(), Axis{});

    constexpr std::int64_t squareSide = 32;
    const bool transposes = followTransposedOperand();
    const auto& rowAxis = m_axes[m_axes.size() - 2];
    const auto& columnAxis = m_axes.back();
    const auto columns = std::min(columnAxis.size, tileSize / (transposes ? std::min(rowAxis.size, squareSide) : 1));
    const auto rows = std::min(rowAxis.size, tileSize / columns);
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const auto dtype = operands[i].dtype();
        m_first[i] = {bytesOf(operands[i]), dtype, rows, columns, rowAxis.strides[i], columnAxis.strides[i]};
        m_elementSizes[i] = static_cast<std::int64_t>(sizeOf(dtype));
    }
    m_count = divideUp(rowAxis.size, rows) * divideUp(columnAxis.size, columns);
    for (std::size_t axis = 0; axis + 2 < m_axes.size(); ++axis)
        m_count *= m_axes[axis].size;
}

/// If an operand's memory runs along another axis than the columns, makes that the rows, so that a square tile uses
/// whole cache lines of both.
bool Tiling::followTransposedOperand()
{
    const auto columns = m_axes.end() - 1;
    for (std::size_t i = 1; i < m_operands; ++i) {
        const auto along =
            std::find_if(m_axes.begin(), columns, [i](const Axis& axis) { return axis.strides[i] == 1; });
        if (std::abs(columns->strides[i]) > 1 && along != columns) {
            std::rotate(along, along + 1, columns);
            return true;
        }
    }
    return false;
}

Tiling::Tile Tiling::operator[](std::int64_t index) const
{
    Tile tile = m_first;
    // Moves along one axis in steps of the tile's extent, and gives the extent that fits there.
    const auto advance = [&](const Axis& axis, std::int64_t extent) {
        const auto steps = divideUp(axis.size, extent);
        const auto start = index % steps * extent;
        index /= steps;
        for (std::size_t i = 0; i < m_operands; ++i)
            tile[i].bytes += start * axis.strides[i] * m_elementSizes[i];
        return std::min(extent, axis.size - start);
    };
    auto axis = m_axes.rbegin();
    const auto columns = advance(*axis++, m_first[0].columns);
    const auto rows = advance(*axis++, m_first[0].rows);
    while (index != 0)
        advance(*axis++, 1);
    for (auto& plane : std::span(tile).first(m_operands)) {
        plane.rows = rows;
        plane.columns = columns;
    }
    return tile;
}

const std::byte* TileReader::read(const Plane& plane, DType dtype)
{
    if (plane.dtype == dtype && plane.isDense())
        return plane.bytes;
    if (plane != m_held)
        convert(plane, plane.denseAt(m_buffer.bytes.data(), dtype));
    m_held = plane;
    return m_buffer.bytes.data();
}

} // namespace tensorscope::cpu
