#pragma once

#include "core/cpu/Elementwise.h"

namespace tensorscope::cpu {

/// An epilogue that overwrites a kernel's result piece by piece, best while each is still in the cache.
class InPlaceChain {
public:
    /// Nothing unless its result lies as the kernel's does, and each input is a dense run that only repeats.
    static std::optional<InPlaceChain> of(const Epilogue& epilogue);

    /// So many elements from a position on. Threads may call it for different ones.
    void apply(float* result, std::int64_t start, std::int64_t count) const;
    /// All of it, on every thread.
    void applyToAll(const Tensor& result) const;

private:
    struct Input {
        const float* values = nullptr;
        std::int64_t period = 1;
        std::vector<float> repeated; ///< a short run, so often that a tile can begin anywhere in the first
    };

    const Chain* m_chain = nullptr;
    std::vector<Loop> m_loops;
    std::vector<Input> m_inputs; ///< but for the first
};

} // namespace tensorscope::cpu
