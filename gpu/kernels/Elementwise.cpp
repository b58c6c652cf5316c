#include "gpu/kernels/Kernels.h"

#include <algorithm>

namespace tensorscope::gpu {

namespace {

template <typename Op>
Tensor map(Launcher& gpu, const Program& program, Op op, Inputs inputs, const TensorType& type)
{
    auto result = gpu.allocate(type);
    const Strides none;
    const auto stridesOf = [&](std::size_t i) -> const Strides& {
        return i < inputs.size() ? inputs[i].strides() : none;
    };
    const auto axes = collapse(type.shape, stridesOf(0), stridesOf(1), stridesOf(2));
    gpu.launch({.program = program,
        .groups = divideUp(result.size(), groupSize),
        .result = &result,
        .inputs = {inputs.data(), optionalInput(inputs, 1), optionalInput(inputs, 2)},
        .geometry = axes,
        .parameters = {result.size(), std::ssize(axes), static_cast<std::int64_t>(op)}});
    return result;
}

/// The axes for the first three inputs, and then the same for the others.
Geometry axesOfChain(Inputs inputs, const Shape& shape)
{
    Geometry first;
    Geometry second;
    for (std::size_t axis = 0, last = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1)
            continue;
        const auto stride = [&](std::size_t i) { return i < inputs.size() ? inputs[i].strides()[axis] : 0; };
        auto size = shape[axis];
        if (!first.empty() && std::ranges::all_of(inputs, [&](const Tensor& x) {
                return x.strides()[last] == size * x.strides()[axis];
            })) {
            size *= first.back()[0];
            first.pop_back();
            second.pop_back();
        }
        first.push_back(axisOf(size, stride(0), stride(1), stride(2)));
        second.push_back(axisOf(size, stride(3), stride(4), stride(5)));
        last = axis;
    }
    first.insert(first.end(), second.begin(), second.end());
    return first.empty() ? Geometry(2, axisOf(1, 0)) : first;
}

/// As shaders/chain.comp reads it.
std::int64_t wordOf(const Chain::Link& link)
{
    const auto op = std::visit([](auto known) { return static_cast<std::size_t>(known); }, link.op);
    const auto [a, b, c] = link.operands;
    return static_cast<std::int64_t>(a + 16 * (b + 16 * (c + 16 * (link.op.index() + 1 + 16 * op))));
}

} // namespace

Tensor compute(Launcher& gpu, const Chain& chain, Inputs inputs, const TensorType& type)
{
    constexpr std::size_t direct = 3;
    auto result = gpu.allocate(type);
    const auto axes = axesOfChain(inputs, type.shape);
    std::vector<std::int64_t> parameters;
    std::size_t bools = type.dtype == DType::Bool ? 1U << Chain::mostInputs : 0;
    for (std::size_t i = 0; i < Chain::mostInputs; ++i) {
        const auto address = static_cast<std::int64_t>(i < inputs.size() ? gpu.addressOf(inputs[i]) : 0);
        if (i >= direct)
            parameters.insert(parameters.end(), {address, address >> 32});
        bools |= i < inputs.size() && inputs[i].dtype() == DType::Bool ? 1U << i : 0;
    }
    parameters.insert(parameters.end(),
        {result.size(), std::ssize(axes) / 2, static_cast<std::int64_t>(bools),
            std::ssize(inputs) + 8 * std::ssize(chain.links)});
    std::ranges::transform(chain.links, std::back_inserter(parameters), wordOf);
    gpu.launch({programFor("chain", DType::Float32, DType::Float32), divideUp(result.size(), groupSize), &result,
        {inputs.data(), optionalInput(inputs, 1), optionalInput(inputs, 2)}, axes, parameters,
        effortOf(std::ssize(chain.links)), inputs.subspan(std::min(direct, inputs.size()))});
    return result;
}

Tensor compute(Launcher& gpu, const primitive::Unary& kernel, Inputs inputs, const TensorType& type)
{
    return map(gpu, programFor("unary", inputs[0].dtype(), inputs[0].dtype()), kernel.op, inputs, type);
}

Tensor compute(Launcher& gpu, const primitive::Binary& kernel, Inputs inputs, const TensorType& type)
{
    return map(gpu, programFor("binary", inputs[0].dtype(), inputs[0].dtype()), kernel.op, inputs, type);
}

Tensor compute(Launcher& gpu, const primitive::Ternary& kernel, Inputs inputs, const TensorType& type)
{
    // Select only moves bits, so any build can do it, and every device has the one for float32.
    const auto computed = kernel.op == TernaryOp::Select ? DType::Float32 : type.dtype;
    return map(gpu, programFor("ternary", computed, type.dtype), kernel.op, inputs, type);
}

} // namespace tensorscope::gpu
