#pragma once

#include "core/cpu/Kernels.h"

/// The kernels of core/tensor/Requantising.h.
namespace tensorscope::cpu {

/// As Backend::computeOnBytes().
Tensor computeOnBytes(const Kernel& kernel, Inputs inputs, const TensorType& type, Workspace& work);

/// Empty without AVX2, and for groups other than one or one for each channel.
Tensor convolveBytes(const primitive::Conv& kernel, Inputs inputs, const TensorType& type, Workspace& work);

} // namespace tensorscope::cpu
