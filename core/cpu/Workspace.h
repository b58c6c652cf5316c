#pragma once

#include "core/cpu/HostBuffer.h"
#include "core/cpu/Layout.h"
#include "core/cpu/MemoryPool.h"

#include <chrono>
#include <mutex>

namespace tensorscope::cpu {

class OneDnn;

/// What one kernel works with.
struct Workspace {
    Backend& backend;
    MemoryPool& memory;
    OneDnn& oneDnn;
    std::mutex& packing; ///< guards the packings of all the backend's constants
    /// The time that the kernel spent on what it does only once: compiling, packing constants, and touching fresh
    /// memory.
    mutable std::chrono::steady_clock::duration preparation{};

    /// Uninitialised bytes.
    std::shared_ptr<std::byte> allocateBytes(std::size_t count) const;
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

/// Books the time for which it lives as preparation.
class Preparing {
public:
    explicit Preparing(Workspace& work) : m_work(work) {}
    ~Preparing() { m_work.preparation = m_before + (std::chrono::steady_clock::now() - m_start); }
    Preparing(const Preparing&) = delete;
    Preparing& operator=(const Preparing&) = delete;

private:
    Workspace& m_work;
    std::chrono::steady_clock::duration m_before = m_work.preparation;
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

} // namespace tensorscope::cpu
