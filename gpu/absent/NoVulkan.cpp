// Stands in for the backend in a build without Vulkan.

#include "gpu/VulkanBackend.h"

namespace tensorscope {

std::vector<DeviceInfo> vulkanDevices()
{
    return {};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps it
std::shared_ptr<Backend> makeVulkanBackend(const VulkanOptions& /*options*/, std::shared_ptr<Backend> /*host*/)
{
    fail("this Tensorscope was built without Vulkan; use the CPU");
}

} // namespace tensorscope
