#include "core/tensor/Backend.h"

#include "core/tensor/Cost.h"
#include "core/tensor/Packed.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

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
    if (elementCount(result.shape) == 0)
        return Tensor::from(Data(result.dtype, result.shape), *this);

    expectRoomFor(result);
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
    const auto count = static_cast<std::int64_t>(tensor.buffer()->byteCount() / sizeOf(tensor.dtype()));
    const Tensor whole(tensor.buffer(), {tensor.dtype(), {count}});
    return {whole.to(host()).buffer(), tensor.type(), tensor.strides(), tensor.offset()};
}

void Backend::forgetWork()
{
    m_kernels = m_delegated = 0;
    m_flops = m_bytes = 0;
    m_peakBytes = m_liveBytes.load();
}

Tensor Backend::runOnBytes(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    if (elementCount(result.shape) == 0 || !supports(kernel, inputs, result))
        return {};
    expectRoomFor(result);
    auto sums = computeOnBytes(kernel, inputs, result);
    if (sums)
        count(kernel, inputs.first(2), result);
    return sums;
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

Tensor Backend::computeOnBlocks(const Tensor& /*x*/, BlockType /*type*/, const Tensor& /*rows*/)
{
    return {};
}

Tensor Backend::unpack(BlockType type, const Tensor& rows)
{
    return Tensor::from(unpackBlocks(type, rows.toData()), *this);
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
