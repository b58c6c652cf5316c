#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// Runs a kernel on inputs that meet its conditions, after moving any that are on a host to the others' backend.
/// For the functions of Operations.h, which establish those conditions.
Tensor applyKernel(const Kernel& kernel, std::vector<Tensor> inputs, const TensorType& result);

/// Of two backends, the one on which their tensors meet. Fails unless they are the same, or one is the other's host.
Backend& meetingPlace(Backend& a, Backend& b);

} // namespace tensorscope
