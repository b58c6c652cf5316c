#pragma once

#include <cstdint>

namespace tensorscope::cpu {

/// A matrix whose rows are dense and `stride` apart, or whose columns are if it is transposed.
template <typename T>
struct Matrix {
    T* elements = nullptr;
    std::int64_t stride = 0;
    bool transposed = false;
};

/// c (m × n, not transposed) becomes, or grows by, a (m × k) times b (k × n). No size is 0.
template <typename T>
struct Product {
    std::int64_t m = 0;
    std::int64_t n = 0;
    std::int64_t k = 0;
    Matrix<const T> a;
    Matrix<const T> b;
    Matrix<T> c;
    bool accumulate = false;
};

/// With Eigen. Unsigned arithmetic gives the right bits for every integer type.
void multiply(const Product<double>& product);
void multiply(const Product<std::uint64_t>& product);
/// In panels, with oneDNN or else with Eigen, on every thread unless called from parallelFor().
void multiply(const Product<float>& product);

/// Whether a product has too few rows to pay for packing b, and columns enough to fill a vector.
constexpr bool isThin(std::int64_t m, std::int64_t n)
{
    return m < 4 && n >= 16;
}

/// For such a product, whose a is not transposed. Its bits do not depend on the threads.
void multiplyThin(const Product<float>& product);

} // namespace tensorscope::cpu
