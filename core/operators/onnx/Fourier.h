#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope::onnx {

/// Complex numbers as two tensors of one shape and floating type.
struct Complex {
    Tensor real;
    Tensor imaginary;

    /// The same view, or other linear function, of both parts.
    template <typename Function>
    Complex each(const Function& function) const
    {
        return {function(real), function(imaginary)};
    }
};

/// The discrete Fourier transform along the last axis, in about n log n steps for any length n from 1 on.
Complex fourier(const Complex& signal);
Complex inverseFourier(const Complex& spectrum);

} // namespace tensorscope::onnx
