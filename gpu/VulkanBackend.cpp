#include "gpu/VulkanBackend.h"

#include "core/tensor/Packed.h"
#include "gpu/DeviceLauncher.h"
#include "gpu/SelfTest.h"
#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Summaries.h"

namespace tensorscope {
namespace {

class VulkanBackend final : public Backend {
public:
    VulkanBackend(std::unique_ptr<gpu::Device> device, const VulkanOptions& options, std::shared_ptr<Backend> host)
        : Backend(device->adapter().info, std::move(host)), m_device(std::move(device)),
          m_launcher(*this, *m_device, options.pipelineCacheFolder),
          m_fuses(options.alwaysFuses || info().kind != DeviceKind::Software)
    {
    }

    void expectRightAnswers()
    {
        // A rehearsal has the shaders compiled side by side, which takes a fraction of the time.
        m_launcher.setRehearsing(true);
        gpu::rehearseSelfTest(*this);
        m_launcher.setRehearsing(false);
        if (const auto wrong = gpu::firstWrongAnswerOf(*this); !wrong.empty())
            fail("{} failed its self-test of {}; update its driver, or use the CPU", info().name, wrong);
        forgetWork();
    }

    std::shared_ptr<Buffer> upload(const Data& data) override
    {
        const std::scoped_lock lock(m_mutex);
        return (data.size() == 1 ? m_launcher.sendScalar(data) : m_launcher.send(data)).buffer();
    }

    std::vector<Data> download(std::span<const Tensor> tensors) override
    {
        const std::scoped_lock lock(m_mutex);
        return m_launcher.fetch(tensors);
    }

    std::vector<Statistics> statistics(std::span<const Tensor> tensors) override
    {
        std::vector<Tensor> here;
        std::ranges::copy_if(tensors, std::back_inserter(here), [&](const Tensor& x) { return canSummarise(x); });
        std::vector<Statistics> computed;
        try {
            const std::scoped_lock lock(m_mutex);
            computed = gpu::statisticsOf(m_launcher, here);
        } catch (const OutOfMemory&) {
            // A run summarises its tensors before it drops them, so this must work on a full device.
            for (const auto& tensor : here)
                computed.push_back(statisticsOnHost(tensor));
        }

        std::vector<Statistics> all;
        for (auto next = computed.begin(); const auto& tensor : tensors)
            all.push_back(canSummarise(tensor) ? *next++
                    : isPacked(tensor)         ? statisticsOfPacked(tensor)
                                               : statisticsOnHost(tensor));
        return all;
    }

    std::vector<std::int64_t> histogram(const Tensor& tensor, double low, double high, int bins) override
    {
        if (isPacked(tensor))
            return histogramOfPacked(tensor, low, high, bins);
        if (!canSummarise(tensor))
            return host().histogram(tensor.to(host()), low, high, bins);
        const std::scoped_lock lock(m_mutex);
        return gpu::histogramOf(m_launcher, tensor, low, high, bins);
    }

    Tensor unpack(const Packed& weight) override
    {
        if (!gpu::canRead(weight))
            return Backend::unpack(weight);
        const std::scoped_lock lock(m_mutex);
        return gpu::unpack(m_launcher, weight, DType::Float32);
    }

    bool takesPlans() const override { return true; }
    bool fuses() const override { return m_fuses; }

    Tensor runChain(const Chain& chain, std::span<const Tensor> inputs, const TensorType& result) override
    {
        expectRoomFor(result);
        const std::scoped_lock lock(m_mutex);
        return gpu::compute(m_launcher, chain, inputs, result);
    }

    Tensor runWithEpilogue(const KernelCall& call, std::span<const Tensor> inputs, const TensorType& result,
        const Epilogue& epilogue) override
    {
        expectRoomFor(result);
        const std::scoped_lock lock(m_mutex);
        return gpu::runWithEpilogue(m_launcher, call, inputs, result, epilogue);
    }

    std::unique_ptr<KeptCommands> keep(std::span<const Tensor> inputs, const KeptWork& work) override
    {
        std::vector<Tensor> own;
        for (const std::scoped_lock lock(m_mutex); const auto& input : inputs)
            own.push_back(input.over(m_launcher.allocate(wholeBufferOf(input).type()).buffer()));
        // A rehearsal has the chains' pipelines compiled side by side.
        auto batches = batchesOf([&] { work(own); }, true) ? batchesOf([&] { work(own); }, false) : nullptr;
        if (!batches)
            return nullptr;
        return std::make_unique<Kept>(
            std::static_pointer_cast<VulkanBackend>(shared_from_this()), std::move(own), std::move(batches));
    }

    void synchronize() override
    {
        const std::scoped_lock lock(m_mutex);
        m_launcher.queue().synchronize();
    }

    std::size_t downloadedBytes() const { return m_launcher.fetchedBytes(); }

    bool isLost() const override { return m_launcher.queue().hasFailed(); }

    void beginInterval(std::int64_t tag, bool timed) override
    {
        const std::scoped_lock lock(m_mutex);
        m_launcher.timeline().begin(tag, timed);
    }

    void endInterval() override
    {
        const std::scoped_lock lock(m_mutex);
        m_launcher.timeline().end();
    }

    void cancelWhen(const std::function<bool()>& isCancelled) override
    {
        const std::scoped_lock lock(m_mutex);
        m_launcher.timeline().cancelWhen(isCancelled);
    }

    std::vector<Interval> takeIntervals() override
    {
        const std::scoped_lock lock(m_mutex);
        m_launcher.queue().synchronize();
        return m_launcher.queue().timeline().take();
    }

protected:
    bool supports(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) const override
    {
        return gpu::canCompute(m_launcher.capabilities(), kernel, inputs, result);
    }

    Tensor compute(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) override
    {
        const std::scoped_lock lock(m_mutex);
        return std::visit([&](const auto& which) { return gpu::compute(m_launcher, which, inputs, result); }, kernel);
    }

    Tensor computeInHalf(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) override
    {
        const std::scoped_lock lock(m_mutex);
        return gpu::multiply(m_launcher, {kernel, KernelCall::Way::Half}, inputs, result, nullptr);
    }

    Tensor computeOnBytes(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result) override
    {
        const std::scoped_lock lock(m_mutex);
        return gpu::computeOnBytes(m_launcher, kernel, inputs, result);
    }

    Tensor computeOnBlocks(const Tensor& x, const Packed& weight, Precision precision) override
    {
        const std::scoped_lock lock(m_mutex);
        return gpu::multiplyByBlocks(m_launcher, x, weight, precision, nullptr);
    }

    Tensor computeInPlace(const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start) override
    {
        const std::scoped_lock lock(m_mutex);
        gpu::overwrite(m_launcher, x, part, axis, start);
        return x;
    }

private:
    /// The dispatches know their inputs by address, so each run's are copied there.
    class Kept final : public KeptCommands {
    public:
        Kept(std::shared_ptr<VulkanBackend> backend, std::vector<Tensor> inputs,
            std::shared_ptr<gpu::KeptBatches> batches)
            : m_backend(std::move(backend)), m_inputs(std::move(inputs)), m_batches(std::move(batches))
        {
        }

        bool run(std::span<const Tensor> inputs, const std::function<bool()>& isCancelled) override
        {
            const std::scoped_lock lock(m_backend->m_mutex);
            for (std::size_t i = 0; i < inputs.size(); ++i)
                gpu::place(m_backend->m_launcher, wholeBufferOf(inputs[i]), wholeBufferOf(m_inputs[i]));
            return m_batches->submit(isCancelled);
        }

    private:
        std::shared_ptr<VulkanBackend> m_backend;
        std::vector<Tensor> m_inputs;
        std::shared_ptr<gpu::KeptBatches> m_batches;
    };

    /// Null if the work cannot be kept.
    std::shared_ptr<gpu::KeptBatches> batchesOf(const std::function<void()>& work, bool isRehearsal)
    {
        std::unique_lock lock(m_mutex);
        auto batches = m_launcher.startKeeping();
        if (!batches)
            return nullptr;
        m_launcher.setRehearsing(isRehearsal);
        lock.unlock();
        const auto stop = [&] {
            lock.lock();
            m_launcher.setRehearsing(false);
            m_launcher.stopKeeping();
        };
        try {
            work();
        } catch (const gpu::NotKeepable&) {
            stop();
            return nullptr;
        } catch (...) {
            stop();
            throw;
        }
        stop();
        batches->close();
        return batches;
    }

    bool canSummarise(const Tensor& tensor) const
    {
        return !isPacked(tensor) && gpu::canSummarise(m_launcher.capabilities(), tensor);
    }
    Statistics statisticsOnHost(const Tensor& tensor)
    {
        return host().statistics(std::array{viewOnHost(tensor)}).front();
    }

    std::unique_ptr<gpu::Device> m_device;
    std::mutex m_mutex;
    gpu::DeviceLauncher m_launcher;
    bool m_fuses;
};

} // namespace

std::vector<DeviceInfo> vulkanDevices()
{
    try {
        const gpu::Instance instance;
        std::vector<DeviceInfo> devices;
        for (const auto& adapter : instance.adapters())
            devices.push_back(adapter.info);
        return devices;
    } catch (const Error&) {
        return {};
    }
}

std::size_t bytesDownloadedFrom(const Backend& vulkan)
{
    return dynamic_cast<const VulkanBackend&>(vulkan).downloadedBytes();
}

std::shared_ptr<Backend> makeVulkanBackend(const VulkanOptions& options, std::shared_ptr<Backend> host)
{
    if (!host)
        throw std::invalid_argument("a Vulkan backend needs a host");
    auto device = std::make_unique<gpu::Device>(options.onValidationMessage, options.device, options.plainShaders);
    const gpu::SelfTestRecord record(device->adapter(), options.pipelineCacheFolder);
    auto backend = std::make_shared<VulkanBackend>(std::move(device), options, std::move(host));
    if (!record.hasPassed()) {
        backend->expectRightAnswers();
        record.notePass();
    }
    return backend;
}

} // namespace tensorscope
