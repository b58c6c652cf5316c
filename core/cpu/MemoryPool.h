#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace tensorscope::cpu {

/// Hands freed blocks out again, because the first touch of fresh pages costs more than most kernels do.
/// Always owned by a shared_ptr, which its blocks share.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
public:
    /// Uninitialised bytes on a cache line's edge. Fails with a message if there is not enough memory.
    /// Given `spent`, it touches fresh pages itself and adds the time for that.
    std::shared_ptr<std::byte> allocate(std::size_t byteCount, std::chrono::steady_clock::duration* spent = nullptr);

private:
    struct Free {
        void operator()(std::byte* bytes) const;
    };
    struct Block {
        std::unique_ptr<std::byte, Free> bytes;
        std::size_t size = 0;
        bool isFresh = false;
    };

    static Block freshBlock(std::size_t size);
    Block take(std::size_t size);
    void keep(Block block);
    void shrinkTo(std::size_t idleBytes);

    std::mutex m_mutex;
    std::vector<Block> m_idle; ///< oldest first
    std::size_t m_idleBytes = 0;
    std::size_t m_usedBytes = 0;
    std::size_t m_mostUsedBytes = 0;
};

} // namespace tensorscope::cpu
