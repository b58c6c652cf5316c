#include "gpu/device/Device.h"

namespace tensorscope::gpu {

Device::Device(Instance::MessageHandler onValidationMessage, std::size_t position, bool plain)
    : m_instance(std::move(onValidationMessage)), m_api(m_instance.api())
{
    const auto adapters = m_instance.adapters();
    if (adapters.empty())
        fail("there is no Vulkan 1.2 device that Tensorscope can use; update your GPU's driver, or use the CPU");
    if (position >= adapters.size())
        fail("there is no device vulkan:{}; the last is {}", position, adapters.back().info.id);
    m_adapter = adapters[position];
    auto& capabilities = m_adapter.capabilities;
    if (plain) {
        capabilities.wideAddresses = capabilities.byteDots = capabilities.exactHalves = false;
        capabilities.matrices = MatrixExtension::None;
        capabilities.subgroupSize = 0;
    }
    const bool hasMatrices = capabilities.matrices != MatrixExtension::None;

    VkPhysicalDeviceVulkan12Features features12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .storageBuffer8BitAccess = VK_TRUE,
        .shaderFloat16 = hasMatrices,
        .bufferDeviceAddress = VK_TRUE,
        .vulkanMemoryModel = hasMatrices,
        .vulkanMemoryModelDeviceScope = hasMatrices};
    VkPhysicalDeviceShaderIntegerDotProductFeaturesKHR dots{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR, nullptr, VK_TRUE};
    VkPhysicalDeviceCooperativeMatrixFeaturesNV matrices{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_NV, nullptr, VK_TRUE};
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroups{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT,
        .subgroupSizeControl = m_adapter.variesSubgroups,
        .computeFullSubgroups = VK_TRUE};
    std::vector<const char*> extensions;
    if (m_adapter.isPortability)
        extensions.push_back(portabilitySubset);
    const auto enable = [&](const char* extension, auto& itsFeatures) {
        extensions.push_back(extension);
        itsFeatures.pNext = std::exchange(features12.pNext, &itsFeatures);
    };
    if (capabilities.subgroupSize > 0)
        enable(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, subgroups);
    if (capabilities.byteDots)
        enable(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME, dots);
    if (capabilities.matrices == MatrixExtension::Nv)
        enable(VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME, matrices);
#ifdef VK_KHR_cooperative_matrix
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR khrMatrices{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, nullptr, VK_TRUE};
    if (capabilities.matrices == MatrixExtension::Khr)
        enable(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, khrMatrices);
#endif
    const VkPhysicalDeviceVulkan11Features features11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .pNext = &features12,
        .storageBuffer16BitAccess = VK_TRUE};
    const VkPhysicalDeviceFeatures features{.shaderFloat64 = capabilities.float64, .shaderInt64 = capabilities.int64};
    const float priority = 0.5F;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = m_adapter.queueFamily,
        .queueCount = 1,
        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features11,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
        .ppEnabledExtensionNames = extensions.data(),
        .pEnabledFeatures = &features};
    VkDevice device = VK_NULL_HANDLE;
    check(m_api.vkCreateDevice(m_adapter.handle, &info, nullptr, &device), "open " + m_adapter.info.name);
    m_api.load(device);
    m_handle = {device, [this](VkDevice handle) { m_api.vkDestroyDevice(handle, nullptr); }};
    m_api.vkGetDeviceQueue(device, m_adapter.queueFamily, 0, &m_queue);
}

} // namespace tensorscope::gpu
