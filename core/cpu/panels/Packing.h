#pragma once

#include "core/cpu/Product.h"

namespace tensorscope::cpu::panels {

/// A panel is so many neighbouring columns of a matrix, with its rows one after the other and zeros to the end of
/// the last vector. It depends on the processor.
std::int64_t panelWidth();

/// Copies the corner of a matrix into panels, which follow each other.
void pack(const Matrix<const float>& matrix, std::int64_t rows, std::int64_t columns, float* panels);

/// The matrix that begins at a place in another.
template <typename T>
Matrix<T> cornerAt(Matrix<T> matrix, std::int64_t row, std::int64_t column)
{
    matrix.elements += matrix.transposed ? column * matrix.stride + row : row * matrix.stride + column;
    return matrix;
}

} // namespace tensorscope::cpu::panels
