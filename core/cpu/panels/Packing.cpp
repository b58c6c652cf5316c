#include "core/cpu/panels/Packing.h"

#include "core/cpu/Parallel.h"
#include "core/cpu/panels/Vectors.h"

#include <algorithm>

namespace tensorscope::cpu::panels {
namespace {

constexpr int squareSide = Avx2::lanes;

void transposeSquare(const float* from, std::int64_t fromStride, float* to, std::int64_t toStride)
{
    Avx2::Vector pairs[squareSide];
    Avx2::Vector fours[squareSide];
#pragma GCC unroll 4
    for (int i = 0; i < squareSide; i += 2) {
        const Avx2::Vector upper = *Avx2::at(from + i * fromStride);
        const Avx2::Vector lower = *Avx2::at(from + (i + 1) * fromStride);
        pairs[i] = __builtin_shufflevector(upper, lower, 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(upper, lower, 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 4
    for (int i = 0; i < squareSide; i += 2) {
        const int first = i / 4 * 4 + i % 4 / 2;
        fours[i] = __builtin_shufflevector(pairs[first], pairs[first + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[i + 1] = __builtin_shufflevector(pairs[first], pairs[first + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma GCC unroll 4
    for (int i = 0; i < squareSide / 2; ++i) {
        *Avx2::at(to + i * toStride) = __builtin_shufflevector(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        *Avx2::at(to + (i + 4) * toStride) =
            __builtin_shufflevector(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

template <typename Set>
void packWith(Matrix<const float> matrix, std::int64_t rows, std::int64_t columns, float* panels)
{
    constexpr std::int64_t width = Set::panelWidth;
    const auto placeOf = [=](std::int64_t row, std::int64_t column) {
        return panels + (column / width * rows + row) * width + column % width;
    };
    const auto copyEach = [=](std::int64_t firstRow, std::int64_t firstColumn, std::int64_t endColumn) {
        for (auto column = firstColumn; column < endColumn; ++column) {
            for (auto row = firstRow; row < rows; ++row)
                *placeOf(row, column) = column < columns ? *cornerAt(matrix, row, column).elements : 0;
        }
    };
    const auto wholeColumns = columns / squareSide * squareSide;
    const auto wholeRows = rows / squareSide * squareSide;
    // Squares use whole cache lines on both sides, however the strides fall.
    if (matrix.transposed) {
        for (std::int64_t column = 0; column < wholeColumns; column += squareSide) {
            for (std::int64_t row = 0; row < wholeRows; row += squareSide)
                transposeSquare(cornerAt(matrix, row, column).elements, matrix.stride, placeOf(row, column), width);
        }
    } else {
        for (std::int64_t row = 0; row < wholeRows; row += squareSide) {
            for (std::int64_t column = 0; column < wholeColumns; column += squareSide) {
                const float* from = cornerAt(matrix, row, column).elements;
                float* to = placeOf(row, column);
#pragma GCC unroll 8
                for (int i = 0; i < squareSide; ++i)
                    *Avx2::at(to + i * width) = *Avx2::at(from + i * matrix.stride);
            }
        }
    }
    copyEach(wholeRows, 0, wholeColumns);
    copyEach(0, wholeColumns, divideUp(columns, Set::lanes) * Set::lanes);
}

} // namespace

std::int64_t panelWidth()
{
    return withVectors([]<typename Set>(Set) { return Set::panelWidth; });
}

void pack(const Matrix<const float>& matrix, std::int64_t rows, std::int64_t columns, float* panels)
{
    withVectors([=]<typename Set>(Set) { packWith<Set>(matrix, rows, columns, panels); });
}

} // namespace tensorscope::cpu::panels
