#pragma once

#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope {

/// Fails unless a tokenizer's steps may make a text of `before` bytes into one of `after`. Steps that each double it
/// would soon fill any memory.
inline void expectModestLengthening(std::size_t before, std::size_t after)
{
    constexpr std::size_t times = 64;
    constexpr std::size_t spare = 4096;
    constexpr std::size_t longest = std::size_t{256} << 20U;
    if (after > std::min(spare + times * before, longest))
        fail("the tokenizer's steps make the text more than {} times as long or {} MiB, which is the limit", times,
            longest >> 20U);
}

} // namespace tensorscope
