#pragma once

#include "core/tensor/Tensor.h"

/// Reading a tensor between its cells, at positions that are tensors themselves, so that both have gradients.
namespace tensorscope::onnx {

/// One of the cells along an axis that a sample is mixed from.
struct SampleTap {
    Tensor position; ///< whole numbers, in any type
    Tensor weight; ///< empty for 1
};
using SampleTaps = std::vector<SampleTap>;

/// The two, or four, cells round each position.
SampleTaps linearTaps(const Tensor& positions);
SampleTaps cubicTaps(const Tensor& positions);

class Sampler {
public:
    /// Of x [N, C, spatial axes…]. Everything outside it is 0.
    explicit Sampler(const Tensor& x);

    /// Takes the taps of each spatial axis, which broadcast to [N or 1, samples…], and gives [N, C, samples…]: the
    /// weighted values at every combination of them, combined.
    Tensor at(const std::vector<SampleTaps>& axes, BinaryOp combine = BinaryOp::Add) const;

private:
    Shape m_sizes;
    Tensor m_cells; ///< [N, C, every cell and then a zero]
};

} // namespace tensorscope::onnx
