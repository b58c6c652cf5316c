#pragma once

#include "core/tensor/Tensor.h"

/// Exact int32 sums of products of integers, each less its zero point, which may be empty.
namespace tensorscope::onnx {

/// A matrix product. The zero points are one value, or one for each row of a and each column of b.
Tensor integerProduct(const Tensor& a, const Tensor& aZeroPoint, const Tensor& b, const Tensor& bZeroPoint);
/// A convolution, whose padding stands for a real 0. The weight's zero point may be one for each filter.
Tensor integerConvolution(const Tensor& x, const Tensor& xZeroPoint, const Tensor& weight,
    const Tensor& weightZeroPoint, const Window& window, std::int64_t groups);

} // namespace tensorscope::onnx
