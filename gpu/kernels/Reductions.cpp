#include "gpu/kernels/Chains.h"
#include "gpu/kernels/Kernels.h"
#include "gpu/kernels/Teams.h"

namespace tensorscope::gpu {

namespace {

/// A Mean divides once, in the last pass.
Tensor reduce(Launcher& gpu, ReduceOp op, const Tensor& x, const Axes& reduced, const TensorType& type,
    std::int64_t divisor, const Epilogue* epilogue)
{
    Shape kept = x.shape();
    Shape line(x.rank(), 1);
    for (const auto axis : reduced)
        std::swap(kept[axis], line[axis]);
    auto axes = collapse(kept, x.strides());
    const auto rank = std::ssize(axes);
    const auto lineAxes = collapse(line, x.strides());
    axes.insert(axes.end(), lineAxes.begin(), lineAxes.end());

    const auto lines = elementCount(kept);
    const auto lineSize = elementCount(line);
    const auto teams = teamsFor(lines, lineSize, std::abs(lineAxes.back()[1]) == 1);
    const bool last = teams.chunks == 1;
    const auto own = last ? type : TensorType{computeType(x.dtype()), {teams.chunks, lines}};
    const auto passOp = op == ReduceOp::Mean && !last ? ReduceOp::Sum : op;
    auto result = Destination(gpu, own, last ? epilogue : nullptr)
                      .launch({inTeams(gpu, programFor("reduce", x.dtype(), own.dtype)), teams.groupsFor(lines),
                          nullptr, {&x}, axes,
                          {lines, rank, lineSize, std::ssize(lineAxes), teams.lanes, teams.chunkSize, teams.chunks,
                              static_cast<std::int64_t>(passOp), divisor},
                          teams.effort()});
    return last ? result : reduce(gpu, op, result, {0}, type, divisor, epilogue);
}

} // namespace

Tensor compute(
    Launcher& gpu, const primitive::Reduce& kernel, Inputs inputs, const TensorType& type, const Epilogue* epilogue)
{
    const auto& x = inputs[0];
    const auto lineSize = x.size() / elementCount(type.shape);
    // The sum behind a mean of integers must not wrap round.
    const bool widen = kernel.op == ReduceOp::Mean && !isFloating(x.dtype()) && sizeOf(x.dtype()) < 8;
    return reduce(gpu, kernel.op, widen ? copyOf(gpu, x, DType::Int64) : x, kernel.axes, type, lineSize, epilogue);
}

Tensor compute(Launcher& gpu, const primitive::ArgReduce& kernel, Inputs inputs, const TensorType& type)
{
    const auto& x = inputs[0];
    const auto axes = collapse(linesOf(x.shape(), kernel.axis), x.strides());
    const auto lines = elementCount(type.shape);
    const auto stride = x.strides()[kernel.axis];
    Tensor winners;
    auto candidates = x.shape()[kernel.axis];
    do {
        const auto teams = teamsFor(lines, candidates, !winners && std::abs(stride) == 1);
        auto next = gpu.allocate(teams.chunks == 1 ? type : TensorType{DType::Int64, {teams.chunks, lines}});
        gpu.launch({inTeams(gpu, programFor("arg_reduce", x.dtype(), DType::Int64)), teams.groupsFor(lines), &next,
            {&x, winners ? &winners : nullptr}, axes,
            {lines, std::ssize(axes), candidates, stride, teams.lanes, teams.chunkSize, teams.chunks, kernel.largest,
                kernel.last},
            teams.effort()});
        winners = std::move(next);
        candidates = teams.chunks;
    } while (candidates > 1);
    return winners;
}

} // namespace tensorscope::gpu
