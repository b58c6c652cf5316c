#pragma once

#include "core/debug/EvictionOrder.h"
#include "core/debug/Program.h"
#include "core/debug/RunRecord.h"

namespace tensorscope {

/// A run's feeds and results. One that no layer needs any more goes at once or, if all are to be kept, when memory is
/// short.
class TensorCache {
public:
    /// Unless it `mayDrop` them, kept tensors stay whatever the budget.
    TensorCache(const Program& program, bool keepsAll, bool mayDrop);

    /// Empty if it is not in memory.
    const Tensor& operator[](ValueId value) const { return m_tensors[value]; }
    bool isContainer(ValueId value) const { return m_isContainer[value]; }
    /// Whether a value was computed, and has gone for lack of room.
    bool isDropped(ValueId value, const RunRecord& record) const
    {
        return m_keepsAll && !m_tensors[value] && record.values[value].type;
    }
    /// Whether memory has been short.
    bool isTight() const { return m_isTight; }
    /// Each buffer counts once, and a weight's not at all.
    std::size_t bytes();

    /// Puts a tensor, or none, in a value's place.
    void hold(ValueId value, Tensor tensor);
    /// For a value that could not be computed again.
    void pin(ValueId value) { m_isPinned[value] = true; }
    /// Lets a value be dropped, or notes that it was used again.
    void offer(ValueId value, const RunRecord& record);
    /// Lets go of what a layer was the last to need.
    void release(LayerId id, const RunRecord& record);

    /// Keeps so many bytes of the budget free.
    void reserve(std::size_t bytes) { m_reserved = bytes; }
    using DropHandler = std::function<void(ValueId)>;
    /// Drops tensors until the rest fit the budget, each after a call.
    void shed(const RunRecord& record, const DropHandler& beforeDropping);
    /// The same for up to half of them, and it keeps no more than that from now on. False if nothing could go.
    bool halve(const RunRecord& record, const DropHandler& beforeDropping);

private:
    void startCounting();
    void tighten(const RunRecord& record);
    void passOnWork(ValueId dropped, const RunRecord& record);

    const Program& m_program;
    bool m_keepsAll;
    bool m_mayDrop;
    std::vector<Tensor> m_tensors;
    std::vector<bool> m_isPinned;
    std::vector<bool> m_isContainer;
    std::optional<EvictionOrder> m_order; ///< a run that fits, and whose size nobody asks, is spared the bookkeeping
    bool m_isTight = false;
    std::size_t m_reserved = 0;
    std::size_t m_ceiling = Program::unlimited; ///< what has turned out to fit
};

} // namespace tensorscope
