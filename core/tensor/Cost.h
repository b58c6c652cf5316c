#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// The arithmetic that a kernel needs by its definition. A multiply-add counts as two, any elementwise function as
/// one, and moving data as none.
double flopsOf(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);

/// The least that a kernel reads and writes: each distinct input element that it needs, and the result, once.
double bytesOf(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);

} // namespace tensorscope
