#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tensorscope::gpu {

/// Device addresses from begin up to end.
struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
};

/// What the dispatches since the last barrier touch.
class Hazards {
public:
    /// Notes a dispatch, and says whether a barrier must come before it. One that shares its result writes other
    /// elements of the same range as the dispatch before it, and need not wait for that.
    bool needsBarrier(std::span<const Range> reads, Range write, bool sharesResult = false)
    {
        const bool needed = std::ranges::any_of(reads, [&](Range read) { return overlaps(m_writes, read); })
            || (!sharesResult && (overlaps(m_writes, write) || overlaps(m_reads, write)));
        if (needed)
            clear();
        m_reads.insert(m_reads.end(), reads.begin(), reads.end());
        m_writes.push_back(write);
        return needed;
    }

    /// Notes a barrier.
    void clear()
    {
        m_reads.clear();
        m_writes.clear();
    }

private:
    static bool overlaps(const std::vector<Range>& ranges, Range range)
    {
        return std::ranges::any_of(
            ranges, [&](Range other) { return other.begin < range.end && range.begin < other.end; });
    }

    std::vector<Range> m_reads;
    std::vector<Range> m_writes;
};

} // namespace tensorscope::gpu
