#pragma once

#include "core/tensor/Backend.h"

#include <map>

namespace tensorscope {

/// Finds and starts backends, and keeps each one that it has started until its device is lost.
class Devices {
public:
    /// 0 threads means one for each core. All its backends compute in the one precision.
    explicit Devices(int threads = 0, Precision precision = Precision::Full);

    const std::shared_ptr<Backend>& cpu() const { return m_cpu; }
    /// The CPU, then the Vulkan devices.
    const std::vector<DeviceInfo>& list();
    /// "cpu", "vulkan:N", "vulkan" for the best Vulkan device, or "auto" for a hardware GPU that starts, else the CPU.
    /// Fails if Vulkan is asked for and is not there.
    std::shared_ptr<Backend> open(std::string_view id);
    /// Why the latest open() of "auto" took the CPU although there is a GPU; else empty.
    const std::string& whyNoGpu() const { return m_whyNoGpu; }

private:
    /// The position in list() of the best Vulkan device; 0 if there is none.
    std::size_t bestGpu();
    std::shared_ptr<Backend> start(std::size_t position);

    std::shared_ptr<Backend> m_cpu;
    std::vector<DeviceInfo> m_list;
    std::map<std::size_t, std::shared_ptr<Backend>> m_started;
    std::string m_whyNoGpu;
};

/// "cpu" or "vulkan".
std::string familyOf(const DeviceInfo& device);
/// Its id, such as "vulkan:0", followed by ", f16" if it computes in that precision.
std::string idAndPrecisionOf(const Backend& backend);

} // namespace tensorscope
