#pragma once

#include "core/tensor/Blocks.h"

namespace tensorscope::cpu {

/// A row of blocks times so many floats, which come with the total of each of their groups.
using BlockDot = float (*)(const std::uint8_t* row, const float* x, const float* totals, std::int64_t count);

/// One that widens the blocks in registers. Null if there is none for this type and this processor.
BlockDot blockDotFor(BlockType type);

} // namespace tensorscope::cpu
