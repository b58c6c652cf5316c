#include "core/tensor/Backend.h"

#include "core/tensor/Cost.h"

#include <array>

namespace tensorscope {

std::string_view nameOf(DeviceKind kind)
{
    constexpr std::array<std::string_view, 6> names{"cpu", "discrete", "integrated", "virtual", "software", "meta"};
    return names[static_cast<std::size_t>(kind)];
}

Backend::Backend(DeviceInfo info, std::shared_ptr<Backend> host) : m_info(std::move(info)), m_host(std::move(host)) {}

Tensor Backend::run(const Kernel& kernel, std::span<const Tensor> inputs, const TensorType& result)
{
    if (elementCount(result.shape) == 0)
        return Tensor::from(Data(result.dtype, result.shape), *this);

    expectRoomFor(result);
    ++m_kernels;
    m_flops += flopsOf(kernel, inputs, result);
    m_bytes += bytesOf(kernel, inputs, result);
    if (!m_host || supports(kernel, inputs, result))
        return compute(kernel, inputs, result);

    ++m_delegated;
    std::vector<Tensor> onHost;
    for (const auto& input : inputs) {
        // Whole stretches travel, and the host resolves the strides: this backend may not even copy this type.
        const auto count = static_cast<std::int64_t>(input.buffer()->byteCount() / sizeOf(input.dtype()));
        const Tensor whole(input.buffer(), {input.dtype(), {count}});
        onHost.emplace_back(whole.to(*m_host).buffer(), input.type(), input.strides(), input.offset());
    }
    return Tensor::from(m_host->compute(kernel, onHost, result).toData(), *this);
}

void Backend::expectRoomFor(const TensorType& type) const
{
    constexpr double gibibyte = 1U << 30U;
    const auto bytes = static_cast<std::size_t>(elementCount(type.shape)) * sizeOf(type.dtype);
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
