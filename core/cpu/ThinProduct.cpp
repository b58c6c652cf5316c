// A product with very few rows is bound by reading b. These loops read it once, in place, and several lines at a time,
// which keeps the memory busier than one does.

#include "core/cpu/Parallel.h"
#include "core/cpu/Product.h"
#include "core/cpu/Vectorised.h"

#include <algorithm>

namespace tensorscope::cpu {
namespace {

constexpr std::int64_t linesAtOnce = 4;

/// Where b's columns are dense, each result is a dot product.
void dotColumns(const Product<float>& product, std::int64_t begin, std::int64_t end)
{
    const auto [m, n, k, a, b, c, accumulate] = product;
    for (auto first = begin; first < end; first += linesAtOnce) {
        std::array<const float*, linesAtOnce> columns{};
        for (std::int64_t i = 0; i < linesAtOnce; ++i)
            columns[i] = b.elements + std::min(first + i, end - 1) * b.stride;
        for (std::int64_t row = 0; row < m; ++row) {
            const auto* x = a.elements + row * a.stride;
            constexpr std::int64_t width = 16;
            std::array<std::array<float, width>, linesAtOnce> sums{};
            std::int64_t term = 0;
            for (; term + width <= k; term += width) {
#pragma GCC unroll 4
                for (std::int64_t i = 0; i < linesAtOnce; ++i) {
#pragma omp simd
                    for (std::int64_t lane = 0; lane < width; ++lane)
                        sums[i][lane] += x[term + lane] * columns[i][term + lane];
                }
            }
            for (std::int64_t i = 0; i < std::min(linesAtOnce, end - first); ++i) {
                auto sum = 0.0F;
                for (const auto part : sums[i])
                    sum += part;
                for (auto rest = term; rest < k; ++rest)
                    sum += x[rest] * columns[i][rest];
                c.elements[row * c.stride + first + i] += sum;
            }
        }
    }
}

/// Adds so many of b's dense rows to the results, each times its element of a.
template <std::int64_t count>
void addRows(const Product<float>& product, std::int64_t first, std::int64_t begin, std::int64_t end)
{
    const auto* lines = product.b.elements + first * product.b.stride;
    const auto stride = product.b.stride;
    for (std::int64_t row = 0; row < product.m; ++row) {
        std::array<float, count> factors{};
        std::copy_n(product.a.elements + row * product.a.stride + first, count, factors.begin());
        auto* y = product.c.elements + row * product.c.stride;
#pragma omp simd
        for (auto column = begin; column < end; ++column) {
            auto sum = 0.0F;
#pragma GCC unroll 8
            for (std::int64_t i = 0; i < count; ++i)
                sum += factors[i] * lines[i * stride + column];
            y[column] += sum;
        }
    }
}

} // namespace

void multiplyThin(const Product<float>& product)
{
    constexpr std::int64_t share = 64;
    parallelFor(divideUp(product.n, share), share * product.m * product.k, [&](std::int64_t first, std::int64_t last) {
        const auto begin = first * share;
        const auto end = std::min(last * share, product.n);
        for (std::int64_t row = 0; row < product.m && !product.accumulate; ++row)
            std::fill_n(product.c.elements + row * product.c.stride + begin, end - begin, 0.0F);
        vectorised([=] {
            if (product.b.transposed) {
                dotColumns(product, begin, end);
                return;
            }
            std::int64_t term = 0;
            for (; term + 2 * linesAtOnce <= product.k; term += 2 * linesAtOnce)
                addRows<2 * linesAtOnce>(product, term, begin, end);
            for (; term < product.k; ++term)
                addRows<1>(product, term, begin, end);
        });
    });
}

} // namespace tensorscope::cpu
