#pragma once

#include "core/cpu/Convolution.h"
#include "core/cpu/InPlaceChain.h"

namespace tensorscope::cpu::panels {

/// Computes y for a convolution in which each channel has one filter of its own, and says whether it did. The epilogue
/// may be null.
bool convolveDepthwise(
    const Convolution& convolution, const Tensor& bias, Workspace& work, const InPlaceChain* epilogue);

} // namespace tensorscope::cpu::panels
