#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

namespace tensorscope {

/// A vector whose copies share their elements, chunk by chunk, until one is edited. So a snapshot of a long one costs
/// next to nothing, may go to another thread, and can tell what has changed since an earlier one.
template <typename T>
class SharedVector {
public:
    struct Iterator {
        using value_type = T;
        using difference_type = std::ptrdiff_t;

        const T& operator*() const { return (*vector)[index]; }
        Iterator& operator++() { return ++index, *this; }
        Iterator operator++(int) { return {vector, index++}; }
        bool operator==(const Iterator&) const = default;

        const SharedVector* vector = nullptr;
        std::size_t index = 0;
    };

    SharedVector() = default;
    explicit SharedVector(std::size_t size, const T& value = {}) : m_size(size)
    {
        m_chunks.assign((size + chunkSize - 1) / chunkSize, std::make_shared<Chunk>(std::min(size, chunkSize), value));
    }

    std::size_t size() const { return m_size; }
    bool empty() const { return m_size == 0; }
    const T& operator[](std::size_t index) const { return (*m_chunks[index / chunkSize])[index % chunkSize]; }
    const T& back() const { return (*this)[m_size - 1]; }
    Iterator begin() const { return {this, 0}; }
    Iterator end() const { return {this, m_size}; }

    /// The reference lasts until this is copied or grows.
    T& edit(std::size_t index)
    {
        auto& chunk = m_chunks[index / chunkSize];
        if (chunk.use_count() > 1)
            chunk = std::make_shared<Chunk>(*chunk);
        // Whatever another thread read of it before letting go comes first.
        std::atomic_thread_fence(std::memory_order_acquire);
        chunk->resize(std::max(chunk->size(), index % chunkSize + 1));
        return (*chunk)[index % chunkSize];
    }
    void push_back(T value)
    {
        if (m_size == m_chunks.size() * chunkSize)
            m_chunks.push_back(std::make_shared<Chunk>());
        edit(m_size++) = std::move(value);
    }
    void pop_back() { edit(--m_size) = {}; }

    /// The positions, ascending, that may differ from an earlier copy's: all that do, and some of their neighbours.
    /// Those that only the earlier one has are among them.
    std::vector<std::int32_t> changedSince(const SharedVector& earlier) const
    {
        std::vector<std::int32_t> changed;
        const auto end = std::max(m_size, earlier.m_size);
        for (std::size_t chunk = 0; chunk * chunkSize < end; ++chunk) {
            if (chunk < std::min(m_chunks.size(), earlier.m_chunks.size())
                && m_chunks[chunk] == earlier.m_chunks[chunk])
                continue;
            for (auto index = chunk * chunkSize; index < std::min(end, (chunk + 1) * chunkSize); ++index)
                changed.push_back(static_cast<std::int32_t>(index));
        }
        return changed;
    }

private:
    using Chunk = std::vector<T>;
    static constexpr std::size_t chunkSize = 64;

    std::vector<std::shared_ptr<Chunk>> m_chunks;
    std::size_t m_size = 0;
};

} // namespace tensorscope
