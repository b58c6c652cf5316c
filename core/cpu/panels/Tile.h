#pragma once

#include "core/cpu/panels/Fetcher.h"
#include "core/cpu/panels/Vectors.h"

#include <algorithm>
#include <cstdint>

namespace tensorscope::cpu::panels {

constexpr std::int64_t stepsBetweenFetches = 32;

/// A few rows of a times one panel of b: the part of a product whose sums stay in registers.
struct Tile {
    const float* a;
    std::int64_t rowStep;
    std::int64_t depthStep;
    const float* panel;
    std::int64_t depth;
    float* c;
    std::int64_t cStride;
    const float* addend; ///< null for none
    std::int64_t addendStride;
};

/// c becomes a · panel + addend, and each element has the same bits whatever the tile's size.
template <typename Set, int Rows, int Count>
void multiplyTile(const Tile& tile, Fetcher& next)
{
    typename Set::Vector sums[Rows][Count]{};
    const float* a = tile.a;
    const float* b = tile.panel;
    const auto rowStep = tile.rowStep;
    const auto depthStep = tile.depthStep;
    const auto step = [&] {
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
            for (int v = 0; v < Count; ++v)
                sums[row][v] += a[row * rowStep] * *Set::at(b + v * Set::lanes);
        }
        a += depthStep;
        b += Set::panelWidth;
    };
    auto left = tile.depth;
    for (; left >= stepsBetweenFetches; left -= stepsBetweenFetches) {
        next.fetch();
#pragma GCC unroll 4
        for (int i = 0; i < stepsBetweenFetches; ++i)
            step();
    }
    for (; left > 0; --left)
        step();
    if (const float* addend = tile.addend) {
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
            for (int v = 0; v < Count; ++v)
                sums[row][v] += *Set::at(addend + row * tile.addendStride + v * Set::lanes);
        }
    }
    float* c = tile.c;
    const auto cStride = tile.cStride;
#pragma GCC unroll 6
    for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
        for (int v = 0; v < Count; ++v)
            *Set::at(c + row * cStride + v * Set::lanes) = sums[row][v];
    }
}

/// Calls function<size>(), for a size from 1 to Most.
template <int Most, typename Function>
void withSize(int size, const Function& function)
{
    if constexpr (Most > 1) {
        if (size < Most)
            return withSize<Most - 1>(size, function);
    }
    function.template operator()<Most>();
}

/// The same for fewer columns than a panel has. Rows that end within a vector go through a buffer.
template <typename Set, int Rows>
void multiplyNarrowTile(const Tile& tile, int columns, Fetcher& next)
{
    const bool isRagged = columns % Set::lanes != 0;
    float spare[Rows][Set::panelWidth];
    auto whole = tile;
    if (isRagged) {
        whole.c = spare[0];
        whole.cStride = Set::panelWidth;
        whole.addend = nullptr;
    }
    withSize<Set::count>(
        (columns + Set::lanes - 1) / Set::lanes, [&]<int Count>() { multiplyTile<Set, Rows, Count>(whole, next); });
    for (int row = 0; isRagged && row < Rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const float sum = spare[row][column];
            tile.c[row * tile.cStride + column] =
                tile.addend ? sum + tile.addend[row * tile.addendStride + column] : sum;
        }
    }
}

} // namespace tensorscope::cpu::panels
