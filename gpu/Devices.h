#pragma once

#include "core/tensor/Backend.h"

#include <map>

namespace tensorscope {

/// Finds and starts backends, and keeps each one that it has started until its device is lost.
class Devices {
public:
    /// 0 threads means one for each core.
    explicit Devices(int threads = 0) : m_threads(threads) {}

    /// Each precision has backends of its own.
    const std::shared_ptr<Backend>& cpu(Precision precision = Precision::Full);
    /// The CPU, then the Vulkan devices.
    const std::vector<DeviceInfo>& list();
    /// "cpu", "vulkan:N", "vulkan" for the best Vulkan device, or "auto" for a hardware GPU that starts, else the CPU.
    /// Fails if Vulkan is asked for and is not there.
    std::shared_ptr<Backend> open(std::string_view id, Precision precision = Precision::Full);
    /// Why the latest open() of "auto" took the CPU although there is a GPU; else empty.
    const std::string& whyNoGpu() const { return m_whyNoGpu; }

private:
    /// The position in list() of the best Vulkan device; 0 if there is none.
    std::size_t bestGpu();
    std::shared_ptr<Backend> start(std::size_t position, Precision precision);

    int m_threads;
    std::vector<DeviceInfo> m_list;
    std::map<std::pair<std::size_t, Precision>, std::shared_ptr<Backend>> m_started;
    std::string m_whyNoGpu;
};

} // namespace tensorscope
