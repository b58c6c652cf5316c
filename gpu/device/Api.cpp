#include "gpu/device/Api.h"

#include "core/system/System.h"
#include "core/tensor/Error.h"

#include <algorithm>

namespace tensorscope::gpu {

Api Api::fromLoader()
{
    // Never unloaded: drivers leave threads and exit handlers behind that need their code.
    Api api;
    api.vkGetInstanceProcAddr = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        host_system::libraryFunction({"libvulkan.so.1", "libvulkan.1.dylib"}, "vkGetInstanceProcAddr"));
    if (!api.vkGetInstanceProcAddr)
        fail("Vulkan is not installed (libvulkan.so.1 cannot be loaded); install it, or use the CPU");
#define TENSORSCOPE_LOAD(name) api.name = reinterpret_cast<PFN_##name>(api.vkGetInstanceProcAddr(nullptr, #name));
    TENSORSCOPE_LOADER_FUNCTIONS(TENSORSCOPE_LOAD)
#undef TENSORSCOPE_LOAD
    return api;
}

void Api::load(VkInstance instance)
{
#define TENSORSCOPE_LOAD(name) name = reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(instance, #name));
    TENSORSCOPE_INSTANCE_FUNCTIONS(TENSORSCOPE_LOAD)
#undef TENSORSCOPE_LOAD
}

void Api::load(VkDevice device)
{
#define TENSORSCOPE_LOAD(name) name = reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name));
    TENSORSCOPE_DEVICE_FUNCTIONS(TENSORSCOPE_LOAD)
#undef TENSORSCOPE_LOAD
}

bool offers(const std::vector<VkExtensionProperties>& extensions, std::string_view name)
{
    return std::ranges::any_of(extensions, [&](const auto& each) { return name == each.extensionName; });
}

void check(VkResult result, std::string_view action)
{
    switch (result) {
    case VK_SUCCESS:
        return;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        throw OutOfMemory(fmt::format("Vulkan cannot {}: out of memory; try a smaller input, or use the CPU", action));
    case VK_ERROR_DEVICE_LOST:
        fail("Vulkan cannot {}: the device was lost, as when its driver resets it; run again, or use the CPU", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        fail("Vulkan cannot {}: no driver was found; install one for your GPU, or use the CPU", action);
    default:
        fail("Vulkan cannot {}: the driver gave error {}", action, static_cast<int>(result));
    }
}

} // namespace tensorscope::gpu
