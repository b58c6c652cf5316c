#include "gpu/device/Queue.h"

namespace tensorscope::gpu {

namespace {

/// The first batch after a wait is short, so that the device starts early. Each next one is twice as long, up to the
/// usual size, and goes past that only while the device has other work.
constexpr std::uint32_t firstBatchSize = 4;
constexpr std::uint32_t usualBatchSize = 32;
constexpr std::size_t mostRunningBatches = 8;
/// Transfers go in pieces, which bounds the memory pinned on the host.
constexpr std::size_t largestPiece = std::size_t{16} << 20U;
/// How long an unused block is kept for the next run.
constexpr std::chrono::seconds blockLifetime{10};

} // namespace

Queue::Queue(const Device& device)
    : m_device(device), m_results(device, MemoryPool::Use::Results), m_uploads(device, MemoryPool::Use::Uploads),
      m_staging(device, MemoryPool::Use::Staging), m_batchSize(firstBatchSize)
{
}

Queue::~Queue()
{
    if (!m_running.empty())
        m_device.api().vkDeviceWaitIdle(m_device.handle());
}

Allocation Queue::allocate(MemoryPool::Use use, VkDeviceSize size)
{
    auto& pool = use == MemoryPool::Use::Results ? m_results : use == MemoryPool::Use::Uploads ? m_uploads : m_staging;
    const auto& adapter = m_device.adapter();
    const auto megabytes = [](VkDeviceSize bytes) { return static_cast<double>(bytes) / 1e6; };
    if (size > adapter.largestAllocation) {
        fail("{} is out of memory: it cannot allocate {:.1f} MB at once, as its buffers hold at most {:.1f} MB; try a "
             "smaller input, or use the CPU",
            adapter.info.name, megabytes(size), megabytes(adapter.largestAllocation));
    }
    auto allocation = pool.tryAllocate(size);
    if (!allocation) {
        drain();
        trim({});
        allocation = pool.tryAllocate(size);
    }
    if (!allocation) {
        throw OutOfMemory(
            fmt::format("{} is out of memory: it cannot allocate {:.1f} MB more; try a smaller input, or use the CPU",
                adapter.info.name, megabytes(size)));
    }
    return allocation;
}

void Queue::upload(std::span<const std::byte> bytes, const Allocation& target, VkDeviceSize offset)
{
    for (std::size_t done = 0; done < bytes.size(); done += largestPiece) {
        const auto size = std::min(largestPiece, bytes.size() - done);
        auto staging = allocate(MemoryPool::Use::Staging, size);
        std::memcpy(staging.bytes(), bytes.data() + done, size);
        openBatch().upload(std::move(staging), target, offset + done, size);
        if (m_open->stagedBytes() >= largestPiece)
            submit();
    }
}

void Queue::makeRoomFor(double share)
{
    if (m_open && m_open->dispatchCount() > 0 && m_open->load() + share > 1)
        submit();
}

void Queue::catchUp()
{
    submit();
    while (m_running.size() > 1)
        finishOldest();
}

VkDeviceAddress Queue::watch(std::string_view operation, std::int64_t axisSize)
{
    return openBatch().watch({operation, axisSize, m_timeline.tag()});
}

void Queue::dispatch(const Command& command)
{
    openBatch().dispatch(command, m_timeline.timedInterval());
    const auto count = m_open->dispatchCount();
    const auto isBusy = [&] { return m_running.size() > 1 && !m_running[m_running.size() - 2]->isFinished(); };
    if (count == Batch::mostDispatches || (count % m_batchSize == 0 && !isBusy())) {
        submit();
        m_batchSize = std::min(2 * m_batchSize, usualBatchSize);
    }
}

void Queue::download(std::span<const Download> downloads)
{
    std::vector<std::pair<Allocation, std::span<std::byte>>> pieces;
    std::size_t staged = 0;
    const auto collect = [&] {
        drain();
        for (const auto& [staging, target] : pieces)
            std::memcpy(target.data(), staging.bytes(), target.size());
        pieces.clear();
        staged = 0;
    };
    for (const auto& [source, offset, target, direct] : downloads) {
        if (direct != nullptr)
            openBatch().download(*source, offset, *direct, target.size());
        for (std::size_t done = 0; direct == nullptr && done < target.size(); done += largestPiece) {
            const auto size = std::min(largestPiece, target.size() - done);
            if (staged + size > 4 * largestPiece)
                collect();
            pieces.emplace_back(allocate(MemoryPool::Use::Staging, size), target.subspan(done, size));
            openBatch().download(*source, offset + done, pieces.back().first, size);
            staged += size;
        }
    }
    collect();
    synchronize();
}

Batch& Queue::openBatch()
{
    if (m_failure)
        throw Error(*m_failure);
    if (m_open)
        return *m_open;
    makeRoomToRun();
    if (m_spare.empty()) {
        auto faults = allocate(MemoryPool::Use::Staging, Batch::faultBytes);
        m_spare.push_back(std::make_shared<Batch>(m_device, std::move(faults)));
    }
    m_spare.back()->begin();
    m_open = std::move(m_spare.back());
    m_spare.pop_back();
    return *m_open;
}

void Queue::submit()
{
    if (m_failure)
        throw Error(*m_failure);
    if (m_open) {
        try {
            m_open->close();
            m_open->submit();
        } catch (const Error& error) {
            failForGood(error);
        }
        m_running.push_back(std::move(m_open));
    }
    m_uploads.recycle();
}

std::unique_ptr<Batch> Queue::batchToKeep()
{
    auto batch = std::make_unique<Batch>(m_device, allocate(MemoryPool::Use::Staging, Batch::faultBytes));
    batch->begin(true);
    return batch;
}

void Queue::submit(std::shared_ptr<Batch> kept, std::uint64_t firstInterval)
{
    submit();
    makeRoomToRun();
    while (std::ranges::count(m_running, kept) > 0)
        finishOldest();
    try {
        kept->submit(firstInterval);
    } catch (const Error& error) {
        failForGood(error);
    }
    m_running.push_back(std::move(kept));
}

void Queue::makeRoomToRun()
{
    while (!m_running.empty() && (m_running.size() >= mostRunningBatches || m_running.front()->isFinished()))
        finishOldest();
}

void Queue::finishOldest()
{
    try {
        auto [timings, fault] = m_running.front()->finish();
        for (const auto& [interval, milliseconds] : timings)
            m_timeline.add(interval, milliseconds);
        if (!m_fault)
            m_fault = std::move(fault);
    } catch (const Error& error) {
        failForGood(error);
    }
    if (!m_running.front()->isKept())
        m_spare.push_back(std::move(m_running.front()));
    m_running.pop_front();
}

/// It is thrown as a plain Error, since no amount of freed memory will mend it.
void Queue::failForGood(const Error& error)
{
    m_failure = error;
    m_hasFailed = true;
    throw Error(error);
}

void Queue::drain()
{
    submit();
    while (!m_running.empty())
        finishOldest();
    m_batchSize = firstBatchSize;
}

void Queue::trim(std::chrono::seconds unusedFor)
{
    for (auto* pool : {&m_results, &m_uploads, &m_staging})
        pool->trim(unusedFor);
}

void Queue::synchronize()
{
    drain();
    trim(blockLifetime);
    if (const auto fault = std::exchange(m_fault, {}))
        throw DeferredError(*fault);
}

} // namespace tensorscope::gpu
