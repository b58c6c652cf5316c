#pragma once

#include "gpu/device/Hazards.h"
#include "gpu/device/MemoryPool.h"
#include "gpu/device/Shaders.h"

namespace tensorscope::gpu {

/// A dispatch, in Vulkan's terms.
struct Command {
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    VkDescriptorSet geometry = VK_NULL_HANDLE;
    std::uint32_t geometryOffset = 0;
    std::span<const std::byte> pushConstants;
    std::uint32_t groups = 0;
    std::span<const Range> reads;
    Range write;
    bool sharesResult = false;
    double share = 0; ///< of a batch
};

/// What to tell the user if a dispatch finds an index out of range.
struct IndexCheck {
    std::string_view operation;
    std::int64_t axisSize = 0;
    std::int64_t tag = -1;
};

/// One submission: uploads first, then dispatches, then downloads. It is used again once the device has finished it.
class Batch {
public:
    static constexpr std::uint32_t mostDispatches = 128;
    /// The bytes that a batch needs on the host for its dispatches to report faults in.
    static constexpr std::size_t faultBytes = std::size_t{16} * mostDispatches;

    /// A part of an interval, which the caller numbers.
    struct Timing {
        std::uint64_t interval = 0;
        double milliseconds = 0;
    };
    struct Outcome {
        std::vector<Timing> timings;
        std::optional<DeferredError> fault;
    };

    Batch(const Device& device, Allocation faults);

    /// One that is kept can be submitted again and again; it has only dispatches.
    void begin(bool isKept = false);
    /// Copies from staging memory, which is kept until the batch has finished, ahead of every dispatch.
    void upload(Allocation staging, const Allocation& target, VkDeviceSize offset, VkDeviceSize size);
    /// Where the next dispatch is to report an index out of range.
    VkDeviceAddress watch(const IndexCheck& indexCheck);
    /// Records a dispatch, whose time counts towards an interval if one is given.
    void dispatch(const Command& command, std::optional<std::uint64_t> interval);
    /// Copies into staging memory. Only more downloads may follow.
    void download(const Allocation& source, VkDeviceSize offset, const Allocation& staging, VkDeviceSize size);
    /// After that it takes no more.
    void close();
    /// It must be closed, and not be running. The numbers of its intervals count from the given one.
    void submit(std::uint64_t firstInterval = 0);

    bool isKept() const { return m_isKept; }
    std::uint32_t dispatchCount() const { return m_dispatches; }
    /// The share of it that its dispatches fill, by their estimated work.
    double load() const { return m_load; }
    VkDeviceSize stagedBytes() const { return m_stagedBytes; }
    bool isFinished() const;
    /// Waits for the device.
    Outcome finish();

private:
    /// An interval's dispatches lie between one timestamp and the next.
    struct Segment {
        std::uint64_t interval = 0;
        std::uint32_t firstTimestamp = 0;
    };

    void open(VkCommandBuffer commands) const;
    void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to) const;
    void writeTimestamp();
    void enterInterval(std::optional<std::uint64_t> interval);
    std::vector<Timing> readTimings() const;

    const Device& m_device;
    const Api& m_api;
    Allocation m_faults;
    Owned<VkCommandPool> m_pool;
    Owned<VkFence> m_fence;
    Owned<VkQueryPool> m_timestamps;
    VkCommandBuffer m_uploads = VK_NULL_HANDLE;
    VkCommandBuffer m_commands = VK_NULL_HANDLE;

    bool m_isKept = false;
    std::uint64_t m_firstInterval = 0;
    Hazards m_hazards;
    VkPipeline m_bound = VK_NULL_HANDLE;
    std::uint32_t m_dispatches = 0;
    double m_load = 0;
    bool m_downloading = false;
    std::vector<Allocation> m_staging;
    VkDeviceSize m_stagedBytes = 0;
    std::vector<IndexCheck> m_checks;
    std::optional<std::uint64_t> m_interval;
    std::vector<Segment> m_segments;
    std::uint32_t m_timestampCount = 0;
};

} // namespace tensorscope::gpu
