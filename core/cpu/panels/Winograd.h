#pragma once

#include "core/cpu/Convolution.h"

namespace tensorscope::cpu::panels {

/// Computes y for a float32 convolution of 3×3 without strides, by Winograd's F(2×2, 3×3), with 16 products for each
/// four results in place of 36. Its rounding is about that of the plain sum, and a result still depends on its own
/// window alone; larger tiles would lose both. The weight may have any floating type and strides.
///
/// Returns false, and y is still to be written, where that would not be quicker, or where a result is not finite: the
/// method subtracts, and so would turn infinities into NaNs.
bool convolveInTiles(const Convolution& convolution, const Tensor& bias, Workspace& work);

} // namespace tensorscope::cpu::panels
