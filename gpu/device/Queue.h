#pragma once

#include "gpu/device/Batch.h"
#include "gpu/device/Timeline.h"

#include <atomic>
#include <deque>

namespace tensorscope::gpu {

/// Orders all work on a device: fills batches, submits them while more are recorded, and owns the memory they use.
/// Not thread-safe. Once the device has failed, every call that needs it fails with the same message.
class Queue {
public:
    /// Bytes on the device and where they are to go.
    struct Download {
        const Allocation* source = nullptr;
        VkDeviceSize offset = 0;
        std::span<std::byte> target;
        /// If it is set, the target is this staging memory, and so the device writes straight to it.
        const Allocation* direct = nullptr;
    };

    explicit Queue(const Device& device);
    ~Queue();

    /// If memory is short, waits and returns unused blocks before it fails.
    Allocation allocate(MemoryPool::Use use, VkDeviceSize size);
    /// Copies without waiting, to memory for Uploads that no dispatch of the open batch reads.
    void upload(std::span<const std::byte> bytes, const Allocation& target, VkDeviceSize offset = 0);
    /// Submits the open batch unless a dispatch that fills this share of one still fits into it.
    void makeRoomFor(double share);
    /// Submits, and waits for all batches but the latest, so that little work is left if no more follows.
    void catchUp();
    /// Where the next dispatch is to report an index out of range.
    VkDeviceAddress watch(std::string_view operation, std::int64_t axisSize);
    void dispatch(const Command& command);
    /// Copies, and does what synchronize() does.
    void download(std::span<const Download> downloads);
    /// Sends the open batch to the device.
    void submit();
    /// An empty batch that belongs to the caller, and can be submitted again and again.
    std::unique_ptr<Batch> batchToKeep();
    /// Sends such a one after the open batch. If it is still running, this waits for that.
    void submit(std::shared_ptr<Batch> kept, std::uint64_t firstInterval);
    /// Waits for everything, and throws the first fault since the last call.
    void synchronize();

    /// Whether the device has failed. Any thread may ask.
    bool hasFailed() const { return m_hasFailed; }
    Timeline& timeline() { return m_timeline; }

private:
    Batch& openBatch();
    void makeRoomToRun();
    void finishOldest();
    void drain();
    [[noreturn]] void failForGood(const Error& error);
    void trim(std::chrono::seconds unusedFor);

    const Device& m_device;
    MemoryPool m_results;
    MemoryPool m_uploads;
    MemoryPool m_staging;
    Timeline m_timeline;
    std::shared_ptr<Batch> m_open;
    std::deque<std::shared_ptr<Batch>> m_running;
    std::vector<std::shared_ptr<Batch>> m_spare;
    std::uint32_t m_batchSize;
    std::optional<DeferredError> m_fault;
    std::optional<Error> m_failure;
    std::atomic<bool> m_hasFailed = false;
};

} // namespace tensorscope::gpu
