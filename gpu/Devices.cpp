#include "gpu/Devices.h"

#include "core/cpu/CpuBackend.h"
#include "core/system/System.h"
#include "gpu/VulkanBackend.h"

#include <algorithm>

namespace tensorscope {

const std::shared_ptr<Backend>& Devices::cpu(Precision precision)
{
    auto& backend = m_started[{0, precision}];
    if (!backend) {
        backend = makeCpuBackend(m_threads);
        backend->setPrecision(precision);
    }
    return backend;
}

const std::vector<DeviceInfo>& Devices::list()
{
    if (m_list.empty()) {
        m_list = vulkanDevices();
        m_list.insert(m_list.begin(), cpu()->info());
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

std::shared_ptr<Backend> Devices::start(std::size_t position, Precision precision)
{
    auto& backend = m_started[{position, precision}];
    if (!backend || backend->isLost()) {
        const auto caches = host_system::cacheFolder();
        backend = makeVulkanBackend(
            {.device = position - 1, .pipelineCacheFolder = caches.empty() ? caches : caches / "tensorscope"},
            cpu(precision));
        backend->setPrecision(cpu(precision)->precision());
    }
    return backend;
}

std::shared_ptr<Backend> Devices::open(std::string_view id, Precision precision)
{
    m_whyNoGpu.clear();
    if (id == "cpu")
        return cpu(precision);
    if (id != "auto" && id != "vulkan" && !id.starts_with("vulkan:"))
        fail("there is no backend “{}”; choose auto, cpu, vulkan or vulkan:N", id);
    const auto best = bestGpu();
    if (id == "auto") {
        try {
            return best == 0 || list()[best].kind == DeviceKind::Software ? cpu(precision) : start(best, precision);
        } catch (const Error& error) {
            m_whyNoGpu = fmt::format("{} is passed over: {}", list()[best].id, error.what());
            return cpu(precision);
        }
    }
    if (best == 0)
        fail("no Vulkan device was found; install a Vulkan driver for your GPU, or choose the backend cpu");
    const auto named = std::ranges::find(list(), id, &DeviceInfo::id);
    if (id != "vulkan" && named == list().end())
        fail("there is no device {}; the last is {}, and `tensorscope-cli devices` lists them", id, list().back().id);
    return start(id == "vulkan" ? best : named - list().begin(), precision);
}

} // namespace tensorscope
