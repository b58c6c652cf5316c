#pragma once

#include "core/plan/Trace.h"

namespace tensorscope {

/// A trace that is ready to be replayed: its kernels fused and ordered, and where the backend can, kept as commands.
class KernelPlan {
public:
    /// Is given the tag of the kernel that comes next.
    using StopTest = std::function<bool(std::int64_t)>;

    /// It keeps commands only if all that it then holds fits the room.
    KernelPlan(Backend& backend, plan::Trace trace, std::size_t room);

    /// The most that it holds between replays, weights apart.
    std::size_t bytes() const { return m_trace.heldBytes + (m_keepsCommands ? m_keptBytes : 0); }
    /// How many kernels a replay has, and would have without fusion.
    std::size_t kernels() const { return m_trace.steps.size(); }
    std::size_t unfusedKernels() const { return m_recordedKernels; }
    /// The outputs, with the bits that the recorded work would give; nothing if it was stopped. The inputs must lie in
    /// their buffers as the recorded ones did.
    std::optional<std::vector<Tensor>> replay(std::span<const Tensor> inputs, const StopTest& stopsBefore);

private:
    using Buffers = std::vector<std::shared_ptr<Buffer>>; ///< by slot

    struct Kept {
        std::unique_ptr<KeptCommands> commands;
        Buffers results;
    };

    std::optional<Buffers> runSteps(std::span<const Tensor> inputs, const StopTest& stopsBefore) const;
    /// Null if there are none whose results everyone has let go of, and no more can be made.
    Kept* idleCommands(std::span<const Tensor> inputs);

    Backend& m_backend;
    plan::Trace m_trace;
    std::size_t m_recordedKernels = 0;
    std::size_t m_keptBytes = 0;
    bool m_keepsCommands = false;
    std::vector<Kept> m_kept;
};

} // namespace tensorscope
