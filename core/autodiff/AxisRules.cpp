#include "core/autodiff/RuleFamilies.h"

namespace tensorscope::autodiff {
namespace {

Tensor sumFromTheEnd(const Tensor& x, std::int64_t axis)
{
    return flip(scan(ReduceOp::Sum, flip(x, axis), axis), axis);
}

} // namespace

Tensor rule(const primitive::Reduce& reduced, const Site& at)
{
    const auto& x = at.x();
    switch (reduced.op) {
    case ReduceOp::Sum:
        return broadcastTo(at.g, x.shape());
    case ReduceOp::Mean:
        return broadcastTo(at.g / (static_cast<double>(x.size()) / static_cast<double>(at.y.size())), x.shape());
    case ReduceOp::Product: {
        // The product of the other factors, without dividing by zero.
        const auto isZero = cast(equal(x, 0), x.dtype());
        const auto nonZero = x + isZero;
        const auto otherZeros = sum(isZero, reduced.axes, true) - isZero;
        return where(otherZeros, 0, at.g * reduce(ReduceOp::Product, nonZero, reduced.axes, true) / nonZero);
    }
    default: {
        const auto wins = cast(equal(x, at.y), x.dtype());
        return wins * (at.g / sum(wins, reduced.axes, true));
    }
    }
}

Tensor rule(const primitive::Scan& scanned, const Site& at)
{
    const auto axis = static_cast<std::int64_t>(scanned.axis);
    if (scanned.op == ReduceOp::Sum)
        return sumFromTheEnd(at.g, axis);
    // Only a line's first zero has a slope, and nothing after it.
    const auto& x = at.x();
    const auto isZero = equal(x, 0);
    const auto isFirst = binary(BinaryOp::And, isZero, equal(scan(ReduceOp::Sum, cast(isZero, DType::Int32), axis), 1));
    const auto withoutIt = scan(ReduceOp::Product, where(isFirst, 1, x), axis);
    return where(
        isFirst, sumFromTheEnd(at.g * withoutIt, axis), sumFromTheEnd(at.g * at.y, axis) / where(isZero, 1, x));
}

Tensor rule(const primitive::Softmax& function, const Site& at)
{
    const Axes axes{static_cast<std::int64_t>(function.axis)};
    return function.logarithm ? at.g - exp(at.y) * sum(at.g, axes, true) : at.y * (at.g - sum(at.g * at.y, axes, true));
}

Tensor rule(const primitive::Normalize& function, const Site& at)
{
    auto axes = allAxes(at.y);
    axes.erase(axes.begin(), axes.begin() + static_cast<std::int64_t>(function.firstAxis));
    const auto centred = [&](const Tensor& t) { return function.centred ? t - mean(t, axes, true) : t; };
    // Squares overflow float16 long before the result does.
    const auto deviation = centred(cast(at.x(), promote(at.y.dtype(), DType::Float32)));
    const auto spread = sqrt(mean(deviation * deviation, axes, true) + function.epsilon);
    return cast(multiplyAdd(at.y, -mean(at.g * at.y, axes, true), centred(at.g)) / spread, at.y.dtype());
}

} // namespace tensorscope::autodiff
