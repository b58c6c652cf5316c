#pragma once

#include "gpu/device/Queue.h"

#include <unordered_map>

namespace tensorscope::gpu {

/// Keeps dispatches' sizes and strides, which are too many for push constants, in a uniform buffer on the device.
/// They are found by their contents, so a model's second run uploads none.
class GeometryCache {
public:
    /// The size of the shaders' Geometry block.
    static constexpr std::uint32_t entryBytes = 1024;
    static constexpr std::uint32_t capacity = 4096;

    GeometryCache(const Device& device, Queue& queue, VkDescriptorSetLayout layout);

    VkDescriptorSet descriptorSet() const { return m_set; }
    /// If so, the next new entry overwrites the others.
    bool isFull() const { return m_offsets.size() == capacity; }
    /// The dynamic offset at which the next dispatch will find these bytes.
    std::uint32_t offsetOf(std::span<const std::byte> geometry);

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    Queue& m_queue;
    Allocation m_memory;
    Owned<VkDescriptorPool> m_pool;
    VkDescriptorSet m_set = VK_NULL_HANDLE;
    std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> m_offsets;
};

} // namespace tensorscope::gpu
