#include "core/tensor/Requantising.h"

#include "core/tensor/Backend.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Views.h"

namespace tensorscope {
namespace {

bool holdsBytesOnCpu(const Tensor& x)
{
    return (x.dtype() == DType::Int8 || x.dtype() == DType::UInt8) && x.size() > 0
        && x.backend().info().kind == DeviceKind::Cpu;
}

} // namespace

Tensor requantisedConv(const CentredBytes& x, const CentredBytes& weight, const Tensor& bias, const Window& window,
    std::int64_t groups, const Requantisation& how)
{
    const auto [input, filters] = std::tie(x.values, weight.values);
    if (!holdsBytesOnCpu(input) || !holdsBytesOnCpu(filters) || (how.dtype != DType::Int32 && sizeOf(how.dtype) > 1)
        || input.size(1) != filters.size(1) * groups
        || (bias && bias.type() != TensorType{DType::Int32, {filters.size(0)}}))
        return {};
    TensorType result{how.dtype, {input.size(0), filters.size(0)}};
    for (const auto axis : {0, 1}) {
        const auto room = input.size(2 + axis) + window.padBefore[axis] + window.padAfter[axis] - window.span(axis);
        if (room < 0)
            return {};
        result.shape.push_back(room / window.strides[axis] + 1);
    }
    auto& backend = input.backend();
    const auto zeros = full({filters.size(0)}, 0, DType::Int32, backend);
    const auto perFilter = [&](const std::vector<std::int32_t>& numbers) {
        return numbers.empty() ? zeros : Tensor::from(Data::of(numbers, {filters.size(0)}), backend);
    };
    const std::vector levels{x.zeroPoint, weight.zeroPoint, how.zeroPoint, how.least, how.most};
    const std::array inputs{input, filters.to(backend), bias ? bias.to(backend) : zeros, perFilter(how.fractions),
        perFilter(how.exponents), Tensor::from(Data::of(levels).converted(DType::Int32), backend)};
    return backend.runOnBytes(primitive::Conv{window, groups}, inputs, result);
}

Tensor byteLookup(const Tensor& table, const Tensor& a, const Tensor& b)
{
    if (!holdsBytesOnCpu(table) || !holdsBytesOnCpu(a) || (b && !holdsBytesOnCpu(b))
        || table.shape() != Shape{b ? 1 << 16 : 1 << 8})
        return {};
    auto& backend = a.backend();
    const auto shape = b ? broadcastShapes(a.shape(), b.shape()) : a.shape();
    std::vector inputs{table.to(backend), broadcastTo(a, shape)};
    if (b)
        inputs.push_back(broadcastTo(b.to(backend), shape));
    return backend.runOnBytes(primitive::Gather{0}, inputs, {table.dtype(), shape});
}

} // namespace tensorscope
