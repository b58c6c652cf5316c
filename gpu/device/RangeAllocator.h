#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace tensorscope::gpu {

/// Hands out stretches of a range of numbers: the smallest free one that fits, joined to its neighbours on return.
class RangeAllocator {
public:
    explicit RangeAllocator(std::uint64_t capacity);

    /// The start of a stretch, if one is free. The size is not 0.
    std::optional<std::uint64_t> allocate(std::uint64_t size);
    void release(std::uint64_t start, std::uint64_t size);
    bool isUnused() const { return m_used == 0; }

private:
    void addFree(std::uint64_t start, std::uint64_t size);
    void removeFree(std::uint64_t start, std::uint64_t size);

    std::map<std::uint64_t, std::uint64_t> m_sizeByStart;
    std::set<std::pair<std::uint64_t, std::uint64_t>> m_sizesAndStarts;
    std::uint64_t m_used = 0;
};

} // namespace tensorscope::gpu
