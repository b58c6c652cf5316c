#pragma once

#include "core/tensor/Backend.h"

namespace tensorscope::plan {

/// Numbers the buffers that are new in each replay: the inputs' first, and then the steps' results.
using Slot = std::int32_t;
constexpr Slot noSlot = -1;

/// A view of a slot's buffer, or a tensor that is the same in every replay.
struct Operand {
    Slot slot = noSlot;
    Tensor view; ///< without a buffer if it has a slot
};

/// A kernel with an epilogue. Its inputs come first, and then the chain's.
struct FusedKernel {
    KernelCall call;
    std::size_t inputCount = 0;
    Tensor made; ///< what the kernel gives alone, without a buffer
    Chain chain;
};

struct Step {
    std::variant<KernelCall, Chain, FusedKernel> work;
    std::vector<Operand> inputs;
    Operand result;
    std::int64_t tag = -1; ///< of its interval
    bool isTimed = false;
    bool varies = false; ///< whether it depends on the inputs
    std::vector<Slot> releases; ///< which nothing after it reads
};

/// The kernels that some work came to.
struct Trace {
    std::vector<Step> steps;
    std::vector<Operand> outputs;
    Slot inputCount = 0;
    Slot slotCount = 0;
    std::size_t inputBytes = 0;
    std::size_t heldBytes = 0; ///< by operands without a slot, weights apart
};

} // namespace tensorscope::plan
