#include "core/tensor/Backend.h"

#include "core/tensor/Cost.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Packed.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tensorscope {
namespace {

using Way = KernelCall::Way;

bool isProduct(const Kernel& kernel)
{
    using namespace primitive;
    return std::holds_alternative<MatMul>(kernel) || std::holds_alternative<Conv>(kernel)
        || std::holds_alternative<ConvTranspose>(kernel) || std::holds_alternative<ConvWeightGradient>(kernel);
}

} // namespace

std::string_view nameOf(DeviceKind kind)
{
    constexpr std::array<std::string_view, 6> names{"cpu", "discrete", "integrated", "virtual", "software", "meta"};
    return names[static_cast<std::size_t>(kind)];
}

Backend::Backend(DeviceInfo info, std::shared_ptr<Backend> host) : m_info(std::move(info)), m_host(std::move(host)) {}

Tensor Backend::run(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    const auto* product = std::get_if<primitive::MatMul>(&kernel);
    return runIn(product != nullptr && product->unrounded ? Precision::Full : precision(), kernel, inputs, result);
}

Tensor Backend::runIn(
    Precision precision, const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    return run(KernelCall{kernel, precision == Precision::Half ? Way::Half : Way::Full}, inputs, result);
}

Tensor Backend::runOnBytes(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    if (elementCount(result.shape) == 0 || !supports(kernel, inputs, result))
        return {};
    return run(KernelCall{kernel, Way::OnBytes}, inputs, result);
}

Tensor Backend::run(const KernelCall& call, std::span<const Tensor> inputs, const TensorType& result)
{
    if (elementCount(result.shape) == 0)
        return Tensor::from(Data(result.dtype, result.shape), *this);
    if (observer() == nullptr)
        return runUnobserved(call, inputs, result);
    // One kernel may be made of others, which a replay then makes again.
    const auto resume = [this](KernelObserver* paused) { m_observer = paused; };
    const std::unique_ptr<KernelObserver, decltype(resume)> paused(std::exchange(m_observer, nullptr), resume);
    auto computed = runUnobserved(call, inputs, result);
    if (computed)
        paused->computed(call, inputs, computed);
    return computed;
}

Tensor Backend::runUnobserved(const KernelCall& call, std::span<const Tensor> inputs, const TensorType& result)
{
    const auto& kernel = call.kernel;
    if (call.way == Way::InPlace)
        return computeInPlace(inputs[0], inputs[1], std::get<primitive::Concat>(kernel).axis, inputs[2]);
    expectRoomFor(result);
    if (call.way == Way::OnBytes) {
        auto sums = computeOnBytes(kernel, inputs, result);
        if (sums)
            count(kernel, inputs.first(2), result);
        return sums;
    }
    const auto precision = call.way == Way::Half ? Precision::Half : Precision::Full;
    if (std::ranges::any_of(inputs, isPacked))
        return runOnPacked(precision, kernel, inputs, result);
    count(kernel, inputs, result);
    const bool inHalf = precision == Precision::Half && result.dtype == DType::Float32 && isProduct(kernel);
    const auto computeOn = [&](Backend& backend, std::span<const Tensor> operands) {
        return inHalf ? backend.computeInHalf(kernel, operands, result) : backend.compute(kernel, operands, result);
    };
    if (!m_host || supports(kernel, inputs, result))
        return computeOn(*this, inputs);

    ++m_delegated;
    std::vector<Tensor> onHost;
    for (const auto& input : inputs)
        onHost.push_back(viewOnHost(input));
    return Tensor::from(computeOn(*m_host, onHost).toData(), *this);
}

Tensor Backend::viewOnHost(const Tensor& tensor)
{
    return tensor.over(wholeBufferOf(tensor).to(host()).buffer());
}

void Backend::forgetWork()
{
    m_kernels = m_delegated = 0;
    m_flops = m_bytes = 0;
    m_peakBytes = m_liveBytes.load();
}

bool Backend::observe(KernelObserver& observer)
{
    std::thread::id nobody;
    if (!m_observedThread.compare_exchange_strong(nobody, std::this_thread::get_id()))
        return false;
    m_observer = &observer;
    return true;
}

void Backend::stopObserving()
{
    m_observer = nullptr;
    m_observedThread = std::thread::id();
}

Tensor Backend::runChain(const Chain& /*chain*/, std::span<const Tensor> /*inputs*/, const TensorType& /*result*/)
{
    throw Unsupported(info().name + " does not fuse kernels");
}

Tensor Backend::runWithEpilogue(const KernelCall& /*call*/, std::span<const Tensor> /*inputs*/,
    const TensorType& /*result*/, const Epilogue& /*epilogue*/)
{
    return {};
}

std::unique_ptr<KeptCommands> Backend::keep(std::span<const Tensor> /*inputs*/, const KeptWork& /*work*/)
{
    return nullptr;
}

void Backend::count(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    ++m_kernels;
    m_flops += flopsOf(kernel, inputs, result);
    m_bytes += bytesOf(kernel, inputs, result);
}

Tensor Backend::computeInHalf(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    std::vector<Tensor> halves;
    for (const auto& input : inputs) {
        // What a broadcast repeats is rounded once, and repeated again.
        auto distinct = input.shape();
        for (std::size_t axis = 0; axis < distinct.size(); ++axis)
            distinct[axis] = input.strides()[axis] == 0 ? 1 : distinct[axis];
        const Tensor part(input.buffer(), {input.dtype(), distinct}, input.strides(), input.offset());
        halves.push_back(
            broadcastTo(compute(primitive::Copy{}, {&part, 1}, {DType::Float16, distinct}), input.shape()));
    }
    const auto product = compute(kernel, halves, {DType::Float16, result.shape});
    return compute(primitive::Copy{}, {&product, 1}, result);
}

Tensor Backend::computeOnBytes(
    const Kernel& /*kernel*/, std::span<const Tensor> /*inputs*/, const TensorType& /*result*/)
{
    return {};
}

Tensor Backend::computeOnBlocks(const Tensor& /*x*/, const Packed& /*weight*/, Precision /*precision*/)
{
    return {};
}

Tensor Backend::computeInPlace(const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start)
{
    const auto along = static_cast<std::int64_t>(axis);
    const auto first = start.toData().toIntegers().front();
    const auto end = first + part.size(along);
    return concat({narrow(x, along, 0, first), part, narrow(x, along, end, x.size(along) - end)}, along);
}

Tensor Backend::unpack(const Packed& weight)
{
    auto values = unpackBlocks(weight.type, weight.rows.toData());
    if (weight.scales)
        applyScales(weight.scales.toData().values<float>(), values.writableValues<float>());
    return Tensor::from(values, *this);
}

void Backend::expectRoomFor(const TensorType& type) const
{
    constexpr double gibibyte = 1U << 30U;
    const auto bytes = type.byteCount();
    if (m_liveBytes + bytes > m_limit) {
        throw OverLimit(fmt::format("not enough memory for a {} tensor of {}: it takes {:.1f} GiB, {:.1f} GiB are in "
                                    "use, and the limit is {:.1f} GiB",
            nameOf(type.dtype), shapeText(type.shape), static_cast<double>(bytes) / gibibyte,
            static_cast<double>(m_liveBytes) / gibibyte, static_cast<double>(m_limit) / gibibyte));
    }
}

Work Backend::work() const
{
    return {m_kernels, m_delegated, m_flops, m_bytes};
}

bool Backend::supports(const Kernel& /*kernel*/, std::span<const Tensor> /*inputs*/, const TensorType& /*result*/) const
{
    return true;
}

} // namespace tensorscope
