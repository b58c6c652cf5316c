#pragma once

#include "core/plan/Trace.h"

#include <unordered_map>

namespace tensorscope::plan {

/// Notes the kernels that the calling thread asks of a backend while this lives. What does not depend on the inputs is
/// folded: only its result is kept. If the values of anything else reach the host, the work may differ for other
/// inputs, and there is no trace.
class Recorder final : private KernelObserver {
public:
    /// The trace holds no more than `room` bytes. Kernels that are to be timed must not be folded.
    Recorder(Backend& backend, std::span<const Tensor> inputs, std::size_t room, bool folds);
    ~Recorder() override;
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    std::optional<Trace> finish(std::span<const Tensor> outputs);

private:
    struct Known {
        std::weak_ptr<Buffer> buffer; ///< keeps another from taking its address
        Slot slot = noSlot;
        bool varies = false;
    };

    void computed(const KernelCall& call, std::span<const Tensor> inputs, const Tensor& result) override;
    void read(const Tensor& tensor) override;
    void entered(std::int64_t tag, bool isTimed) override;

    bool varies(const Tensor& tensor) const;
    Operand operandOf(const Tensor& tensor);
    void addSlot(const Tensor& tensor, bool varies);
    void giveUp();

    Backend& m_backend;
    std::size_t m_room;
    bool m_folds;
    bool m_observes;
    std::optional<Trace> m_trace;
    std::unordered_map<const Buffer*, Known> m_known;
    std::int64_t m_tag = -1;
    bool m_isTimed = false;
};

} // namespace tensorscope::plan
