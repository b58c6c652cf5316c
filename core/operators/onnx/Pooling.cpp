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

Window poolWindow(const Call& call)
{
    const auto window = statedPoolWindow(call);
    return call.attribute("ceil_mode", false) ? withCeiling(window, call.input(0).shape()) : window;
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
    return cast(
        meanOverWindows(x, statedPoolWindow(call), poolWindow(call), call.attribute("count_include_pad", false)),
        call.input(0).dtype());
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
