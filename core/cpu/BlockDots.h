#pragma once

#include "core/tensor/Blocks.h"

namespace tensorscope::cpu {

/// A row of blocks times so many floats, which come with the total of each of their groups.
using BlockDot = float (*)(const std::uint8_t* row, const float* x, const float* totals, std::int64_t count);

/// One that widens the blocks in registers. Null if there is none for this type and this processor.
BlockDot blockDotFor(BlockType type);
/// Those of them that use AVX-512; only for x86-64.
BlockDot wideBlockDotFor(BlockType type);

/// Rows follow each other, and the processor's own prefetching stops at each page.
template <int bytes>
void fetchAhead(const std::uint8_t* block)
{
    constexpr std::size_t bytesAhead = 1024;
    for (int line = 0; line < bytes; line += 64)
        __builtin_prefetch(block + bytesAhead + line);
}

} // namespace tensorscope::cpu
