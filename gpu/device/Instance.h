#pragma once

#include "gpu/device/Adapter.h"

namespace tensorscope::gpu {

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
