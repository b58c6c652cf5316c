#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// Views of consecutive parts of an axis, whose backward pass grows as n log n. Fails unless the sizes make up the
/// axis.
std::vector<Tensor> splitInto(const Tensor& x, std::int64_t axis, std::span<const std::int64_t> sizes);

} // namespace tensorscope
