#pragma once

#include "core/inspect/Planes.h"
#include "core/tensor/Tensor.h"

namespace tensorscope {

/// A tensor that is not empty as a small float32 matrix or vector: the mean over its channels, shrunk by averaging.
/// It is computed where the tensor is, so that only the result need be read back.
Tensor thumbnail(const Tensor& tensor, const AxisList& known = {});

} // namespace tensorscope
