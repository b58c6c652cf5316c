#pragma once

#include "core/graph/Graph.h"
#include "core/tensor/Tensor.h"

#include <set>
#include <unordered_map>

namespace tensorscope {

/// Counts the memory that a run's tensors hold, and chooses which to drop. The latest half of it stays, as people and
/// backward passes go from a layer to its neighbour. Of the rest goes what frees the most for the least work.
class EvictionOrder {
public:
    explicit EvictionOrder(std::size_t valueCount) : m_entries(valueCount) {}

    /// Each buffer counts once, however many values view it, and a weight's not at all.
    std::size_t bytes() const { return m_bytes; }

    /// Counts a value's tensor in place of its last one. It stays until it is offered.
    void hold(ValueId value, const Tensor& tensor);
    /// Lets a held value be dropped, or notes that it was used again.
    void offer(ValueId value, double work);
    /// Notes that a value would now take more work, as one that it was made of is gone.
    void burden(ValueId value, double work);
    double workOf(ValueId value) const { return m_entries[value].work; }
    /// The value to drop next, which the caller then holds as empty; noValue if none was offered.
    ValueId victim();

private:
    struct Entry {
        const Buffer* buffer = nullptr;
        double work = 0;
        double rank = 0; ///< in the set that has it
    };
    using Ranking = std::set<std::pair<double, ValueId>>;

    void withdraw(ValueId value);
    void settle(ValueId value);

    std::vector<Entry> m_entries;
    std::unordered_map<const Buffer*, int> m_views;
    Ranking m_recent; ///< by age
    Ranking m_settled; ///< by work for each byte
    std::size_t m_recentBytes = 0;
    std::size_t m_bytes = 0;
    double m_clock = 0;
};

} // namespace tensorscope
