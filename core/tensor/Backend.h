#pragma once

#include "core/tensor/Blocks.h"
#include "core/tensor/Error.h"
#include "core/tensor/KernelCall.h"
#include "core/tensor/Precision.h"
#include "core/tensor/Statistics.h"

#include <atomic>
#include <functional>
#include <string>
#include <thread>

namespace tensorscope {

enum class DeviceKind : std::uint8_t { Cpu, DiscreteGpu, IntegratedGpu, VirtualGpu, Software, Meta };

/// "cpu", "discrete", "integrated", "virtual", "software" or "meta".
std::string_view nameOf(DeviceKind kind);

/// Something that can compute.
struct DeviceInfo {
    std::string id; ///< "cpu", "vulkan:0" or "meta"
    std::string name; ///< the hardware's own name
    DeviceKind kind = DeviceKind::Cpu;
    std::size_t memoryBytes = 0; ///< of the heap that holds its tensors; 0 where that is the system's own memory
};

/// Running totals of what a backend was asked to compute.
struct Work {
    std::int64_t kernels = 0;
    std::int64_t delegated = 0; ///< the kernels that it handed to its host
    double flops = 0;
    double bytes = 0; ///< read and written
};

/// A failure that a device found after the call that caused it had returned, such as an index out of range.
class DeferredError : public Error {
public:
    DeferredError(const std::string& message, std::int64_t tag) : Error(message), m_tag(tag) {}
    /// The tag of the interval in which the kernel was recorded, or -1.
    std::int64_t tag() const { return m_tag; }

private:
    std::int64_t m_tag;
};

/// A tensor that Backend::limitMemory() does not allow.
class OverLimit : public Error {
public:
    using Error::Error;
};

/// How long the kernels between Backend::beginInterval() and endInterval() took on the device.
struct Interval {
    std::int64_t tag = 0;
    double milliseconds = 0;
};

/// Computes kernels. Always owned by a shared_ptr, and safe to use from several threads; intervals belong to one.
/// Kernels may run later than they are asked for: whatever returns values waits, and may throw a DeferredError.
class Backend : public std::enable_shared_from_this<Backend> {
public:
    /// The host is the CPU backend that does this one's shape arithmetic; null for one that is its own host.
    Backend(DeviceInfo info, std::shared_ptr<Backend> host);
    virtual ~Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;

    const DeviceInfo& info() const { return m_info; }
    Backend& host() { return m_host ? *m_host : *this; }

    Precision precision() const { return m_precision; }
    /// For the kernels that follow, so not during a run. The host needs the same, as it takes the smallest layers.
    void setPrecision(Precision precision) { m_precision = precision; }

    /// Counts a kernel and computes it: here if supports() says so, else on the host.
    Tensor run(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);
    /// The same in a given precision, whatever the backend's.
    Tensor runIn(Precision precision, const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);
    /// Counts and computes a MatMul or a Conv of 8-bit integers, each less its zero point, as exact int32 sums. The
    /// inputs are the two factors, then their zero points; see Products.h. Empty if the backend has no such kernel.
    Tensor runOnBytes(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);
    /// Any of those.
    Tensor run(const KernelCall& call, std::span<const Tensor> inputs, const TensorType& result);
    Work work() const;
    /// Counts the tensors of random numbers that layers have drawn, here or on a device of which this is the host.
    std::atomic<std::int64_t>& draws() { return host().m_draws; }
    /// The bytes that live buffers hold, and the most that they have held.
    std::size_t liveBytes() const { return m_liveBytes; }
    std::size_t peakBytes() const { return m_peakBytes; }
    /// Makes a kernel fail with OverLimit if its result would take live buffers past so many bytes.
    void limitMemory(std::size_t bytes) { m_limit = bytes; }
    /// Throws OverLimit unless a new tensor of this type would be within that limit.
    void expectRoomFor(const TensorType& type) const;

    /// A buffer with the data's bytes, which may be none.
    virtual std::shared_ptr<Buffer> upload(const Data& data) = 0;
    /// The values of contiguous tensors, which may have offsets and may be empty.
    virtual std::vector<Data> download(std::span<const Tensor> tensors) = 0;
    /// Summaries of tensors of any type and strides, in one wait.
    virtual std::vector<Statistics> statistics(std::span<const Tensor> tensors) = 0;
    /// Counts of the finite values in equal bins from low to high. Values outside fall in the end bins, and all in
    /// the first if high is not above low.
    virtual std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins) = 0;
    /// The float32 values of rows of blocks. By default the host works them out.
    virtual Tensor unpack(const Packed& weight);
    /// Waits for every kernel asked for so far.
    virtual void synchronize() {}
    /// Whether the device has failed for good, with all its tensors. A new backend on it may work.
    virtual bool isLost() const { return false; }

    /// Brackets kernels that belong together, such as a layer's. Intervals do not nest. An untimed one only tags
    /// errors. Compilation, weight packing and a device's idle time do not count.
    virtual void beginInterval(std::int64_t tag, bool timed) = 0;
    virtual void endInterval() = 0;
    /// Until the open interval ends, a long kernel may ask this between its parts, and fails if it says so.
    virtual void cancelWhen(const std::function<bool()>& /*isCancelled*/) {}
    /// Waits, and hands over the timed intervals that have ended since the last call, oldest first.
    virtual std::vector<Interval> takeIntervals() = 0;

    /// Whether runs on it may be recorded and replayed.
    virtual bool takesPlans() const { return false; }
    /// Whether their kernels are then fused, for which it needs runChain().
    virtual bool fuses() const { return takesPlans(); }
    /// Shows it the calling thread's kernels until stopObserving(). False if there is an observer already.
    bool observe(KernelObserver& observer);
    void stopObserving();
    /// The calling thread's; null if it has none.
    KernelObserver* observer() const { return m_observedThread == std::this_thread::get_id() ? m_observer : nullptr; }
    virtual Tensor runChain(const Chain& chain, std::span<const Tensor> inputs, const TensorType& result);
    /// A kernel and its epilogue at once, with the bits that they give in turn. Empty if the backend does not join
    /// them.
    virtual Tensor runWithEpilogue(
        const KernelCall& call, std::span<const Tensor> inputs, const TensorType& result, const Epilogue& epilogue);
    /// Calls `work` with stand-ins for the inputs, once or more, and keeps the kernels that it last asks for without
    /// running them. Null if the backend would gain nothing by that, or cannot keep one of them.
    using KeptWork = std::function<void(std::span<const Tensor>)>;
    virtual std::unique_ptr<KeptCommands> keep(std::span<const Tensor> inputs, const KeptWork& work);

protected:
    /// Whether compute() can do this kernel for these types and sizes.
    virtual bool supports(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) const;
    /// The result, which is never empty, in a new buffer. It is dense, but its axes may lie in any order, except that
    /// a Copy is row-major.
    virtual Tensor compute(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) = 0;
    /// The same for a float32 product in Precision::Half. By default it goes through copies in float16.
    virtual Tensor computeInHalf(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);
    /// The same for runOnBytes(). By default the result is empty.
    virtual Tensor computeOnBytes(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);
    /// Float32 x [M, K] times the transpose of N rows of blocks. If the result is empty, as by default, the rows are
    /// unpacked part by part.
    virtual Tensor computeOnBlocks(const Tensor& x, const Packed& weight, Precision precision);
    /// As overwrite(). By default it gives a changed copy.
    virtual Tensor computeInPlace(const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start);

    /// The same view of a copy of a tensor's whole buffer on the host. It takes neither a kernel nor memory here.
    Tensor viewOnHost(const Tensor& tensor);
    /// Starts work() and peakBytes() afresh.
    void forgetWork();

private:
    friend class Buffer;

    Tensor runUnobserved(const KernelCall& call, std::span<const Tensor> inputs, const TensorType& result);
    Tensor runOnPacked(
        Precision precision, const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);
    void count(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result);

    DeviceInfo m_info;
    std::shared_ptr<Backend> m_host;
    std::atomic<Precision> m_precision = Precision::Full;
    std::atomic<std::int64_t> m_kernels = 0;
    std::atomic<std::int64_t> m_delegated = 0;
    std::atomic<std::int64_t> m_draws = 0;
    std::atomic<double> m_flops = 0;
    std::atomic<double> m_bytes = 0;
    std::atomic<std::size_t> m_liveBytes = 0;
    std::atomic<std::size_t> m_peakBytes = 0;
    std::atomic<std::size_t> m_limit = SIZE_MAX;
    std::atomic<std::thread::id> m_observedThread;
    KernelObserver* m_observer = nullptr; ///< that thread alone uses it
};

} // namespace tensorscope
