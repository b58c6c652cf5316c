#pragma once

#include "core/tensor/Backend.h"
#include "gpu/device/Api.h"
#include "gpu/device/Capabilities.h"

namespace tensorscope::gpu {

/// A physical device that has everything the shaders need.
struct Adapter {
    VkPhysicalDevice handle = VK_NULL_HANDLE;
    DeviceInfo info;
    Capabilities capabilities;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    VkDeviceSize largestAllocation = 0;
    std::uint32_t queueFamily = 0;
    std::uint32_t timestampBits = 0;
};

/// A connection to the system's Vulkan drivers.
class Instance {
public:
    using MessageHandler = std::function<void(std::string_view)>;

    /// A handler turns the validation layers on.
    explicit Instance(MessageHandler onValidationMessage = {});
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    const Api& api() const { return m_api; }
    /// The usable devices, in the loader's order.
    std::vector<Adapter> adapters() const;

private:
    MessageHandler m_onMessage;
    Api m_api;
    Owned<VkInstance> m_handle;
    Owned<VkDebugUtilsMessengerEXT> m_messenger;
};

} // namespace tensorscope::gpu
