#pragma once

#include "core/tensor/Blocks.h"

#include <array>
#include <cstring>

namespace tensorscope::cpu {

/// A row of blocks times so many floats, which come with the total of each of their groups.
using BlockDot = float (*)(const std::uint8_t* row, const float* x, const float* totals, std::int64_t count);

/// One that widens the blocks in registers. Null if there is none for this type and this processor.
BlockDot blockDotFor(BlockType type);
/// Those of them that use AVX-512; only for x86-64.
BlockDot wideBlockDotFor(BlockType type);

/// The eight six-bit scales and minima of a Q4_K block, each in a byte.
struct ScalesAndMinima {
    std::int64_t scales;
    std::int64_t minima;
};

inline ScalesAndMinima scalesOfQ4K(const std::uint8_t* block)
{
    std::array<std::uint32_t, 3> words{};
    std::memcpy(words.data(), block + 4, sizeof words);
    const auto sixBits = [&](std::uint32_t first, unsigned shift) {
        const auto second = (words[2] >> shift & 0x0f0f0f0fU) | (first >> 2U & 0x30303030U);
        return static_cast<std::int64_t>((first & 0x3f3f3f3fU) | std::uint64_t{second} << 32U);
    };
    return {sixBits(words[0], 0), sixBits(words[1], 4)};
}

/// Rows follow each other, and the processor's own prefetching stops at each page.
template <int bytes>
void fetchAhead(const std::uint8_t* block)
{
    constexpr std::size_t bytesAhead = 1024;
    for (int line = 0; line < bytes; line += 64)
        __builtin_prefetch(block + bytesAhead + line);
}

} // namespace tensorscope::cpu
