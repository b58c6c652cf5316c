#pragma once

#include "core/tensor/Operations.h"

#include <functional>

namespace tensorscope::test {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

using Index = std::vector<std::int64_t>;

/// Row-major doubles, over which the tests state what each kernel means.
struct Array {
    DType dtype = DType::Float32;
    Shape shape;
    std::vector<double> values;

    /// Broadcasts: the index may have more axes, and any position along one of size 1.
    double operator[](const Index& index) const { return values[position(index)]; }
    double& operator[](const Index& index) { return values[position(index)]; }
    std::size_t position(const Index& index) const;
};

void forEachIndex(const Shape& shape, const std::function<void(const Index&)>& visit);
Array tabulate(DType dtype, const Shape& shape, const std::function<double(const Index&)>& value);
Array filled(DType dtype, const Shape& shape, double value);
/// Seeded values that the type holds exactly, and that are not negative if it is unsigned.
Array random(DType dtype, const Shape& shape, double low, double high, unsigned seed = 1);
Array listOf(DType dtype, const std::vector<double>& values);

/// How an array lies in a buffer.
enum class Layout : std::uint8_t {
    RowMajor,
    Weight, ///< row-major, and marked as constant
    ChannelsLast,
    ColumnMajor,
    Scattered ///< with an offset, with guard values in gaps, and backwards along the last axis
};

Tensor place(const Array& array, Layout layout, Backend& backend);

} // namespace tensorscope::test
