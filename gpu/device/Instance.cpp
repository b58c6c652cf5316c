#include "gpu/device/Instance.h"

#include <algorithm>
#include <array>

namespace tensorscope::gpu {

namespace {

constexpr const char* validationLayer = "VK_LAYER_KHRONOS_validation";

VKAPI_ATTR VkBool32 VKAPI_CALL forwardMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
    VkDebugUtilsMessageTypeFlagsEXT /*type*/, const VkDebugUtilsMessengerCallbackDataEXT* message, void* handler)
{
    (*static_cast<Instance::MessageHandler*>(handler))(message->pMessage);
    return VK_FALSE;
}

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

/// Notes the extensions that make shaders quicker. Cooperative matrices also need some of the core's features.
void examineExtensions(const Api& api, Adapter& adapter, bool suitsMatrices)
{
    auto* handle = adapter.handle;
    const auto extensions = enumerate<VkExtensionProperties>(api.vkEnumerateDeviceExtensionProperties, handle, nullptr);
    const auto has = [&](std::string_view name) {
        return std::ranges::any_of(extensions, [&](const auto& each) { return name == each.extensionName; });
    };
    auto& capabilities = adapter.capabilities;
    capabilities.wideAddresses = capabilities.int64;
    capabilities.byteDots = capabilities.int64 && has(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME)
        && featuresOf<VkPhysicalDeviceShaderIntegerDotProductFeaturesKHR>(
            api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR)
               .shaderIntegerDotProduct;
    capabilities.cooperativeMatrices = capabilities.int64 && suitsMatrices
        && has(VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME) && multipliesHalfMatrices(api, handle);
    if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
        const auto properties = propertiesOf<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
            api, handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
        capabilities.processors = std::max(properties.shaderSMCount, 1U);
    }
}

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
    adapter.info = {.name = adapter.properties.deviceName, .kind = kindOf(adapter.properties.deviceType)};
    adapter.capabilities = {.int64 = features.features.shaderInt64 == VK_TRUE,
        .float64 = features.features.shaderFloat64 && properties12.shaderSignedZeroInfNanPreserveFloat64,
        .loopTurns = adapter.info.kind == DeviceKind::Software ? 60'000 : maximumElements};
    examineExtensions(api, adapter,
        features12.shaderFloat16 && features12.vulkanMemoryModel && features12.vulkanMemoryModelDeviceScope
            && properties11.subgroupSize == 32 && limits.maxComputeSharedMemorySize >= 49152);
    adapter.largestAllocation = properties11.maxMemoryAllocationSize;
    adapter.queueFamily = static_cast<std::uint32_t>(family - families.begin());
    adapter.timestampBits = family->timestampValidBits;
    return adapter;
}

} // namespace

Instance::Instance(MessageHandler onValidationMessage)
    : m_onMessage(std::move(onValidationMessage)), m_api(Api::fromLoader())
{
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "Tensorscope",
        .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};

    const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT validation{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &synchronisation};
    if (m_onMessage) {
        const auto layers = enumerate<VkLayerProperties>(m_api.vkEnumerateInstanceLayerProperties);
        if (std::ranges::none_of(
                layers, [](const auto& layer) { return std::string_view(layer.layerName) == validationLayer; }))
            fail("Vulkan's validation layers ({}) are not installed", validationLayer);
        info.pNext = &validation;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &validationLayer;
        info.enabledExtensionCount = extensions.size();
        info.ppEnabledExtensionNames = extensions.data();
    }

    VkInstance instance = VK_NULL_HANDLE;
    check(m_api.vkCreateInstance(&info, nullptr, &instance), "start");
    m_api.load(instance);
    m_handle = {instance, [this](VkInstance handle) { m_api.vkDestroyInstance(handle, nullptr); }};
    if (!m_onMessage)
        return;

    const VkDebugUtilsMessengerCreateInfoEXT messengerInfo{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = forwardMessage,
        .pUserData = &m_onMessage};
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    check(m_api.vkCreateDebugUtilsMessengerEXT(instance, &messengerInfo, nullptr, &messenger), "start validation");
    m_messenger = {messenger,
        [this](VkDebugUtilsMessengerEXT handle) { m_api.vkDestroyDebugUtilsMessengerEXT(m_handle, handle, nullptr); }};
}

std::vector<Adapter> Instance::adapters() const
{
    std::vector<Adapter> usable;
    for (auto* handle : enumerate<VkPhysicalDevice>(m_api.vkEnumeratePhysicalDevices, VkInstance{m_handle})) {
        if (auto adapter = examine(m_api, handle)) {
            adapter->info.id = fmt::format("vulkan:{}", usable.size());
            usable.push_back(std::move(*adapter));
        }
    }
    return usable;
}

} // namespace tensorscope::gpu
