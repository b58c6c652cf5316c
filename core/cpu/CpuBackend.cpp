#include "core/cpu/CpuBackend.h"

#include "core/cpu/Crowding.h"
#include "core/cpu/InPlaceChain.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Processor.h"
#include "core/cpu/Summaries.h"
#include "core/cpu/onednn/OneDnn.h"
#include "core/cpu/quantised/Bytes.h"
#include "core/system/System.h"
#include "core/tensor/Cost.h"
#include "core/tensor/Operations.h"
#include "core/tensor/Packed.h"

#include <algorithm>
#include <mutex>
#include <thread>

namespace tensorscope {
namespace {

using Clock = std::chrono::steady_clock;

/// Threads cost microseconds to wake, and on a busy machine milliseconds to wait for, so a kernel that one of them
/// finishes in a few tens of microseconds stays on it.
bool isWorthSharing(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& type)
{
    constexpr double leastProductFlops = 2e6;
    constexpr double leastOtherFlops = 5e4;
    constexpr double leastBytes = 4e5;
    const bool isProduct = std::holds_alternative<primitive::MatMul>(kernel)
        || std::holds_alternative<primitive::Conv>(kernel) || std::holds_alternative<primitive::ConvTranspose>(kernel);
    return flopsOf(kernel, inputs, type) >= (isProduct ? leastProductFlops : leastOtherFlops)
        || bytesOf(kernel, inputs, type) >= leastBytes;
}

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(int threads)
        : Backend({"cpu", cpu::processorName(), DeviceKind::Cpu}, nullptr), m_threads(threads), m_crowding(threads)
    {
    }

    std::shared_ptr<Buffer> upload(const Data& data) override
    {
        return std::make_shared<cpu::HostBuffer>(shared_from_this(), data.storage(), data.byteCount());
    }

    std::vector<Data> download(std::span<const Tensor> tensors) override
    {
        std::vector<Data> arrays;
        for (const auto& tensor : tensors) {
            std::shared_ptr<std::byte> bytes(cpu::bufferOf(tensor).bytes(), cpu::bytesOf(tensor));
            arrays.emplace_back(tensor.dtype(), tensor.shape(), std::move(bytes));
        }
        return arrays;
    }

    std::vector<Statistics> statistics(std::span<const Tensor> tensors) override
    {
        const cpu::ThreadLimit limit(m_threads);
        std::vector<Statistics> summaries;
        for (const auto& tensor : tensors)
            summaries.push_back(isPacked(tensor) ? statisticsOfPacked(tensor) : cpu::statisticsOf(tensor));
        return summaries;
    }

    std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins) override
    {
        const cpu::ThreadLimit limit(m_threads);
        return isPacked(tensor) ? histogramOfPacked(tensor, low, high, bins)
                                : cpu::histogramOf(tensor, low, high, bins);
    }

    Tensor unpack(const Packed& weight) override
    {
        return timed(true, [&](cpu::Workspace& work) { return cpu::unpack(weight, work); });
    }

    bool takesPlans() const override { return true; }

    Tensor runChain(const Chain& chain, std::span<const Tensor> inputs, const TensorType& type) override
    {
        expectRoomFor(type);
        return timed(isWorthSharing(primitive::Ternary{TernaryOp::MultiplyAdd}, inputs, type),
            [&](cpu::Workspace& work) { return cpu::compute(chain, inputs, type, work); });
    }

    Tensor runWithEpilogue(const KernelCall& call, std::span<const Tensor> inputs, const TensorType& type,
        const Epilogue& epilogue) override
    {
        const bool isPlain = call.way == KernelCall::Way::Full && std::ranges::none_of(inputs, isPacked);
        const auto chain = isPlain ? cpu::InPlaceChain::of(epilogue) : std::nullopt;
        if (!chain)
            return {};
        expectRoomFor(type);
        return timed(isWorthSharing(call.kernel, inputs, type), [&](cpu::Workspace& work) {
            const auto compute = [&](const auto& kernel) {
                if constexpr (requires { cpu::compute(kernel, inputs, type, work, &*chain); }) {
                    return cpu::compute(kernel, inputs, type, work, &*chain);
                } else {
                    auto result = cpu::compute(kernel, inputs, type, work);
                    chain->applyToAll(result);
                    return result;
                }
            };
            return std::visit(compute, call.kernel);
        });
    }

    void beginInterval(std::int64_t tag, bool timed) override
    {
        const std::scoped_lock lock(m_mutex);
        m_open = {tag, 0};
        m_timedThread = timed ? std::this_thread::get_id() : std::thread::id();
    }

    void endInterval() override
    {
        const std::scoped_lock lock(m_mutex);
        if (std::exchange(m_timedThread, {}) != std::thread::id())
            m_ended.push_back(m_open);
    }

    std::vector<Interval> takeIntervals() override
    {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_ended, {});
    }

protected:
    Tensor compute(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& type) override
    {
        return timed(isWorthSharing(kernel, inputs, type), [&](cpu::Workspace& work) {
            return std::visit([&](const auto& which) { return cpu::compute(which, inputs, type, work); }, kernel);
        });
    }

    Tensor computeOnBytes(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& type) override
    {
        return timed(true, [&](cpu::Workspace& work) { return cpu::computeOnBytes(kernel, inputs, type, work); });
    }

    Tensor computeOnBlocks(const Tensor& x, const Packed& weight, Precision precision) override
    {
        if (x.size(0) > mostRowsInPlace)
            return {};
        const auto rounded = [&](const Tensor& y) {
            return precision == Precision::Half ? cast(cast(y, DType::Float16), DType::Float32) : y;
        };
        const auto rows = contiguous(rounded(x));
        return rounded(timed(true, [&](cpu::Workspace& work) { return cpu::multiplyByBlocks(rows, weight, work); }));
    }

    Tensor computeInPlace(const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start) override
    {
        return timed(isWorthSharing(primitive::Copy{}, {&part, 1}, part.type()), [&](cpu::Workspace&) {
            cpu::overwrite(x, part, axis, start);
            return x;
        });
    }

private:
    template <typename Job>
    Tensor timed(bool isShared, const Job& job)
    {
        // Among other programs, the wall's clock would count their turns. No thread spins then, so this one's own
        // time is that of its share of the work.
        const bool byOwnTime = m_crowding.check() && isTimed();
        const auto start = Clock::now();
        const auto busyBefore = byOwnTime ? host_system::threadTime() : Clock::duration();
        const cpu::ThreadLimit limit(isShared ? m_threads : 1);
        cpu::Workspace work{*this, *m_memory, m_oneDnn, m_packing};
        auto result = job(work);
        const std::chrono::duration<double, std::milli> whole = Clock::now() - start;
        const auto busyShare = byOwnTime ? std::min(1.0, (host_system::threadTime() - busyBefore) / whole) : 1;
        const std::chrono::duration<double, std::milli> elapsed = (whole - work.preparation) * busyShare;
        const std::scoped_lock lock(m_mutex);
        if (m_timedThread == std::this_thread::get_id())
            m_open.milliseconds += elapsed.count();
        return result;
    }

    bool isTimed()
    {
        const std::scoped_lock lock(m_mutex);
        return m_timedThread == std::this_thread::get_id();
    }

    int m_threads;
    cpu::Crowding m_crowding;
    std::shared_ptr<cpu::MemoryPool> m_memory = std::make_shared<cpu::MemoryPool>();
    cpu::OneDnn m_oneDnn;
    std::mutex m_packing;

    std::mutex m_mutex;
    std::thread::id m_timedThread; ///< whose kernels count towards the open interval
    Interval m_open;
    std::vector<Interval> m_ended;
};

} // namespace

std::shared_ptr<Backend> makeCpuBackend(int threads)
{
    constexpr int mostThreads = 1024;
    if (threads < 0 || threads > mostThreads)
        fail("cannot compute with {} threads; choose from 1 to {}", threads, mostThreads);
    return std::make_shared<CpuBackend>(threads > 0 ? threads : cpu::coreCount());
}

} // namespace tensorscope
