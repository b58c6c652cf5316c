#include "core/cpu/Product.h"

#include "core/cpu/Parallel.h"
#include "core/cpu/onednn/OneDnn.h"
#include "core/cpu/panels/Blocks.h"

#include <Eigen/Core>

namespace tensorscope::cpu {
namespace {

template <typename T, int Layout>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Layout>;
using Stride = Eigen::OuterStride<>;

template <typename T, typename Function>
void withMap(const Matrix<const T>& matrix, std::int64_t rows, std::int64_t columns, Function function)
{
    const Stride stride(matrix.stride);
    if (matrix.transposed)
        function(Eigen::Map<const Dense<T, Eigen::ColMajor>, 0, Stride>(matrix.elements, rows, columns, stride));
    else
        function(Eigen::Map<const Dense<T, Eigen::RowMajor>, 0, Stride>(matrix.elements, rows, columns, stride));
}

template <typename T>
void multiplyWithEigen(const Product<T>& product)
{
    // Bands of a fixed height make the rounding independent of the number of threads.
    constexpr std::int64_t bandHeight = 128;
    parallelFor(divideUp(product.m, bandHeight), bandHeight * product.n * product.k, [&](auto begin, auto end) {
        for (auto first = begin * bandHeight; first < end * bandHeight; first += bandHeight) {
            const auto rows = std::min(bandHeight, product.m - first);
            auto band = product.a;
            band.elements += first * (band.transposed ? 1 : band.stride);
            Eigen::Map<Dense<T, Eigen::RowMajor>, 0, Stride> c(
                product.c.elements + first * product.c.stride, rows, product.n, Stride(product.c.stride));
            if (!product.accumulate)
                c.setZero();
            withMap(band, rows, product.k, [&](const auto& a) {
                withMap(product.b, product.k, product.n, [&](const auto& b) { c.noalias() += a * b; });
            });
        }
    });
}

} // namespace

void multiply(const Product<float>& product)
{
    if (panels::suits(product.m, product.n))
        panels::multiply(product);
    else if constexpr (TENSORSCOPE_ONEDNN)
        OneDnn::multiply(product);
    else
        multiplyWithEigen(product);
}

void multiply(const Product<double>& product)
{
    multiplyWithEigen(product);
}

void multiply(const Product<std::uint64_t>& product)
{
    multiplyWithEigen(product);
}

} // namespace tensorscope::cpu
