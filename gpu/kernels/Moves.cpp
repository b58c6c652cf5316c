#include "gpu/kernels/Chains.h"
#include "gpu/kernels/Kernels.h"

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

/// Scatter's indices as checked int32 positions. Lines that only repeat another are left out, so as to be sorted once.
Tensor placesOf(Launcher& gpu, const Tensor& indices, std::size_t axis, std::int64_t axisSize)
{
    auto shape = indices.shape();
    for (std::size_t i = 0; i < shape.size(); ++i) {
        if (i != axis && indices.strides()[i] == 0)
            shape[i] = 1;
    }
    auto places = gpu.allocate({DType::Int32, shape});
    const auto axes = collapse(shape, indices.strides());
    gpu.launch({.program = movingProgram("scatter_places", DType::Int32, {static_cast<std::uint32_t>(indices.dtype())}),
        .groups = divideUp(places.size(), groupSize),
        .result = &places,
        .inputs = {&indices},
        .geometry = axes,
        .parameters = {places.size(), std::ssize(axes), axisSize},
        .checkedOperation = "scatter",
        .checkedSize = axisSize});
    return places;
}

} // namespace

void place(Launcher& gpu, const Tensor& x, const Tensor& result, std::int64_t offset)
{
    const auto axes = collapse(x.shape(), x.strides(), result.strides());
    gpu.launch({movingProgram("move", x.dtype()), divideUp(x.size(), groupSize), &result, {&x}, axes,
        {x.size(), std::ssize(axes), offset}});
}

void overwrite(Launcher& gpu, const Tensor& x, const Tensor& part, std::size_t axis, const Tensor& start)
{
    const auto axes = collapse(part.shape(), part.strides(), x.strides());
    const auto places = x.shape()[axis] - part.shape()[axis] + 1;
    gpu.launch({.program = movingProgram("overwrite", x.dtype(), {static_cast<std::uint32_t>(start.dtype())}),
        .groups = divideUp(part.size(), groupSize),
        .result = &x,
        .inputs = {&part, &start},
        .geometry = axes,
        .parameters = {part.size(), std::ssize(axes), places, x.strides()[axis]},
        .checkedOperation = "overwrite",
        .checkedSize = places});
}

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

Tensor compute(
    Launcher& gpu, const primitive::Concat& kernel, Inputs inputs, const TensorType& type, const Epilogue* epilogue)
{
    const Destination destination(gpu, type, epilogue);
    const auto strides = contiguousStrides(type.shape);
    Tensor result;
    for (std::int64_t start = 0; const auto& part : inputs) {
        if (part.size() > 0) {
            const auto axes = collapse(part.shape(), part.strides(), strides);
            result = destination.launch({.program = movingProgram("move", type.dtype),
                .groups = divideUp(part.size(), groupSize),
                .inputs = {&part},
                .geometry = axes,
                .parameters = {part.size(), std::ssize(axes), start * strides[kernel.axis]},
                .sharesResult = start > 0});
        }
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
    const auto& updates = inputs[2];
    const auto axis = kernel.axis;
    if (updates.size() == 0)
        return copyOf(gpu, inputs[0], type.dtype);

    const auto places = placesOf(gpu, inputs[1], axis, type.shape[axis]);
    const auto order = compute(gpu, primitive::Sort{axis, false}, {&places, 1}, {DType::Int64, places.shape()});
    auto placeStrides = places.strides();
    for (std::size_t i = 0; i < places.rank(); ++i)
        placeStrides[i] *= places.shape()[i] > 1 ? 1 : 0;

    // Halves are combined in float32 and rounded once.
    const auto dtype = isFloating(type.dtype) && kernel.op != ScatterOp::Replace ? computeType(type.dtype) : type.dtype;
    auto result = copyOf(gpu, inputs[0], dtype);
    const auto lineSize = updates.shape()[axis];
    const auto lines = updates.size() / lineSize;
    const auto axes = collapse(linesOf(updates.shape(), axis), result.strides(), placeStrides, updates.strides());
    // One thread may have to apply every update of its line.
    const auto longestRun = gpu.capabilities().loopTurns;
    for (std::int64_t begin = 0; begin < lineSize; begin += longestRun) {
        const auto end = std::min(begin + longestRun, lineSize);
        gpu.launch({programFor("scatter", type.dtype, dtype), divideUp(lines * (end - begin), groupSize), &result,
            {&places, &order, &updates}, axes,
            {lines, std::ssize(axes), static_cast<std::int64_t>(kernel.op), begin, end, result.strides()[axis],
                placeStrides[axis], updates.strides()[axis], type.shape[axis]},
            {effortOf(8).work, static_cast<double>(end - begin)}});
    }
    return dtype == type.dtype ? result : copyOf(gpu, result, type.dtype);
}

} // namespace tensorscope::gpu
