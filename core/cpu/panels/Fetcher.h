#pragma once

#include "core/cpu/Parallel.h"

namespace tensorscope::cpu::panels {

/// The floats in a cache line.
constexpr std::int64_t lineSize = 16;

/// Brings runs of floats into the cache, a few lines at a time: many at once would stall the processor.
class Fetcher {
public:
    Fetcher() = default;
    Fetcher(const float* first, std::int64_t runs, std::int64_t length, std::int64_t stride)
        : m_run(first), m_runsLeft(runs), m_length(length), m_stride(stride)
    {
    }

    /// Makes so many calls of fetch() enough.
    void spreadOver(std::int64_t calls) { m_share = divideUp(m_runsLeft * divideUp(m_length, lineSize), calls); }
    void fetch()
    {
        for (auto count = m_share; count > 0 && m_runsLeft > 0; --count) {
            __builtin_prefetch(m_run + m_place, 0, 2);
            if (m_place += lineSize; m_place >= m_length) {
                m_place = 0;
                m_run += --m_runsLeft > 0 ? m_stride : 0;
            }
        }
    }

private:
    const float* m_run = nullptr;
    std::int64_t m_runsLeft = 0;
    std::int64_t m_length = 0;
    std::int64_t m_stride = 0;
    std::int64_t m_place = 0;
    std::int64_t m_share = 0;
};

} // namespace tensorscope::cpu::panels
