#include "core/cpu/panels/Blocks.h"

#include "core/cpu/InPlaceChain.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/panels/Packing.h"
#include "core/cpu/panels/Tile.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>

// A block of b stays in the second-level cache while strips of a, each in the first, go past it. Meanwhile the next
// block is fetched.
namespace tensorscope::cpu::panels {
namespace {

constexpr std::int64_t blockSize = 32768;
constexpr std::int64_t deepestBlock = 256;
constexpr std::int64_t widestBlock = 512;
/// Rows that use a block before it is dropped. More would push their sums out of the caches.
constexpr std::int64_t tallestBand = 128 * tileRows;

/// How a k × n matrix is cut.
struct Blocking {
    Blocking(std::int64_t k, std::int64_t n)
        : depth(std::min(k, divideUp(divideUp(k, divideUp(k, deepestBlock)), lineSize) * lineSize)),
          width(std::min(blockSize / depth, widestBlock) / panelWidth() * panelWidth())
    {
        width = divideUp(divideUp(n, divideUp(n, width)), panelWidth()) * panelWidth();
    }

    std::int64_t depth;
    std::int64_t width;
};

/// A product whose b is one block in panels.
template <typename Set>
void multiplyBlock(const Product<float>& block, const float* bias, Fetcher next)
{
    const auto m = block.m;
    const auto n = block.n;
    const auto k = block.k;
    const auto a = block.a;
    const auto c = block.c;
    const bool accumulate = block.accumulate;
    const auto strips = divideUp(m, tileRows);
    next.spreadOver(strips * divideUp(n, Set::panelWidth) * divideUp(k, stepsBetweenFetches));
    std::array<float, deepestBlock * tileRows> strip;
    // Strips are about equally high, as a low one cannot keep the adders busy.
    for (std::int64_t index = 0, row = 0; index < strips; ++index) {
        const auto rows = static_cast<int>(m / strips + (index < m % strips ? 1 : 0));
        Tile tile{cornerAt(a, row, 0).elements, a.stride, 1, nullptr, k, nullptr, c.stride};
        if (a.transposed) {
            for (std::int64_t i = 0; i < k; ++i) {
                if (row + tileRows <= m)
                    std::memcpy(&strip[i * tileRows], tile.a + i * a.stride, tileRows * sizeof(float));
                else
                    std::copy_n(tile.a + i * a.stride, rows, &strip[i * tileRows]);
            }
            std::tie(tile.a, tile.rowStep, tile.depthStep) = std::tuple(strip.data(), 1, tileRows);
        }
        tile.addendStride = accumulate ? c.stride : 0;
        const auto moveTo = [&](std::int64_t column) {
            tile.panel = block.b.elements + column * k;
            tile.c = c.elements + row * c.stride + column;
            tile.addend = accumulate ? tile.c : bias ? bias + column : nullptr;
        };
        withSize<tileRows>(rows, [&]<int Rows>() {
            std::int64_t column = 0;
            for (; column + Set::panelWidth <= n; column += Set::panelWidth) {
                moveTo(column);
                multiplyTile<Set, Rows, Set::count>(tile, next);
            }
            if (column < n) {
                moveTo(column);
                multiplyNarrowTile<Set, Rows>(tile, static_cast<int>(n - column), next);
            }
        });
        row += rows;
    }
}

/// Calls visit(row, column, rows, columns) for the blocks of a k × n matrix, in the order in which they are packed.
template <typename Visit>
void forEachBlock(std::int64_t k, std::int64_t n, const Blocking& blocking, Visit visit)
{
    for (std::int64_t column = 0; column < n; column += blocking.width) {
        for (std::int64_t row = 0; row < k; row += blocking.depth)
            visit(row, column, std::min(blocking.depth, k - row), std::min(blocking.width, n - column));
    }
}

void multiplyBlockOf(const Product<float>& whole, std::int64_t level, std::int64_t column, std::int64_t depth,
    std::int64_t width, const float* panels, const float* bias, const Fetcher& next)
{
    const Product<float> block{whole.m, width, depth, cornerAt(whole.a, 0, level), {panels},
        cornerAt(whole.c, 0, column), whole.accumulate || level > 0};
    withVectors([&]<typename Set>(Set) { multiplyBlock<Set>(block, bias ? bias + column : nullptr, next); });
}

void multiplyBand(const Product<float>& band, const float* bias)
{
    const Blocking blocking(band.k, band.n);
    alignas(64) std::array<float, blockSize> panels;
    forEachBlock(band.k, band.n, blocking, [&](auto level, auto column, auto depth, auto width) {
        pack(cornerAt(band.b, level, column), depth, width, panels.data());
        const auto nextLevel = level + depth < band.k ? level + depth : 0;
        const auto nextColumn = nextLevel > 0 ? column : column + width;
        Fetcher next;
        if (nextColumn < band.n) {
            const auto rows = std::min(blocking.depth, band.k - nextLevel);
            const auto columns = std::min(blocking.width, band.n - nextColumn);
            next = {cornerAt(band.b, nextLevel, nextColumn).elements, band.b.transposed ? columns : rows,
                band.b.transposed ? rows : columns, band.b.stride};
        }
        multiplyBlockOf(band, level, column, depth, width, panels.data(), bias, next);
    });
}

/// Into how many parts the threads cut the rows; the rest of them cut the columns.
std::int64_t rowPartsFor(std::int64_t strips, std::int64_t panels, std::int64_t threads)
{
    // Each part packs its columns, which costs about as much as two strips, and reads its rows.
    const auto cost = [&](std::int64_t parts) {
        return (divideUp(strips, parts) + 2) * (4 * divideUp(panels, threads / parts) + 1);
    };
    std::int64_t best = 1;
    for (std::int64_t parts = 2; parts <= threads; ++parts)
        best = cost(parts) < cost(best) ? parts : best;
    return best;
}

std::int64_t paddedWidth(std::int64_t columns)
{
    return divideUp(columns, panelWidth()) * panelWidth();
}

} // namespace

bool suits(std::int64_t m, std::int64_t n)
{
    return areAvailable() && m >= 4 && n >= 8;
}

void multiply(const Product<float>& product, const float* bias, const InPlaceChain* epilogue)
{
    const auto strips = divideUp(product.m, tileRows);
    const auto panels = divideUp(product.n, panelWidth());
    const auto rowParts = rowPartsFor(strips, panels, threadCount());
    const auto columnParts = threadCount() / rowParts;
    const auto parts = rowParts * columnParts;
    const auto multiplyPart = [&](std::int64_t rowPart, std::int64_t columnPart) {
        const auto rowAt = [&](auto part) { return std::min(strips * part / rowParts * tileRows, product.m); };
        const auto columnAt = [&](auto part) {
            return std::min(panels * part / columnParts * panelWidth(), product.n);
        };
        const auto column = columnAt(columnPart);
        const auto columns = columnAt(columnPart + 1) - column;
        const auto end = rowAt(rowPart + 1);
        for (auto row = rowAt(rowPart); row < end && columns > 0;) {
            const auto rows = divideUp(end - row, divideUp(end - row, tallestBand));
            multiplyBand({rows, columns, product.k, cornerAt(product.a, row, 0), cornerAt(product.b, 0, column),
                             cornerAt(product.c, row, column), product.accumulate},
                bias ? bias + column : nullptr);
            const auto run = columns == product.n ? rows : 1;
            for (auto done = row; epilogue != nullptr && done < row + rows; done += run)
                epilogue->apply(product.c.elements, done * product.n + column, run * columns);
            row += rows;
        }
    };
    parallelFor(parts, product.m * product.n * product.k / parts / 16, [&](std::int64_t begin, std::int64_t end) {
        for (auto part = begin; part < end; ++part)
            multiplyPart(part / columnParts, part % columnParts);
    });
}

std::int64_t packedSize(std::int64_t k, std::int64_t n)
{
    return k * paddedWidth(n);
}

void packWhole(const Matrix<const float>& b, std::int64_t k, std::int64_t n, float* packed)
{
    forEachBlock(k, n, {k, n}, [&](auto level, auto column, auto depth, auto width) {
        pack(cornerAt(b, level, column), depth, width, packed);
        packed += packedSize(depth, width);
    });
}

void multiplyPacked(const Product<float>& product)
{
    const float* panels = product.b.elements;
    forEachBlock(product.k, product.n, {product.k, product.n}, [&](auto level, auto column, auto depth, auto width) {
        // What follows the last block is likely to be the next product's first, and fetching cannot fail.
        const auto size = packedSize(depth, width);
        multiplyBlockOf(product, level, column, depth, width, panels, nullptr, {panels + size, 1, size, 0});
        panels += size;
    });
}

} // namespace tensorscope::cpu::panels
