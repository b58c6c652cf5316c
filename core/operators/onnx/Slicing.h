#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope::onnx {

/// As Python's x[start:end:step] along one axis.
Tensor sliceAxis(const Tensor& x, std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step);
/// Pads one axis with its own elements, in the mode "edge", "wrap" or "reflect". Negative amounts cut afterwards.
Tensor extend(const Tensor& x, std::int64_t axis, std::int64_t before, std::int64_t after, std::string_view mode);

} // namespace tensorscope::onnx
