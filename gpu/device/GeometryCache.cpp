#include "gpu/device/GeometryCache.h"

namespace tensorscope::gpu {

GeometryCache::GeometryCache(const Device& device, Queue& queue, VkDescriptorSetLayout layout)
    : m_queue(queue), m_memory(queue.allocate(MemoryPool::Use::Uploads, VkDeviceSize{capacity} * entryBytes))
{
    const auto& api = device.api();
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1};
    m_pool = device.create(api.vkCreateDescriptorPool, api.vkDestroyDescriptorPool,
        VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
            .maxSets = 1,
            .poolSizeCount = 1,
            .pPoolSizes = &size});
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, m_pool, 1, &layout};
    check(api.vkAllocateDescriptorSets(device.handle(), &info, &m_set), "prepare the device");
    const VkDescriptorBufferInfo buffer{m_memory.buffer(), m_memory.offset(), entryBytes};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = m_set,
        .descriptorCount = 1,
        .descriptorType = size.type,
        .pBufferInfo = &buffer};
    api.vkUpdateDescriptorSets(device.handle(), 1, &write, 0, nullptr);
}

std::uint32_t GeometryCache::offsetOf(std::span<const std::byte> geometry)
{
    const std::string_view key(reinterpret_cast<const char*>(geometry.data()), geometry.size());
    if (const auto found = m_offsets.find(key); found != m_offsets.end())
        return found->second;
    if (isFull()) {
        // The next batch's uploads wait for this one's dispatches, so every entry may then be overwritten.
        m_queue.submit();
        m_offsets.clear();
    }
    const auto offset = static_cast<std::uint32_t>(m_offsets.size()) * entryBytes;
    m_queue.upload(geometry, m_memory, offset);
    m_offsets.emplace(key, offset);
    return offset;
}

} // namespace tensorscope::gpu
