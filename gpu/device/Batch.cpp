#include "gpu/device/Batch.h"

#include "gpu/device/Effort.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <thread>

namespace tensorscope::gpu {

namespace {

constexpr VkPipelineStageFlags computeStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags transferStage = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags hostStage = VK_PIPELINE_STAGE_HOST_BIT;
constexpr std::uint32_t idleTimestamps = 2;
constexpr std::uint32_t mostTimestamps = idleTimestamps + Batch::mostDispatches + 1;
/// A thread that sleeps takes a tenth of a small model's run to wake, so it first watches for this long.
constexpr std::chrono::milliseconds longestWatch{2};

/// As shaders/include/indices.glsl writes it.
struct Fault {
    std::int64_t index;
    std::int64_t happened;
};
static_assert(sizeof(Fault) * Batch::mostDispatches == Batch::faultBytes);

} // namespace

Batch::Batch(const Device& device, Allocation faults)
    : m_device(device), m_api(device.api()), m_faults(std::move(faults))
{
    m_pool = device.create(m_api.vkCreateCommandPool, m_api.vkDestroyCommandPool,
        VkCommandPoolCreateInfo{
            .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = device.adapter().queueFamily});
    m_fence = device.create(
        m_api.vkCreateFence, m_api.vkDestroyFence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    m_timestamps = device.create(m_api.vkCreateQueryPool, m_api.vkDestroyQueryPool,
        VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
            .queryType = VK_QUERY_TYPE_TIMESTAMP,
            .queryCount = mostTimestamps});
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = m_pool, .commandBufferCount = 1};
    for (auto* commands : {&m_uploads, &m_commands})
        check(m_api.vkAllocateCommandBuffers(device.handle(), &info, commands), "record commands");
}

void Batch::begin(bool isKept)
{
    m_isKept = isKept;
    m_hazards.clear();
    m_bound = VK_NULL_HANDLE;
    m_dispatches = 0;
    m_load = 0;
    m_downloading = false;
    m_stagedBytes = 0;
    m_checks.clear();
    m_interval.reset();
    m_segments.clear();
    m_timestampCount = 0;

    check(m_api.vkResetCommandPool(m_device.handle(), m_pool, 0), "record commands");
    open(m_commands);
}

void Batch::open(VkCommandBuffer commands) const
{
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = m_isKept ? 0 : VkCommandBufferUsageFlags{VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT}};
    check(m_api.vkBeginCommandBuffer(commands, &info), "record commands");
    barrier(commands, computeStage | transferStage, computeStage | transferStage);
}

void Batch::barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to) const
{
    const auto accesses = [](VkPipelineStageFlags stages, VkAccessFlags shader, VkAccessFlags copy) {
        return ((stages & computeStage) != 0 ? shader : 0) | ((stages & transferStage) != 0 ? copy : 0);
    };
    VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = accesses(from, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_TRANSFER_WRITE_BIT),
        .dstAccessMask = accesses(to, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
            VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)};
    // Only uploads write geometry.
    if ((from & transferStage) != 0)
        memory.dstAccessMask |= accesses(to, VK_ACCESS_UNIFORM_READ_BIT, 0);
    if (to == hostStage)
        memory.dstAccessMask = VK_ACCESS_HOST_READ_BIT;
    m_api.vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void Batch::upload(Allocation staging, const Allocation& target, VkDeviceSize offset, VkDeviceSize size)
{
    if (m_stagedBytes == 0)
        open(m_uploads);
    const VkBufferCopy region{staging.offset(), target.offset() + offset, size};
    m_api.vkCmdCopyBuffer(m_uploads, staging.buffer(), target.buffer(), 1, &region);
    m_staging.push_back(std::move(staging));
    m_stagedBytes += std::max(size, MemoryPool::alignment);
}

VkDeviceAddress Batch::watch(const IndexCheck& indexCheck)
{
    const auto offset = m_checks.size() * sizeof(Fault);
    m_checks.push_back(indexCheck);
    return m_faults.address() + offset;
}

void Batch::writeTimestamp()
{
    m_api.vkCmdWriteTimestamp(m_commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, m_timestamps, m_timestampCount++);
}

void Batch::enterInterval(std::optional<std::uint64_t> interval)
{
    if (interval == m_interval)
        return;
    if (m_timestampCount == 0)
        m_api.vkCmdResetQueryPool(m_commands, m_timestamps, 0, mostTimestamps);
    // Without the barrier, neighbouring intervals could overlap and take each other's time.
    barrier(m_commands, computeStage, computeStage);
    m_hazards.clear();
    // The batch's first timestamps follow each other at once, and so tell what one costs.
    while (m_timestampCount < idleTimestamps)
        writeTimestamp();
    if (interval)
        m_segments.push_back({*interval, m_timestampCount});
    writeTimestamp();
    m_interval = interval;
}

void Batch::dispatch(const Command& command, std::optional<std::uint64_t> interval)
{
    enterInterval(interval);
    if (m_hazards.needsBarrier(command.reads, command.write, command.sharesResult))
        barrier(m_commands, computeStage, computeStage);
    if (std::exchange(m_bound, command.pipeline) != command.pipeline)
        m_api.vkCmdBindPipeline(m_commands, VK_PIPELINE_BIND_POINT_COMPUTE, command.pipeline);
    m_api.vkCmdBindDescriptorSets(m_commands, VK_PIPELINE_BIND_POINT_COMPUTE, command.layout, 0, 1, &command.geometry,
        1, &command.geometryOffset);
    m_api.vkCmdPushConstants(m_commands, command.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
        static_cast<std::uint32_t>(command.pushConstants.size()), command.pushConstants.data());
    const auto height = static_cast<std::uint32_t>((command.groups + widestGrid - 1) / widestGrid);
    m_api.vkCmdDispatch(m_commands, (command.groups + height - 1) / height, height, 1);
    ++m_dispatches;
    m_load += command.share;
}

void Batch::download(const Allocation& source, VkDeviceSize offset, const Allocation& staging, VkDeviceSize size)
{
    enterInterval({});
    if (!std::exchange(m_downloading, true))
        barrier(m_commands, computeStage, transferStage);
    const VkBufferCopy region{source.offset() + offset, staging.offset(), size};
    m_api.vkCmdCopyBuffer(m_commands, source.buffer(), staging.buffer(), 1, &region);
}

void Batch::close()
{
    // An interval never spans two submissions, between which the device may be idle.
    enterInterval({});
    if (m_downloading || !m_checks.empty())
        barrier(m_commands, computeStage | transferStage, hostStage);
    if (m_stagedBytes > 0)
        check(m_api.vkEndCommandBuffer(m_uploads), "record commands");
    check(m_api.vkEndCommandBuffer(m_commands), "record commands");
}

void Batch::submit(std::uint64_t firstInterval)
{
    m_firstInterval = firstInterval;
    std::memset(m_faults.bytes(), 0, m_checks.size() * sizeof(Fault));
    check(m_api.vkResetFences(m_device.handle(), 1, m_fence.address()), "start computing");
    const std::array both{m_uploads, m_commands};
    const auto buffers = std::span(both).last(m_stagedBytes > 0 ? 2 : 1);
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = static_cast<std::uint32_t>(buffers.size()),
        .pCommandBuffers = buffers.data()};
    check(m_api.vkQueueSubmit(m_device.queue(), 1, &info, m_fence), "start computing");
}

bool Batch::isFinished() const
{
    return m_api.vkGetFenceStatus(m_device.handle(), m_fence) != VK_NOT_READY;
}

Batch::Outcome Batch::finish()
{
    // A software device needs the processor itself.
    if (m_device.adapter().info.kind != DeviceKind::Software) {
        const auto limit = std::chrono::steady_clock::now() + longestWatch;
        while (!isFinished() && std::chrono::steady_clock::now() < limit)
            std::this_thread::yield();
    }
    check(m_api.vkWaitForFences(m_device.handle(), 1, m_fence.address(), VK_TRUE, UINT64_MAX), "finish computing");
    m_staging.clear();
    Outcome outcome{.timings = readTimings()};
    for (std::size_t i = 0; i < m_checks.size() && !outcome.fault; ++i) {
        Fault fault{};
        std::memcpy(&fault, m_faults.bytes() + i * sizeof fault, sizeof fault);
        if (fault.happened != 0) {
            outcome.fault.emplace(fmt::format("{}: index {} is out of range for an axis of size {}",
                                      m_checks[i].operation, fault.index, m_checks[i].axisSize),
                m_checks[i].tag);
        }
    }
    return outcome;
}

std::vector<Batch::Timing> Batch::readTimings() const
{
    if (m_segments.empty())
        return {};
    std::vector<std::uint64_t> ticks(m_timestampCount);
    check(m_api.vkGetQueryPoolResults(m_device.handle(), m_timestamps, 0, m_timestampCount,
              ticks.size() * sizeof ticks[0], ticks.data(), sizeof ticks[0],
              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read timestamps");
    const auto& adapter = m_device.adapter();
    const auto validBits = ~std::uint64_t{0} >> (64 - adapter.timestampBits);
    const auto ticksAfter = [&](std::uint32_t first) { return (ticks[first + 1] - ticks[first]) & validBits; };
    const auto ownCost = std::min(ticksAfter(0), ticksAfter(1));
    std::vector<Timing> timings;
    for (const auto& [interval, first] : m_segments) {
        const auto elapsed = static_cast<double>(ticksAfter(first) - std::min(ownCost, ticksAfter(first) / 2));
        timings.push_back({m_firstInterval + interval, elapsed * adapter.properties.limits.timestampPeriod / 1e6});
    }
    return timings;
}

} // namespace tensorscope::gpu
