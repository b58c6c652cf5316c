// A stand-in for Vulkan's loader. It hands everything on to the real one, until it is told that the device is lost.
#include "tests/window/losing/LosingVulkan.h"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <string_view>

namespace {

struct Driver {
    std::atomic<bool> isLost = false;
    std::atomic<PFN_vkGetDeviceProcAddr> find = nullptr;
    std::atomic<PFN_vkWaitForFences> wait = nullptr;
};

Driver& driver()
{
    static Driver one;
    return one;
}

/// A loss is usually found here, while the host waits for work that the device has taken.
VkResult waitForFences(VkDevice device, std::uint32_t count, const VkFence* fences, VkBool32 all, std::uint64_t timeout)
{
    const auto result = driver().wait.load()(device, count, fences, all, timeout);
    return driver().isLost ? VK_ERROR_DEVICE_LOST : result;
}

PFN_vkVoidFunction findForDevice(VkDevice device, const char* name)
{
    const auto found = driver().find.load()(device, name);
    if (std::string_view(name) != "vkWaitForFences")
        return found;
    driver().wait = reinterpret_cast<PFN_vkWaitForFences>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(waitForFences);
}

} // namespace

extern "C" void setVulkanDevicesLost(bool lost)
{
    driver().isLost = lost;
}

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name)
{
    static const auto real = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(dlopen(TENSORSCOPE_REAL_LOADER, RTLD_NOW | RTLD_LOCAL), "vkGetInstanceProcAddr"));
    const auto found = real(instance, name);
    if (std::string_view(name) != "vkGetDeviceProcAddr")
        return found;
    driver().find = reinterpret_cast<PFN_vkGetDeviceProcAddr>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(findForDevice);
}
