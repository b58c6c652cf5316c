#include "gpu/kernels/Chains.h"
#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

namespace tensorscope::gpu {

namespace {

/// The lines along an axis of x and of a row-major result of the same shape.
struct Lines {
    Lines(const Tensor& x, std::size_t axis)
        : size(x.shape()[axis]), count(x.size() / size), stride(x.strides()[axis]),
          resultStride(contiguousStrides(x.shape())[axis]),
          axes(collapse(linesOf(x.shape(), axis), x.strides(), contiguousStrides(x.shape())))
    {
    }

    /// The parameters that these shaders begin with, and then a shader's own.
    std::vector<std::int64_t> parameters(std::initializer_list<std::int64_t> own) const
    {
        std::vector<std::int64_t> all{count, std::ssize(axes), size, stride, resultStride};
        all.insert(all.end(), own);
        return all;
    }

    std::int64_t size;
    std::int64_t count;
    std::int64_t stride;
    std::int64_t resultStride;
    Geometry axes;
};

/// How many of a line's elements a lane holds in registers.
std::uint32_t heldByLane(std::int64_t lineSize, std::int64_t lanes)
{
    return std::bit_ceil(static_cast<std::uint32_t>(std::clamp<std::int64_t>(divideUp(lineSize, lanes), 4, 16)));
}

} // namespace

Tensor compute(Launcher& gpu, const primitive::Scan& kernel, Inputs inputs, const TensorType& type)
{
    constexpr std::int64_t chunkSize = 128;
    const auto& x = inputs[0];
    const Lines lines(x, kernel.axis);
    const auto chunks = divideUp(lines.size, chunkSize);
    const auto totalType = computeType(x.dtype());
    const auto pass = [&](const Tensor& target, const Tensor* carries, bool totalsOnly) {
        gpu.launch({programFor("scan", x.dtype(), x.dtype(), {static_cast<std::uint32_t>(totalType)}),
            divideUp(lines.count * chunks, groupSize), &target, {&x, carries}, lines.axes,
            lines.parameters({chunkSize, chunks, kernel.op == ReduceOp::Product, totalsOnly}),
            effortOf(std::min(chunkSize, lines.size))});
    };

    Tensor carries;
    if (chunks > 1) {
        const auto totals = gpu.allocate({totalType, {chunks, lines.count}});
        pass(totals, nullptr, true);
        carries = compute(gpu, primitive::Scan{0, kernel.op}, {&totals, 1}, totals.type());
    }
    auto result = gpu.allocate(type);
    pass(result, carries ? &carries : nullptr, false);
    return result;
}

Tensor compute(Launcher& gpu, const primitive::Sort& kernel, Inputs inputs, const TensorType& type)
{
    const auto& x = inputs[0];
    const Lines lines(x, kernel.axis);
    Tensor order;
    for (std::int64_t runSize = 1; !order || runSize < lines.size; runSize *= 2) {
        auto merged = gpu.allocate(type);
        gpu.launch({programFor("sort", x.dtype(), DType::Int64), divideUp(x.size(), groupSize), &merged,
            {&x, order ? &order : nullptr}, lines.axes, lines.parameters({runSize, kernel.descending}),
            effortOf(2 * std::bit_width(static_cast<std::uint64_t>(runSize)))});
        order = std::move(merged);
    }
    return order;
}

Tensor compute(
    Launcher& gpu, const primitive::Softmax& kernel, Inputs inputs, const TensorType& type, const Epilogue* epilogue)
{
    const auto& x = inputs[0];
    const Lines lines(x, kernel.axis);
    const auto lanes = lanesFor(lines.count, lines.size, std::abs(lines.stride) == 1);
    return Destination(gpu, type, epilogue)
        .launch({inTeams(gpu, programFor("softmax", x.dtype(), x.dtype(), {heldByLane(lines.size, lanes)})),
            divideUp(lines.count * lanes, groupSize), nullptr, {&x}, lines.axes,
            lines.parameters({lanes, kernel.logarithm}), effortOf(3 * divideUp(lines.size, lanes))});
}

Tensor compute(
    Launcher& gpu, const primitive::Normalize& kernel, Inputs inputs, const TensorType& type, const Epilogue* epilogue)
{
    const auto& x = inputs[0];
    Shape outer = x.shape();
    Shape inner(x.rank(), 1);
    for (auto axis = kernel.firstAxis; axis < x.rank(); ++axis)
        std::swap(outer[axis], inner[axis]);
    const auto line = collapse(inner, x.strides());
    if (line.size() > 1) {
        const auto dense = copyOf(gpu, x, x.dtype());
        return compute(gpu, kernel, {&dense, 1}, type, epilogue);
    }

    const auto axes = collapse(outer, x.strides());
    const auto lines = elementCount(outer);
    const auto lineSize = line[0][0];
    const auto stride = line[0][1];
    const auto lanes = lanesFor(lines, lineSize, std::abs(stride) == 1);
    const auto epsilon = x.dtype() == DType::Float64 ? std::bit_cast<std::int64_t>(kernel.epsilon)
                                                     : std::bit_cast<std::int32_t>(static_cast<float>(kernel.epsilon));
    return Destination(gpu, type, epilogue)
        .launch({inTeams(gpu, programFor("normalize", x.dtype(), x.dtype(), {heldByLane(lineSize, lanes)})),
            divideUp(lines * lanes, groupSize), nullptr, {&x}, axes,
            {lines, std::ssize(axes), lineSize, stride, lanes, kernel.centred, epsilon, epsilon >> 32},
            effortOf(3 * divideUp(lineSize, lanes))});
}

} // namespace tensorscope::gpu
