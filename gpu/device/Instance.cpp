#include "gpu/device/Instance.h"

#include <algorithm>

namespace tensorscope::gpu {

namespace {

constexpr const char* validationLayer = "VK_LAYER_KHRONOS_validation";

VKAPI_ATTR VkBool32 VKAPI_CALL forwardMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
    VkDebugUtilsMessageTypeFlagsEXT /*type*/, const VkDebugUtilsMessengerCallbackDataEXT* message, void* handler)
{
    (*static_cast<Instance::MessageHandler*>(handler))(message->pMessage);
    return VK_FALSE;
}

} // namespace

Instance::Instance(MessageHandler onValidationMessage)
    : m_onMessage(std::move(onValidationMessage)), m_api(Api::fromLoader())
{
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "Tensorscope",
        .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};

    // Without this the loader hides the drivers that are built on another API.
    std::vector<const char*> extensions;
    if (offers(enumerate<VkExtensionProperties>(m_api.vkEnumerateInstanceExtensionProperties, nullptr),
            VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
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
        extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
        extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    }
    info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();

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
