#pragma once

#include "core/cpu/HostBuffer.h"
#include "core/cpu/Layout.h"
#include "core/cpu/MemoryPool.h"

#include <chrono>

namespace tensorscope::cpu {

class OneDnn;

/// What one kernel works with.
struct Workspace {
    Backend& backend;
    MemoryPool& memory;
    OneDnn& oneDnn;
    /// The time that the kernel spent on what it does only once: compiling, and packing constants.
    std::chrono::steady_clock::duration preparation{};

    /// A dense tensor to write to.
    Tensor allocate(TensorType type, const Order& order) const;
    Tensor zeros(TensorType type, const Order& order) const;
    /// A dense copy.
    Tensor copy(const Tensor& tensor, DType dtype, const Order& order) const;
    /// The tensor itself if it is dense in this type and order, else such a copy.
    Tensor dense(const Tensor& tensor, DType dtype, const Order& order) const;
    /// A result that was computed in a wider type, in its own.
    Tensor narrowed(const Tensor& tensor, DType dtype) const;
};

} // namespace tensorscope::cpu
