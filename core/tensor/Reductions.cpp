#include "core/tensor/Reductions.h"

#include "core/tensor/Apply.h"
#include "core/tensor/Error.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Views.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace tensorscope {
namespace {

double identityOf(ReduceOp op, DType dtype)
{
    constexpr auto infinity = std::numeric_limits<double>::infinity();
    switch (op) {
    case ReduceOp::Mean:
        return std::numeric_limits<double>::quiet_NaN();
    case ReduceOp::Product:
        return 1;
    case ReduceOp::Maximum:
        return dtype == DType::Bool ? 0 : -infinity;
    case ReduceOp::Minimum:
        return infinity;
    case ReduceOp::Sum:
        break;
    }
    return 0;
}

Tensor numeric(const Tensor& x)
{
    return x.dtype() == DType::Bool ? cast(x, DType::Int64) : x;
}

Tensor applyFloating(const Kernel& kernel, const Tensor& x)
{
    const auto input = isFloating(x.dtype()) ? x : cast(x, DType::Float32);
    return applyKernel(kernel, {input}, input.type());
}

Tensor argExtreme(const Tensor& x, std::int64_t axis, bool largest, bool keepAxis, bool last)
{
    const auto along = resolveAxis(axis, x.rank());
    if (x.shape()[along] == 0)
        fail("axis {} of {} has no elements to choose from", axis, shapeText(x.shape()));
    auto shape = x.shape();
    shape[along] = 1;
    const auto result = applyKernel(primitive::ArgReduce{along, largest, last}, {numeric(x)}, {DType::Int64, shape});
    return keepAxis ? result : squeeze(result, {axis});
}

} // namespace

Axes allAxes(const Tensor& x)
{
    Axes axes(x.rank());
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Tensor reduce(ReduceOp op, const Tensor& x, const Axes& axes, bool keepAxes)
{
    auto shape = x.shape();
    Axes sorted;
    for (const auto axis : axes) {
        const auto along = resolveAxis(axis, x.rank());
        if (std::exchange(shape[along], 1) != 1)
            sorted.push_back(static_cast<std::int64_t>(along));
    }
    std::ranges::sort(sorted);
    auto result = op == ReduceOp::Maximum || op == ReduceOp::Minimum ? x : numeric(x);
    if (x.size() == 0)
        result = full(shape, identityOf(op, result.dtype()), result.dtype(), x.backend());
    else if (!sorted.empty())
        result = applyKernel(primitive::Reduce{op, sorted}, {result}, {result.dtype(), shape});
    return keepAxes ? result : squeeze(result, axes);
}

Tensor argMaximum(const Tensor& x, std::int64_t axis, bool keepAxis, bool last)
{
    return argExtreme(x, axis, true, keepAxis, last);
}

Tensor argMinimum(const Tensor& x, std::int64_t axis, bool keepAxis, bool last)
{
    return argExtreme(x, axis, false, keepAxis, last);
}

Tensor scan(ReduceOp op, const Tensor& x, std::int64_t axis)
{
    if (op != ReduceOp::Sum && op != ReduceOp::Product)
        fail("a scan is a sum or a product");
    const auto input = numeric(x);
    return applyKernel(primitive::Scan{resolveAxis(axis, x.rank()), op}, {input}, input.type());
}

Tensor argSort(const Tensor& x, std::int64_t axis, bool descending)
{
    return applyKernel(
        primitive::Sort{resolveAxis(axis, x.rank()), descending}, {numeric(x)}, {DType::Int64, x.shape()});
}

Tensor softmax(const Tensor& x, std::int64_t axis)
{
    return applyFloating(primitive::Softmax{resolveAxis(axis, x.rank()), false}, x);
}

Tensor logSoftmax(const Tensor& x, std::int64_t axis)
{
    return applyFloating(primitive::Softmax{resolveAxis(axis, x.rank()), true}, x);
}

Tensor normalize(const Tensor& x, std::int64_t firstAxis, double epsilon, bool centred)
{
    return applyFloating(primitive::Normalize{resolveAxis(firstAxis, x.rank()), epsilon, centred}, x);
}

} // namespace tensorscope
