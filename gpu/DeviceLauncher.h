#pragma once

#include "gpu/device/KeptBatches.h"
#include "gpu/device/Pipelines.h"
#include "gpu/kernels/Launcher.h"

namespace tensorscope::gpu {

/// Turns kernels' tensors and dispatches into a device's memory and commands. Not thread-safe, though the tensors
/// that it makes may be dropped on any thread.
class DeviceLauncher final : public Launcher {
public:
    /// The tensors belong to the backend, which must own this launcher.
    DeviceLauncher(Backend& backend, const Device& device, const std::filesystem::path& pipelineCacheFolder);
    ~DeviceLauncher() override;

    const Capabilities& capabilities() const override { return m_device.adapter().capabilities; }
    Tensor allocate(TensorType type) override;
    Tensor send(const Data& data) override;
    /// The same for one value that no kernel will write to, as its memory is shared.
    Tensor sendScalar(const Data& data);
    std::vector<Data> fetch(std::span<const Tensor> tensors) override;
    std::uint64_t addressOf(const Tensor& tensor) const override;
    void launch(const Dispatch& dispatch) override;
    bool knows(const Program& program) const override { return m_pipelines.knows(program); }
    void foresee(const Program& program) override;
    Tiler& tiler() override { return m_tiler; }

    std::size_t fetchedBytes() const { return m_fetchedBytes; }
    Queue& queue() { return m_queue; }
    const Queue& queue() const { return m_queue; }
    /// That of the calling thread's dispatches.
    Timeline& timeline() { return kept() != nullptr ? m_kept->timeline() : m_queue.timeline(); }
    /// From now on the calling thread's dispatches do not run, but go into the result. Null if another thread is at
    /// that.
    std::shared_ptr<KeptBatches> startKeeping();
    void stopKeeping() { m_kept.reset(); }
    /// In the calling thread's rehearsal, launch() only starts compiling its program, and results are undefined.
    void setRehearsing(bool rehearsing) { m_rehearser = rehearsing ? std::this_thread::get_id() : std::thread::id(); }

private:
    Tensor makeTensor(TensorType type, MemoryPool::Use use);
    /// Staging memory for an array to keep as its own; null if it had better have other memory.
    std::shared_ptr<Allocation> lend(std::size_t size);
    KeptBatches* kept() const { return m_keeper == std::this_thread::get_id() ? m_kept.get() : nullptr; }

    Backend& m_backend;
    const Device& m_device;
    Pipelines m_pipelines;
    Queue m_queue;
    GeometryCache m_geometry;
    Tiler m_tiler;
    std::unordered_map<std::uint64_t, std::shared_ptr<const Allocation>> m_scalars; ///< by their bits
    std::vector<Range> m_reads; ///< kept for its capacity
    std::atomic<std::size_t> m_fetchedBytes = 0;
    std::atomic<std::size_t> m_lentBytes = 0;
    std::shared_ptr<KeptBatches> m_kept;
    std::thread::id m_keeper;
    std::thread::id m_rehearser;
};

} // namespace tensorscope::gpu
