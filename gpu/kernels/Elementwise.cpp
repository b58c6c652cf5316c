#include "gpu/kernels/Kernels.h"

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

} // namespace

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
