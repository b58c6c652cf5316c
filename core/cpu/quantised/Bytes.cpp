#include "core/cpu/quantised/Bytes.h"

#include "core/cpu/Parallel.h"
#include "core/tensor/Requantising.h"

namespace tensorscope::cpu {
namespace {

Tensor lookUpBytes(Inputs inputs, const TensorType& type, const Workspace& work)
{
    const auto order = preferredOrder(inputs.subspan(1));
    const auto table = work.dense(inputs[0], type.dtype, {0});
    const auto first = work.dense(inputs[1], inputs[1].dtype(), order);
    const auto second = inputs.size() > 2 ? work.dense(inputs[2], inputs[2].dtype(), order) : Tensor();
    const auto result = work.allocate(type, order);
    parallelFor(result.size(), 2, [&](std::int64_t begin, std::int64_t end) {
        // Turning the sign bit puts int8 in ascending order.
        const auto signOf = [](const Tensor& x) { return x.dtype() == DType::Int8 ? 0x80U : 0U; };
        const auto* entries = elementsOf<std::uint8_t>(table);
        const auto* a = elementsOf<std::uint8_t>(first);
        auto* y = elementsOf<std::uint8_t>(result);
        if (!second) {
            const auto sign = signOf(first);
            for (auto i = begin; i < end; ++i)
                y[i] = entries[a[i] ^ sign];
            return;
        }
        const auto* b = elementsOf<std::uint8_t>(second);
        const auto signs = (signOf(first) << 8U) | signOf(second);
        for (auto i = begin; i < end; ++i)
            y[i] = entries[((a[i] * 256U) | b[i]) ^ signs];
    });
    return result;
}

} // namespace

Tensor computeOnBytes(const Kernel& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    if (std::holds_alternative<primitive::Gather>(kernel))
        return lookUpBytes(inputs, type, work);
    const auto* convolution = std::get_if<primitive::Conv>(&kernel);
    return convolution != nullptr && inputs.size() > Levels ? convolveBytes(*convolution, inputs, type, work)
                                                            : Tensor();
}

} // namespace tensorscope::cpu
