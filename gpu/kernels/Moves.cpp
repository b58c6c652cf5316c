#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

#include <algorithm>
#include <bit>

namespace tensorscope::gpu {

namespace {

/// For a shader that only moves bits, so that types of one size share a pipeline.
Program movingProgram(std::string_view name, DType type, std::initializer_list<std::uint32_t> own = {})
{
    constexpr std::array bySize{DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64};
    const auto bits = bySize[std::countr_zero(sizeOf(type))];
    auto program = programFor(name, bits, bits, own);
    program.variant = "BITS";
    return program;
}

/// Copies x into the result, with its first element at an offset there.
void place(Launcher& gpu, const Tensor& x, const Tensor& result, std::int64_t offset = 0, bool sharesResult = false)
{
    const Tensor target(result.buffer(), x.type(), result.strides(), offset);
    const auto axes = collapse(x.shape(), x.strides(), target.strides());
    gpu.launch({.program = movingProgram("move", x.dtype()),
        .groups = divideUp(x.size(), groupSize),
        .result = &target,
        .inputs = {&x},
        .geometry = axes,
        .parameters = {x.size(), std::ssize(axes)},
        .sharesResult = sharesResult});
}

/// Between integers, and to bool, a conversion needs no 64-bit arithmetic.
std::string_view conversionVariant(DType from, DType to)
{
    if (to == DType::Bool || (!isFloating(from) && !isFloating(to)))
        return "BITS";
    const bool integers = (isInteger(from) && sizeOf(from) == 8) || (isInteger(to) && sizeOf(to) == 8);
    if (from == DType::Float64 || to == DType::Float64)
        return integers ? "INT64_FLOAT64" : "FLOAT64";
    return integers ? "INT64" : "BITS";
}

} // namespace

Tensor compute(Launcher& gpu, const primitive::Copy& /*kernel*/, Inputs inputs, const TensorType& type)
{
    const auto& x = inputs[0];
    auto result = gpu.allocate(type);
    if (x.dtype() == type.dtype) {
        place(gpu, x, Tensor(result.buffer(), x.type()));
        return result;
    }
    auto program = programFor("convert", x.dtype(), type.dtype);
    program.variant = conversionVariant(x.dtype(), type.dtype);
    const auto axes = collapse(x.shape(), x.strides());
    gpu.launch({program, divideUp(x.size(), groupSize), &result, {&x}, axes, {x.size(), std::ssize(axes)}});
    return result;
}

Tensor compute(Launcher& gpu, const primitive::Concat& kernel, Inputs inputs, const TensorType& type)
{
    auto result = gpu.allocate(type);
    std::int64_t start = 0;
    for (const auto& part : inputs) {
        if (part.size() > 0)
            place(gpu, part, result, start * result.strides()[kernel.axis], start > 0);
        start += part.shape()[kernel.axis];
    }
    return result;
}

Tensor compute(Launcher& gpu, const primitive::Pad& kernel, Inputs inputs, const TensorType& type)
{
    auto result = gpu.allocate(type);
    place(gpu, Tensor(inputs[1].buffer(), type, Strides(result.rank()), inputs[1].offset()), result);
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < result.rank(); ++axis)
        offset += kernel.before[axis] * result.strides()[axis];
    if (inputs[0].size() > 0)
        place(gpu, inputs[0], result, offset);
    return result;
}

Tensor compute(Launcher& gpu, const primitive::Gather& kernel, Inputs inputs, const TensorType& type)
{
    const auto& x = inputs[0];
    const auto& indices = inputs[1];
    auto result = gpu.allocate(type);
    auto strides = x.strides();
    strides[kernel.axis] = 0;
    const auto axes = collapse(type.shape, strides, indices.strides());
    gpu.launch({.program = movingProgram("gather", x.dtype(), {static_cast<std::uint32_t>(indices.dtype())}),
        .groups = divideUp(result.size(), groupSize),
        .result = &result,
        .inputs = {&x, &indices},
        .geometry = axes,
        .parameters = {result.size(), std::ssize(axes), x.shape()[kernel.axis], x.strides()[kernel.axis]},
        .checkedOperation = "gather",
        .checkedSize = x.shape()[kernel.axis]});
    return result;
}

Tensor compute(Launcher& gpu, const primitive::Scatter& kernel, Inputs inputs, const TensorType& type)
{
    constexpr std::int64_t updatesPerDispatch = 16384;
    const auto& indices = inputs[1];
    const auto& updates = inputs[2];
    const auto axis = kernel.axis;
    if (indices.size() == 0)
        return copyOf(gpu, inputs[0], type.dtype);

    // Halves are combined in float32 and rounded once.
    const auto dtype = isFloating(type.dtype) && kernel.op != ScatterOp::Replace ? computeType(type.dtype) : type.dtype;
    auto result = copyOf(gpu, inputs[0], dtype);
    const auto lineSize = indices.shape()[axis];
    const auto lines = indices.size() / lineSize;
    const auto wanted = std::min({divideUp(busyThreads, lines), lineSize, type.shape[axis], std::int64_t{1024}});
    const auto owners = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(wanted)));
    const auto axes = collapse(linesOf(indices.shape(), axis), result.strides(), indices.strides(), updates.strides());
    for (std::int64_t begin = 0; begin < lineSize; begin += updatesPerDispatch) {
        gpu.launch({.program = programFor("scatter", type.dtype, dtype, {static_cast<std::uint32_t>(indices.dtype())}),
            .groups = divideUp(lines * owners, groupSize),
            .result = &result,
            .inputs = {&indices, &updates},
            .geometry = axes,
            .parameters = {lines, std::ssize(axes), owners, static_cast<std::int64_t>(kernel.op), begin,
                std::min(begin + updatesPerDispatch, lineSize), type.shape[axis], result.strides()[axis],
                indices.strides()[axis], updates.strides()[axis]},
            .checkedOperation = "scatter",
            .checkedSize = type.shape[axis]});
    }
    return dtype == type.dtype ? result : copyOf(gpu, result, type.dtype);
}

} // namespace tensorscope::gpu
