#pragma once

#include "core/tensor/Operations.h"

namespace tensorscope::test {

/// The same values, laid out backwards and in column order.
inline Tensor scrambled(const Tensor& x)
{
    return x.rank() == 0 ? x : flip(transpose(contiguous(transpose(flip(x, 0), 0, -1)), 0, -1), 0);
}

} // namespace tensorscope::test
