#pragma once

#include "core/tensor/Operations.h"

namespace tensorscope::autodiff {

/// What a rule is given. It returns the gradient of inputs[slot].
struct Site {
    std::span<const Tensor> inputs;
    std::size_t slot;
    Tensor y; ///< the primitive's result
    Tensor g; ///< the gradient of y
    std::int64_t start = 0; ///< of the input along a concatenation's axis

    const Tensor& x() const { return inputs[slot]; }
};

Tensor rule(const primitive::Reshape&, const Site&);
Tensor rule(const primitive::Permute&, const Site&);
Tensor rule(const primitive::Broadcast&, const Site&);
Tensor rule(const primitive::Slice&, const Site&);
Tensor rule(const primitive::Transfer&, const Site&);
Tensor rule(const primitive::Copy&, const Site&);
Tensor rule(const primitive::Concat&, const Site&);
Tensor rule(const primitive::Pad&, const Site&);
Tensor rule(const primitive::Gather&, const Site&);
Tensor rule(const primitive::Scatter&, const Site&);

Tensor rule(const primitive::Unary&, const Site&);
Tensor rule(const primitive::Binary&, const Site&);
Tensor rule(const primitive::Ternary&, const Site&);

Tensor rule(const primitive::Reduce&, const Site&);
Tensor rule(const primitive::Scan&, const Site&);
Tensor rule(const primitive::Softmax&, const Site&);
Tensor rule(const primitive::Normalize&, const Site&);

Tensor rule(const primitive::MatMul&, const Site&);
Tensor rule(const primitive::Conv&, const Site&);
Tensor rule(const primitive::ConvTranspose&, const Site&);
Tensor rule(const primitive::ConvWeightGradient&, const Site&);
Tensor rule(const primitive::Pool&, const Site&);
Tensor rule(const primitive::PoolGradient&, const Site&);

} // namespace tensorscope::autodiff
