#pragma once

#include "core/tensor/Backend.h"
#include "gpu/device/Api.h"
#include "gpu/device/Capabilities.h"

#include <optional>

namespace tensorscope::gpu {

/// Its macro is among the headers' beta extensions.
constexpr const char* portabilitySubset = "VK_KHR_portability_subset";

/// A physical device that has everything the shaders need.
struct Adapter {
    VkPhysicalDevice handle = VK_NULL_HANDLE;
    DeviceInfo info;
    Capabilities capabilities;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    VkDriverId driver{};
    /// Of one allocation that is all one buffer.
    VkDeviceSize largestAllocation = 0;
    std::uint32_t queueFamily = 0;
    std::uint32_t timestampBits = 0;
    /// Whether it has subgroups of several sizes, so that a pipeline must say which.
    bool variesSubgroups = false;
    /// Whether it is built on another API, as MoltenVK is.
    bool isPortability = false;
};

/// Nothing if the device lacks something that the shaders need. Its id is left empty.
std::optional<Adapter> examine(const Api& api, VkPhysicalDevice handle);

} // namespace tensorscope::gpu
