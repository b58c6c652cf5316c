#include "gpu/device/Adapter.h"

#include <algorithm>

namespace tensorscope::gpu {

namespace {

DeviceKind kindOf(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return DeviceKind::DiscreteGpu;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return DeviceKind::IntegratedGpu;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return DeviceKind::Software;
    default:
        return DeviceKind::VirtualGpu;
    }
}

/// One of the structures that vkGetPhysicalDeviceFeatures2() fills.
template <typename Features>
Features featuresOf(const Api& api, VkPhysicalDevice handle, VkStructureType type)
{
    Features wanted{type};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &wanted};
    api.vkGetPhysicalDeviceFeatures2(handle, &all);
    return wanted;
}

template <typename Properties>
Properties propertiesOf(const Api& api, VkPhysicalDevice handle, VkStructureType type)
{
    Properties wanted{type};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &wanted};
    api.vkGetPhysicalDeviceProperties2(handle, &all);
    return wanted;
}

bool multipliesHalfMatrices(const Api& api, VkPhysicalDevice handle)
{
    std::uint32_t count = 0;
    api.vkGetPhysicalDeviceCooperativeMatrixPropertiesNV(handle, &count, nullptr);
    std::vector<VkCooperativeMatrixPropertiesNV> kinds(count, {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_NV});
    api.vkGetPhysicalDeviceCooperativeMatrixPropertiesNV(handle, &count, kinds.data());
    const auto features = featuresOf<VkPhysicalDeviceCooperativeMatrixFeaturesNV>(
        api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_NV);
    return features.cooperativeMatrix && std::ranges::any_of(kinds, [](const auto& kind) {
        return kind.MSize == 16 && kind.NSize == 16 && kind.KSize == 16 && kind.scope == VK_SCOPE_SUBGROUP_NV
            && kind.AType == VK_COMPONENT_TYPE_FLOAT16_NV && kind.BType == VK_COMPONENT_TYPE_FLOAT16_NV
            && kind.CType == VK_COMPONENT_TYPE_FLOAT32_NV && kind.DType == VK_COMPONENT_TYPE_FLOAT32_NV;
    });
}

/// Asks for full subgroups of one size, if the device can promise them to groups of 256.
void examineSubgroups(const Api& api, Adapter& adapter)
{
    // Narrower ones take more rounds to add up, and wider ones leave a thread fewer registers.
    constexpr std::uint32_t preferred = 16;
    const auto features = featuresOf<VkPhysicalDeviceSubgroupSizeControlFeaturesEXT>(
        api, adapter.handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT);
    const auto sizes = propertiesOf<VkPhysicalDeviceSubgroupSizeControlPropertiesEXT>(
        api, adapter.handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT);
    const auto size = std::min(std::max(preferred, sizes.minSubgroupSize), sizes.maxSubgroupSize);
    const bool canChoose = features.subgroupSizeControl
        && (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0
        && std::uint64_t{sizes.maxComputeWorkgroupSubgroups} * size >= 256;
    adapter.variesSubgroups = sizes.minSubgroupSize != sizes.maxSubgroupSize;
    if (features.computeFullSubgroups && (canChoose || !adapter.variesSubgroups))
        adapter.capabilities.subgroupSize = size;
}

/// The slowest of each kind should take a fifth of a second at most: an old laptop's GPU does some 2×10¹⁰ multiply-adds
/// a second, and an old card ten times as many.
double batchWorkOf(DeviceKind kind)
{
    return kind == DeviceKind::Software ? 0x1p29 : kind == DeviceKind::DiscreteGpu ? 0x1p35 : 0x1p32;
}

std::size_t largestLocalHeap(const VkPhysicalDeviceMemoryProperties& memory)
{
    VkDeviceSize largest = 0;
    for (const auto& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
            largest = std::max(largest, heap.size);
    }
    return largest;
}

/// Notes what the extensions offer and demand. Cooperative matrices also need some of the core's features.
void examineExtensions(const Api& api, Adapter& adapter, bool suitsMatrices)
{
    auto* handle = adapter.handle;
    const auto extensions = enumerate<VkExtensionProperties>(api.vkEnumerateDeviceExtensionProperties, handle, nullptr);
    const auto has = [&](std::string_view name) { return offers(extensions, name); };
    adapter.isPortability = has(portabilitySubset);
    if (has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
        examineSubgroups(api, adapter);
    if (has(VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) {
        const auto properties = propertiesOf<VkPhysicalDeviceMaintenance4PropertiesKHR>(
            api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES_KHR);
        adapter.largestAllocation = std::min(adapter.largestAllocation, properties.maxBufferSize);
    }
    auto& capabilities = adapter.capabilities;
    capabilities.wideAddresses = capabilities.int64;
    capabilities.byteDots = capabilities.int64 && has(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME)
        && featuresOf<VkPhysicalDeviceShaderIntegerDotProductFeaturesKHR>(
            api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR)
               .shaderIntegerDotProduct;
    capabilities.cooperativeMatrices = capabilities.int64 && suitsMatrices && capabilities.subgroupSize == 32
        && has(VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME) && multipliesHalfMatrices(api, handle);
    if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
        const auto properties = propertiesOf<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
            api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
        capabilities.processors = std::max(properties.shaderSMCount, 1U);
        capabilities.batchWork = 0x1p31 * static_cast<double>(capabilities.processors);
    }
}

} // namespace

std::optional<Adapter> examine(const Api& api, VkPhysicalDevice handle)
{
    Adapter adapter{.handle = handle};
    api.vkGetPhysicalDeviceProperties(handle, &adapter.properties);
    if (adapter.properties.apiVersion < VK_API_VERSION_1_2)
        return {};

    VkPhysicalDeviceVulkan12Properties properties12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties properties11{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &properties12};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties11};
    api.vkGetPhysicalDeviceProperties2(handle, &properties);
    VkPhysicalDeviceVulkan12Features features12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan11Features features11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &features12};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features11};
    api.vkGetPhysicalDeviceFeatures2(handle, &features);
    const auto families = enumerate<VkQueueFamilyProperties>(api.vkGetPhysicalDeviceQueueFamilyProperties, handle);
    const auto family = std::ranges::find_if(families, [](const VkQueueFamilyProperties& candidate) {
        return (candidate.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0 && candidate.timestampValidBits > 0;
    });
    const auto& limits = adapter.properties.limits;
    if (family == families.end() || !features12.bufferDeviceAddress || !features12.storageBuffer8BitAccess
        || !features11.storageBuffer16BitAccess || !properties12.shaderSignedZeroInfNanPreserveFloat32
        || (properties11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT) == 0
        || limits.maxComputeWorkGroupInvocations < 256 || limits.maxComputeSharedMemorySize < 32768)
        return {};

    api.vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
    const auto kind = kindOf(adapter.properties.deviceType);
    adapter.info = {
        .name = adapter.properties.deviceName, .kind = kind, .memoryBytes = largestLocalHeap(adapter.memory)};
    adapter.driver = properties12.driverID;
    adapter.largestAllocation = properties11.maxMemoryAllocationSize;
    adapter.capabilities = {.int64 = features.features.shaderInt64 == VK_TRUE,
        .float64 = features.features.shaderFloat64 && properties12.shaderSignedZeroInfNanPreserveFloat64,
        .loopTurns = kind == DeviceKind::Software ? 60'000 : 1'000'000,
        .batchWork = batchWorkOf(kind)};
    examineExtensions(api, adapter,
        features12.shaderFloat16 && features12.vulkanMemoryModel && features12.vulkanMemoryModelDeviceScope
            && limits.maxComputeSharedMemorySize >= 49152);
    adapter.queueFamily = static_cast<std::uint32_t>(family - families.begin());
    adapter.timestampBits = family->timestampValidBits;
    return adapter;
}

} // namespace tensorscope::gpu
