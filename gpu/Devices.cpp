#include "gpu/Devices.h"

#include "core/cpu/CpuBackend.h"
#include "core/system/System.h"
#include "gpu/VulkanBackend.h"

#include <algorithm>

namespace tensorscope {

Devices::Devices(int threads, Precision precision) : m_cpu(makeCpuBackend(threads))
{
    m_cpu->setPrecision(precision);
}

const std::vector<DeviceInfo>& Devices::list()
{
    if (m_list.empty()) {
        m_list = vulkanDevices();
        m_list.insert(m_list.begin(), m_cpu->info());
    }
    return m_list;
}

std::size_t Devices::bestGpu()
{
    // DeviceKind lists the kinds of GPU from best to worst.
    const auto& all = list();
    return all.size() == 1 ? 0
                           : std::ranges::min_element(all.begin() + 1, all.end(), {}, &DeviceInfo::kind) - all.begin();
}

std::shared_ptr<Backend> Devices::start(std::size_t position)
{
    auto& backend = m_started[position];
    if (!backend || backend->isLost()) {
        const auto caches = host_system::cacheFolder();
        backend = makeVulkanBackend(
            {.device = position - 1, .pipelineCacheFolder = caches.empty() ? caches : caches / "tensorscope"}, m_cpu);
        backend->setPrecision(m_cpu->precision());
    }
    return backend;
}

std::shared_ptr<Backend> Devices::open(std::string_view id)
{
    m_whyNoGpu.clear();
    if (id == "cpu")
        return m_cpu;
    if (id != "auto" && id != "vulkan" && !id.starts_with("vulkan:"))
        fail("there is no backend “{}”; choose auto, cpu, vulkan or vulkan:N", id);
    const auto best = bestGpu();
    if (id == "auto") {
        try {
            return best == 0 || list()[best].kind == DeviceKind::Software ? m_cpu : start(best);
        } catch (const Error& error) {
            m_whyNoGpu = fmt::format("{} is passed over: {}", list()[best].id, error.what());
            return m_cpu;
        }
    }
    if (best == 0)
        fail("no Vulkan device was found; install a Vulkan driver for your GPU, or choose the backend cpu");
    const auto named = std::ranges::find(list(), id, &DeviceInfo::id);
    if (id != "vulkan" && named == list().end())
        fail("there is no device {}; the last is {}, and `tensorscope-cli devices` lists them", id, list().back().id);
    return start(id == "vulkan" ? best : named - list().begin());
}

std::string familyOf(const DeviceInfo& device)
{
    return device.id.substr(0, device.id.find(':'));
}

std::string idAndPrecisionOf(const Backend& backend)
{
    return backend.info().id + (backend.precision() == Precision::Half ? ", f16" : "");
}

} // namespace tensorscope
