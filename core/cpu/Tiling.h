#pragma once

#include "core/cpu/HostBuffer.h"

#include <array>

namespace tensorscope::cpu {

/// Rows and columns of elements somewhere in memory. The strides count elements.
struct Plane {
    std::byte* bytes = nullptr;
    DType dtype = DType::Float32;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t rowStride = 0;
    std::int64_t columnStride = 0;

    bool operator==(const Plane&) const = default;
    std::int64_t size() const { return rows * columns; }
    bool isDense() const { return (columnStride == 1 || columns == 1) && (rowStride == columns || rows == 1); }
    /// A dense plane of the same size elsewhere.
    Plane denseAt(std::byte* place, DType type) const { return {place, type, rows, columns, columns, 1}; }
    template <typename T>
    T& at(std::int64_t row, std::int64_t column) const
    {
        return reinterpret_cast<T*>(bytes)[row * rowStride + column * columnStride];
    }
};

/// Cuts a few tensors of one shape and any strides into matching planes that fit the first-level cache.
/// Columns follow the first tensor's memory, and no axis is walked backwards.
class Tiling {
public:
    static constexpr std::int64_t tileSize = 1024;
    static constexpr std::size_t mostOperands = 7;
    using Tile = std::array<Plane, mostOperands>;

    explicit Tiling(std::span<const Tensor> operands);

    std::int64_t count() const { return m_count; }
    Tile operator[](std::int64_t index) const;

private:
    struct Axis {
        std::int64_t size = 1;
        std::array<std::int64_t, mostOperands> strides{};
    };

    bool followTransposedOperand();

    std::vector<Axis> m_axes; ///< outermost first; the last two are rows and columns
    Tile m_first; ///< a whole tile at the origin
    std::array<std::int64_t, mostOperands> m_elementSizes{};
    std::size_t m_operands;
    std::int64_t m_count = 0;
};

/// Room for one tile of any type.
struct alignas(64) TileBuffer {
    std::array<std::byte, Tiling::tileSize * sizeof(double)> bytes;
};

/// Gives tiles as dense arrays, copying only those that are not, and a repeated one only once.
class TileReader {
public:
    const std::byte* read(const Plane& plane, DType dtype);

private:
    TileBuffer m_buffer;
    Plane m_held;
};

} // namespace tensorscope::cpu
