#include "gpu/device/MemoryPool.h"

#include <algorithm>

namespace tensorscope::gpu {

namespace {

constexpr VkDeviceSize smallestBlock = VkDeviceSize{16} << 20U;
constexpr VkDeviceSize largestSharedBlock = VkDeviceSize{256} << 20U;

/// Drivers list the plainest type with given properties first.
std::uint32_t chooseType(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed, bool onHost)
{
    const VkMemoryPropertyFlags needed =
        onHost ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    const VkMemoryPropertyFlags wanted =
        onHost ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    for (const auto flags : {needed | wanted, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((allowed >> type & 1U) != 0 && (memory.memoryTypes[type].propertyFlags & flags) == flags)
                return type;
        }
    }
    fail("the Vulkan device has no memory for buffers");
}

} // namespace

Allocation& Allocation::operator=(Allocation&& other) noexcept
{
    std::swap(m_pool, other.m_pool);
    std::swap(m_stretch, other.m_stretch);
    return *this;
}

Allocation::~Allocation()
{
    if (m_pool)
        m_pool->release(m_stretch);
}

Allocation MemoryPool::tryAllocate(VkDeviceSize size)
{
    size = (size + alignment - 1) / alignment * alignment;
    const std::scoped_lock lock(m_mutex);
    VkDeviceSize reserved = 0;
    for (auto& block : m_blocks) {
        if (const auto offset = block.ranges.allocate(size))
            return {*this, {&block, *offset, size}};
        reserved += block.size;
    }
    const auto generous =
        std::min(std::clamp(reserved, smallestBlock, largestSharedBlock), m_device.adapter().largestAllocation);
    if ((generous > size && addBlock(generous)) || addBlock(size))
        return {*this, {&m_blocks.back(), *m_blocks.back().ranges.allocate(size), size}};
    return {};
}

void MemoryPool::release(Stretch stretch)
{
    const std::scoped_lock lock(m_mutex);
    stretch.block->lastRelease = std::chrono::steady_clock::now();
    if (m_use == Use::Uploads)
        m_released.push_back(stretch);
    else
        stretch.block->ranges.release(stretch.offset, stretch.size);
}

void MemoryPool::recycle()
{
    const std::scoped_lock lock(m_mutex);
    for (const auto& stretch : m_released)
        stretch.block->ranges.release(stretch.offset, stretch.size);
    m_released.clear();
}

void MemoryPool::trim(std::chrono::seconds unusedFor)
{
    const std::scoped_lock lock(m_mutex);
    const auto since = std::chrono::steady_clock::now() - unusedFor;
    m_blocks.remove_if([&](const Block& block) { return block.ranges.isUnused() && block.lastRelease <= since; });
}

bool MemoryPool::addBlock(VkDeviceSize size)
{
    const auto& api = m_device.api();
    const auto& adapter = m_device.adapter();
    if (size > adapter.largestAllocation)
        return false;
    const auto succeeded = [](VkResult result) {
        if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
            return false;
        check(result, "allocate memory");
        return true;
    };

    Block block{.size = size, .ranges = RangeAllocator(size)};
    const VkBufferCreateInfo bufferInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
            | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT
            | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBuffer buffer = VK_NULL_HANDLE;
    if (!succeeded(api.vkCreateBuffer(m_device.handle(), &bufferInfo, nullptr, &buffer)))
        return false;
    block.buffer = m_device.own(buffer, api.vkDestroyBuffer);

    VkMemoryRequirements needs{};
    api.vkGetBufferMemoryRequirements(m_device.handle(), buffer, &needs);
    const auto type = chooseType(adapter.memory, needs.memoryTypeBits, m_use == Use::Staging);
    if (needs.size > adapter.memory.memoryHeaps[adapter.memory.memoryTypes[type].heapIndex].size)
        return false;
    const VkMemoryAllocateFlagsInfo flags{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo memoryInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    if (!succeeded(api.vkAllocateMemory(m_device.handle(), &memoryInfo, nullptr, &memory)))
        return false;
    block.memory = m_device.own(memory, api.vkFreeMemory);
    if (!succeeded(api.vkBindBufferMemory(m_device.handle(), buffer, memory, 0)))
        return false;

    if (m_use == Use::Staging) {
        void* mapped = nullptr;
        if (!succeeded(api.vkMapMemory(m_device.handle(), memory, 0, VK_WHOLE_SIZE, 0, &mapped)))
            return false;
        block.mapped = static_cast<std::byte*>(mapped);
    }
    const VkBufferDeviceAddressInfo addressInfo{
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
    block.address = api.vkGetBufferDeviceAddress(m_device.handle(), &addressInfo);
    m_blocks.push_back(std::move(block));
    return true;
}

} // namespace tensorscope::gpu
