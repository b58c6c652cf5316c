#pragma once

#include "gpu/device/Device.h"
#include "gpu/device/RangeAllocator.h"

#include <chrono>
#include <list>
#include <mutex>

namespace tensorscope::gpu {

class MemoryPool;

/// One Vulkan allocation, all of it one buffer.
struct Block {
    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> buffer;
    VkDeviceSize size = 0;
    VkDeviceAddress address = 0;
    std::byte* mapped = nullptr;
    RangeAllocator ranges{0};
    std::chrono::steady_clock::time_point lastRelease;
};

/// A stretch of a block.
struct Stretch {
    Block* block = nullptr;
    VkDeviceSize offset = 0;
    VkDeviceSize size = 0;
};

/// A stretch that goes back to its pool when it is destroyed.
class Allocation {
public:
    Allocation() = default;
    Allocation(MemoryPool& pool, Stretch stretch) : m_pool(&pool), m_stretch(stretch) {}
    Allocation(Allocation&& other) noexcept { *this = std::move(other); }
    Allocation& operator=(Allocation&& other) noexcept;
    ~Allocation();

    explicit operator bool() const { return m_pool != nullptr; }
    VkBuffer buffer() const { return m_stretch.block->buffer; }
    VkDeviceSize offset() const { return m_stretch.offset; }
    VkDeviceAddress address() const { return m_pool ? m_stretch.block->address + m_stretch.offset : 0; }
    /// Only for a pool on the host.
    std::byte* bytes() const { return m_stretch.block->mapped + m_stretch.offset; }

private:
    MemoryPool* m_pool = nullptr;
    Stretch m_stretch;
};

/// Cuts allocations from a few large blocks, because Vulkan's own are slow and limited in number. Thread-safe.
class MemoryPool {
public:
    enum class Use : std::uint8_t {
        Results, ///< on the device; reused at once, since barriers order a new writer after old readers
        Uploads, ///< on the device; reused after recycle(), since uploads run ahead of their batch's dispatches
        Staging ///< mapped on the host; whoever holds it waits for the device before letting go
    };
    /// Enough for any type, and for a uniform buffer's offset.
    static constexpr VkDeviceSize alignment = 256;

    MemoryPool(const Device& device, Use use) : m_device(device), m_use(use) {}

    /// Nothing if the device is out of memory. The size is not 0.
    Allocation tryAllocate(VkDeviceSize size);
    /// Frees what was released for Uploads. Every command that uses it must have been submitted.
    void recycle();
    /// Returns to the driver the blocks that have been unused for this long. The device must be idle.
    void trim(std::chrono::seconds unusedFor);

private:
    friend class Allocation;

    void release(Stretch stretch);
    bool addBlock(VkDeviceSize size);

    const Device& m_device;
    Use m_use;
    std::mutex m_mutex;
    std::list<Block> m_blocks;
    std::vector<Stretch> m_released;
};

} // namespace tensorscope::gpu
