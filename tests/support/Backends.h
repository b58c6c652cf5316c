#pragma once

#include "core/cpu/CpuBackend.h"
#include "gpu/VulkanBackend.h"

#include <QTest>

namespace tensorscope::test {

/// Runs every test of a class on the CPU and on the first Vulkan device.
class OnEveryBackend : public QObject {
protected:
    /// For initTestCase_data().
    static void addBackendRows()
    {
        QTest::addColumn<bool>("vulkan");
        QTest::newRow("cpu") << false;
        QTest::newRow("vulkan") << true;
    }

    /// For init().
    void chooseBackend()
    {
        QFETCH_GLOBAL(bool, vulkan);
        if (vulkan && !m_vulkan) {
            if (vulkanDevices().empty())
                QSKIP("There is no Vulkan device.");
            m_vulkan = makeVulkanBackend({}, m_cpu);
        }
        m_backend = vulkan ? m_vulkan : m_cpu;
    }

    std::shared_ptr<Backend> m_cpu = makeCpuBackend(2);
    std::shared_ptr<Backend> m_vulkan;
    std::shared_ptr<Backend> m_backend;
};

} // namespace tensorscope::test
