#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

#include "core/operators/onnx/Windows.h"
#include <algorithm>

namespace tensorscope::onnx {
namespace {

Window statedPoolWindow(const Call& call)
{
    return paddedWindow(call, call.required<Integers>("kernel_shape"));
}

/// With ceil_mode, padded so that a last window that only partly fits counts, if it starts in the input.
Window poolWindow(const Call& call)
{
    auto window = statedPoolWindow(call);
    for (std::size_t axis = 0; axis < window.size.size() && call.attribute("ceil_mode", false); ++axis) {
        const auto end = window.padBefore[axis] + call.input(0).shape()[axis + 2];
        const auto stride = window.strides[axis];
        const auto room = end + window.padAfter[axis] - extent(window, axis);
        auto lastStart = (room + stride - 1) / stride * stride;
        lastStart -= lastStart >= end ? stride : 0;
        window.padAfter[axis] = std::max<std::int64_t>(lastStart + extent(window, axis) - end, 0);
    }
    return window;
}

Axes spatialAxes(const Tensor& x)
{
    return sizesBetween(allAxes(x), 2, x.rank());
}

/// Pool's positions within a channel as ONNX's, which count through the whole tensor.
Tensor flatIndices(const Tensor& x, Tensor positions, bool columnMajor)
{
    if (columnMajor) {
        auto reordered = fullLike(positions, 0);
        for (auto axis = x.rank(); axis-- > 2;) {
            const auto size = static_cast<double>(x.shape()[axis]);
            reordered = reordered * size + binary(BinaryOp::Modulo, positions, size);
            positions = positions / size;
        }
        positions = reordered;
    }
    const auto channels = reshape(arange(x.size(0) * x.size(1), DType::Int64, x.backend()), {x.size(0), x.size(1)});
    return positions + alignedAt(channels, 0, x.rank()) * static_cast<double>(countBetween(x.shape(), 2, x.rank()));
}

Results maxPool(const Call& call)
{
    const auto& x = call.input(0);
    const auto window = poolWindow(call);
    Results results = pool(PoolOp::Maximum, x, window);
    if (call.wantsOutput(1))
        results.push_back(flatIndices(x, pool(PoolOp::ArgMaximum, x, window), call.attribute("storage_order", false)));
    return results;
}

Tensor averagePool(const Call& call)
{
    const auto x = widened(call.input(0));
    auto window = poolWindow(call);
    const auto sums = pool(PoolOp::Sum, x, window);

    // The divisor is the same pool over ones, which cover the stated padding if that counts.
    const auto stated = statedPoolWindow(call);
    auto counted = x.shape();
    counted[0] = counted[1] = 1;
    for (std::size_t axis = 0; axis < window.size.size() && call.attribute("count_include_pad", false); ++axis) {
        const auto after = std::min(stated.padAfter[axis], window.padAfter[axis]);
        counted[axis + 2] += std::exchange(window.padBefore[axis], 0) + after;
        window.padAfter[axis] -= after;
    }
    const Shape none(window.size.size());
    if (window.padBefore == none && window.padAfter == none)
        return cast(sums / static_cast<double>(elementCount(window.size)), call.input(0).dtype());
    const auto counts = pool(PoolOp::Sum, full(counted, 1, sums.dtype(), call.backend()), window);
    return cast(sums / maximum(counts, 1), call.input(0).dtype());
}

template <typename Sum>
Tensor poolNorm(const Call& call, Sum sumOver)
{
    const auto p = call.attribute("p", 2.0);
    return cast(pow(sumOver(pow(abs(widened(call.input(0))), p)), 1 / p), call.input(0).dtype());
}

Tensor lpPool(const Call& call)
{
    return poolNorm(call, [&](const Tensor& x) { return pool(PoolOp::Sum, x, poolWindow(call)); });
}

Tensor globalLpPool(const Call& call)
{
    return poolNorm(call, [](const Tensor& x) { return sum(x, spatialAxes(x), true); });
}

Tensor globalPool(ReduceOp op, const Call& call)
{
    return reduce(op, call.input(0), spatialAxes(call.input(0)), true);
}

} // namespace

void addPooling(Table& table)
{
    table.add("AveragePool", averagePool, {.kind = OpKind::Pooling, .formula = &formulas::averagePool});
    table.add("GlobalAveragePool", [](const Call& call) { return globalPool(ReduceOp::Mean, call); },
        {.kind = OpKind::Pooling, .formula = "ReduceMean"});
    table.add("GlobalLpPool", globalLpPool, {.kind = OpKind::Pooling});
    table.add("GlobalMaxPool", [](const Call& call) { return globalPool(ReduceOp::Maximum, call); },
        {.kind = OpKind::Pooling, .formula = "ReduceMax", .keepsScale = true});
    table.add("LpPool", lpPool, {.kind = OpKind::Pooling});
    table.add("MaxPool", maxPool, {.kind = OpKind::Pooling, .keepsScale = true, .absorbsInfinity = true});
}

} // namespace tensorscope::onnx
