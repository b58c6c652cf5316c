#include "gpu/device/RangeAllocator.h"

namespace tensorscope::gpu {

RangeAllocator::RangeAllocator(std::uint64_t capacity)
{
    addFree(0, capacity);
}

std::optional<std::uint64_t> RangeAllocator::allocate(std::uint64_t size)
{
    const auto best = m_sizesAndStarts.lower_bound({size, 0});
    if (best == m_sizesAndStarts.end())
        return {};
    const auto [available, start] = *best;
    removeFree(start, available);
    if (available > size)
        addFree(start + size, available - size);
    m_used += size;
    return start;
}

void RangeAllocator::release(std::uint64_t start, std::uint64_t size)
{
    m_used -= size;
    if (const auto after = m_sizeByStart.find(start + size); after != m_sizeByStart.end()) {
        size += after->second;
        removeFree(after->first, after->second);
    }
    if (const auto after = m_sizeByStart.lower_bound(start); after != m_sizeByStart.begin()) {
        if (const auto [before, length] = *std::prev(after); before + length == start) {
            removeFree(before, length);
            start = before;
            size += length;
        }
    }
    addFree(start, size);
}

void RangeAllocator::addFree(std::uint64_t start, std::uint64_t size)
{
    m_sizeByStart.emplace(start, size);
    m_sizesAndStarts.emplace(size, start);
}

void RangeAllocator::removeFree(std::uint64_t start, std::uint64_t size)
{
    m_sizeByStart.erase(start);
    m_sizesAndStarts.erase({size, start});
}

} // namespace tensorscope::gpu
