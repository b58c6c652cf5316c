#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

// clang-format off
#ifdef VK_KHR_cooperative_matrix
#define TENSORSCOPE_NEWER_FUNCTIONS(F) F(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)
#else
#define TENSORSCOPE_NEWER_FUNCTIONS(F)
#endif
#define TENSORSCOPE_LOADER_FUNCTIONS(F) \
    F(vkCreateInstance) F(vkEnumerateInstanceExtensionProperties) F(vkEnumerateInstanceLayerProperties)
#define TENSORSCOPE_INSTANCE_FUNCTIONS(F) \
    F(vkCreateDebugUtilsMessengerEXT) F(vkCreateDevice) F(vkDestroyDebugUtilsMessengerEXT) F(vkDestroyInstance) \
    F(vkEnumerateDeviceExtensionProperties) F(vkEnumeratePhysicalDevices) F(vkGetDeviceProcAddr) \
    F(vkGetPhysicalDeviceCooperativeMatrixPropertiesNV) F(vkGetPhysicalDeviceFeatures2) \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceProperties) F(vkGetPhysicalDeviceProperties2) \
    F(vkGetPhysicalDeviceQueueFamilyProperties) TENSORSCOPE_NEWER_FUNCTIONS(F)
#define TENSORSCOPE_DEVICE_FUNCTIONS(F) \
    F(vkAllocateCommandBuffers) F(vkAllocateDescriptorSets) F(vkAllocateMemory) F(vkBeginCommandBuffer) \
    F(vkBindBufferMemory) F(vkCmdBindDescriptorSets) F(vkCmdBindPipeline) F(vkCmdCopyBuffer) F(vkCmdDispatch) \
    F(vkCmdPipelineBarrier) F(vkCmdPushConstants) F(vkCmdResetQueryPool) F(vkCmdWriteTimestamp) F(vkCreateBuffer) \
    F(vkCreateCommandPool) F(vkCreateComputePipelines) F(vkCreateDescriptorPool) F(vkCreateDescriptorSetLayout) \
    F(vkCreateFence) F(vkCreatePipelineCache) F(vkCreatePipelineLayout) F(vkCreateQueryPool) F(vkCreateShaderModule) \
    F(vkDestroyBuffer) F(vkDestroyCommandPool) F(vkDestroyDescriptorPool) F(vkDestroyDescriptorSetLayout) \
    F(vkDestroyDevice) F(vkDestroyFence) F(vkDestroyPipeline) F(vkDestroyPipelineCache) F(vkDestroyPipelineLayout) \
    F(vkDestroyQueryPool) F(vkDestroyShaderModule) F(vkDeviceWaitIdle) F(vkEndCommandBuffer) F(vkFreeMemory) \
    F(vkGetBufferDeviceAddress) F(vkGetBufferMemoryRequirements) F(vkGetDeviceQueue) F(vkGetFenceStatus) \
    F(vkGetPipelineCacheData) F(vkGetQueryPoolResults) F(vkMapMemory) F(vkQueueSubmit) F(vkResetCommandPool) \
    F(vkResetFences) F(vkUpdateDescriptorSets) F(vkWaitForFences)
// clang-format on

namespace tensorscope::gpu {

/// Vulkan's functions. Each instance and each device has its own table, so nothing is global.
struct Api {
    PFN_vkGetInstanceProcAddr vkGetInstanceProcAddr = nullptr;
#define TENSORSCOPE_DECLARE(name) PFN_##name name = nullptr;
    TENSORSCOPE_LOADER_FUNCTIONS(TENSORSCOPE_DECLARE)
    TENSORSCOPE_INSTANCE_FUNCTIONS(TENSORSCOPE_DECLARE)
    TENSORSCOPE_DEVICE_FUNCTIONS(TENSORSCOPE_DECLARE)
#undef TENSORSCOPE_DECLARE

    /// The functions that need no instance. Fails if the system has no loader.
    static Api fromLoader();
    void load(VkInstance instance);
    void load(VkDevice device);
};

/// Throws an Error that says what could not be done ("start", "allocate memory") and why, unless the call succeeded.
void check(VkResult result, std::string_view action);

/// The list that one of Vulkan's count-then-fill functions gives.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments)
{
    std::uint32_t count = 0;
    function(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    function(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

/// Whether a list of extensions has one.
bool offers(const std::vector<VkExtensionProperties>& extensions, std::string_view name);

/// A handle that is destroyed with its owner.
template <typename Handle>
class Owned {
public:
    Owned() = default;
    Owned(Handle handle, std::function<void(Handle)> destroy) : m_handle(handle), m_destroy(std::move(destroy)) {}
    Owned(Owned&& other) noexcept { *this = std::move(other); }
    Owned& operator=(Owned&& other) noexcept
    {
        std::swap(m_handle, other.m_handle);
        std::swap(m_destroy, other.m_destroy);
        return *this;
    }
    ~Owned()
    {
        if (m_handle != VK_NULL_HANDLE)
            m_destroy(m_handle);
    }

    operator Handle() const { return m_handle; }
    /// For calls that take an array of handles.
    const Handle* address() const { return &m_handle; }

private:
    Handle m_handle = VK_NULL_HANDLE;
    std::function<void(Handle)> m_destroy;
};

} // namespace tensorscope::gpu
