#pragma once

#include "core/cpu/Workspace.h"

namespace tensorscope::cpu {

/// The three tensors of a convolution, of which a kernel is given two and writes the third.
/// They have one type, and x and y are dense and channels-last.
struct Convolution {
    Window window;
    std::int64_t groups = 1;
    Tensor x;
    Tensor weight;
    Tensor y;
};

/// The general path: unfolds the windows into a matrix, a band at a time, and multiplies. For float32, float64 and
/// uint64, with a weight that is dense and channels-last too. Each adds to what its result holds.
namespace unfolded {

void addToY(const Convolution& convolution);
void addToX(const Convolution& convolution);
/// This one overwrites.
void computeWeight(const Convolution& convolution);

} // namespace unfolded
} // namespace tensorscope::cpu
