#pragma once

#include "gpu/device/Instance.h"

namespace tensorscope::gpu {

/// A logical device with one compute queue.
class Device {
public:
    /// Opens the instance's adapter at this position; fails if there is none. A plain one uses no extension that it
    /// can do without.
    Device(Instance::MessageHandler onValidationMessage, std::size_t position, bool plain = false);

    const Api& api() const { return m_api; }
    const Adapter& adapter() const { return m_adapter; }
    VkDevice handle() const { return m_handle; }
    VkQueue queue() const { return m_queue; }

    template <typename Handle>
    using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

    template <typename Handle>
    Owned<Handle> own(Handle object, Destroy<Handle> destroy) const
    {
        return {object, [device = handle(), destroy](Handle owned) { destroy(device, owned, nullptr); }};
    }

    /// Calls a vkCreate… function, and pairs the object with its vkDestroy… function.
    template <typename Make, typename Handle, typename Info>
    Owned<Handle> create(Make make, Destroy<Handle> destroy, const Info& info) const
    {
        Handle object = VK_NULL_HANDLE;
        check(make(handle(), &info, nullptr, &object), "prepare the device");
        return own(object, destroy);
    }

private:
    Instance m_instance;
    Adapter m_adapter;
    Api m_api;
    Owned<VkDevice> m_handle;
    VkQueue m_queue = VK_NULL_HANDLE;
};

} // namespace tensorscope::gpu
