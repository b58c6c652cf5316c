#include "gpu/device/Adapter.h"

#include "gpu/device/Shaders.h"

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

/// Notes the first sizes of matrices that suit the shader, if there are any.
template <typename Kind>
void chooseMatrices(const std::vector<Kind>& kinds, MatrixExtension extension, Capabilities& device)
{
    // Both extensions number the types and scopes alike.
    const auto isHalf = [](auto type) { return int{type} == int{VK_COMPONENT_TYPE_FLOAT16_NV}; };
    const auto isSingle = [](auto type) { return int{type} == int{VK_COMPONENT_TYPE_FLOAT32_NV}; };
    const auto found = std::ranges::find_if(kinds, [&](const Kind& kind) {
        bool suits = int{kind.scope} == int{VK_SCOPE_SUBGROUP_NV} && isHalf(kind.AType) && isHalf(kind.BType)
            && isSingle(kind.CType) && kind.MSize * kind.NSize == 8 * device.subgroupSize;
        for (const auto size : {kind.MSize, kind.NSize, kind.KSize})
            suits = suits && (size == 16 || (size == 8 && extension == MatrixExtension::Khr));
        if constexpr (requires { kind.DType; })
            return suits && isSingle(kind.DType);
        else
            return suits && isSingle(kind.ResultType) && !kind.saturatingAccumulation;
    });
    if (found != kinds.end())
        std::tie(device.matrices, device.matrixSizes) =
            std::pair(extension, std::array{found->MSize, found->NSize, found->KSize});
}

template <typename Kind, typename Function>
std::vector<Kind> matrixKindsOf(Function function, VkPhysicalDevice handle, VkStructureType type)
{
    std::uint32_t count = 0;
    function(handle, &count, nullptr);
    std::vector<Kind> kinds(count, {type});
    function(handle, &count, kinds.data());
    return kinds;
}

/// NVIDIA's own extension wins, as the tiles are fitted to it.
void examineMatrices(const Api& api, Adapter& adapter, const std::vector<VkExtensionProperties>& extensions)
{
    auto* handle = adapter.handle;
#ifdef VK_KHR_cooperative_matrix
    const bool isBuilt = std::ranges::count(embeddedShaders(), "contract_cooperative_khr", &Shader::name) > 0;
    const auto floats = propertiesOf<VkPhysicalDeviceFloatControlsProperties>(
        api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
    if (isBuilt && floats.shaderRoundingModeRTEFloat16 && offers(extensions, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME)
        && featuresOf<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(
            api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR)
            .cooperativeMatrix) {
        chooseMatrices(
            matrixKindsOf<VkCooperativeMatrixPropertiesKHR>(api.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR,
                handle, VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR),
            MatrixExtension::Khr, adapter.capabilities);
    }
#endif
    if (offers(extensions, VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME)
        && featuresOf<VkPhysicalDeviceCooperativeMatrixFeaturesNV>(
            api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_NV)
            .cooperativeMatrix) {
        chooseMatrices(
            matrixKindsOf<VkCooperativeMatrixPropertiesNV>(api.vkGetPhysicalDeviceCooperativeMatrixPropertiesNV, handle,
                VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_NV),
            MatrixExtension::Nv, adapter.capabilities);
    }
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
    if (capabilities.int64 && suitsMatrices)
        examineMatrices(api, adapter, extensions);
    capabilities.exactHalves = capabilities.matrices == MatrixExtension::Nv;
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
