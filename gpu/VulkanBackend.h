#pragma once

#include "core/tensor/Backend.h"

#include <filesystem>
#include <functional>

namespace tensorscope {

/// The Vulkan devices that can compute, with ids "vulkan:0", "vulkan:1", …; none without a loader or a driver.
std::vector<DeviceInfo> vulkanDevices();

struct VulkanOptions {
    /// A position in vulkanDevices().
    std::size_t device = 0;
    /// If set, the validation layers check every call, synchronisation included, and report here.
    std::function<void(std::string_view)> onValidationMessage;
    /// Where compiled pipelines, and the fact that a driver has passed its self-test, are kept between runs. Empty
    /// keeps nothing.
    std::filesystem::path pipelineCacheFolder;
    /// Computes without subgroups, and products without cooperative matrices, dot products and int64, as a device that
    /// lacks them must.
    bool plainShaders = false;
    /// Fuses kernels on a software device too, where compiling them takes longer than they save.
    bool alwaysFuses = false;
};

/// A backend on a Vulkan device, which hands to the host what that device cannot do.
/// Fails if there is no loader, no driver or no such device, if validation is asked for and not installed, or if the
/// device gives a wrong answer in its self-test.
std::shared_ptr<Backend> makeVulkanBackend(const VulkanOptions& options, std::shared_ptr<Backend> host);

/// All that such a backend has sent to the host, the parts of statistics included.
std::size_t bytesDownloadedFrom(const Backend& vulkan);

} // namespace tensorscope
