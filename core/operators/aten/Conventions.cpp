#include "core/operators/aten/Conventions.h"

#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Draws.h"
#include "core/tensor/Operations.h"

#include <cmath>

namespace tensorscope::aten {

DType workingType(DType dtype)
{
    return isFloating(dtype) ? promote(dtype, DType::Float32) : dtype;
}

DType realType(DType dtype)
{
    return isFloating(dtype) ? dtype : DType::Float32;
}

Tensor truncated(const Tensor& x)
{
    return where(less(x, 0), unary(UnaryOp::Ceil, x), floor(x));
}

Tensor expectFloating(const Tensor& x)
{
    if (!isFloating(x.dtype()))
        throw Unsupported(fmt::format("it is not supported for {}", nameOf(x.dtype())));
    return x;
}

Tensor isNan(const Tensor& x)
{
    return unary(UnaryOp::IsNan, x);
}

Tensor isFinite(const Tensor& x)
{
    return negated(either(isNan(x), unary(UnaryOp::IsInf, x)));
}

Tensor both(const Tensor& a, const Tensor& b)
{
    return binary(BinaryOp::And, a, b);
}

Tensor either(const Tensor& a, const Tensor& b)
{
    return binary(BinaryOp::Or, a, b);
}

Tensor negated(const Tensor& x)
{
    return unary(UnaryOp::Not, cast(x, DType::Bool));
}

Tensor withRule(const Tensor& value, const std::vector<Tensor>& inputs, OwnRule rule)
{
    std::vector<Tensor> aligned;
    for (const auto& input : inputs)
        aligned.push_back(input.node() ? broadcastTo(input.to(value.backend()), value.shape()) : input);
    return withOwnRule(value, aligned, std::make_shared<OwnRule>(std::move(rule)));
}

Tensor withGradientOf(const Tensor& value, const Tensor& other)
{
    return withRule(value, {other}, [](auto, auto, const Tensor&, const Tensor& g) { return g; });
}

Tensor clamped(const Tensor& x, const Tensor& low, const Tensor& high)
{
    if (!low || !high) {
        const auto& bound = low ? low : high;
        const auto value = binary(low ? BinaryOp::Maximum : BinaryOp::Minimum, x.detached(), bound.detached());
        return withRule(value, {x, bound}, [isLow = bool(low)](auto in, auto slot, const Tensor&, const Tensor& g) {
            const auto& lesser = in[isLow ? 1 : 0];
            const auto& larger = in[isLow ? 0 : 1];
            return where(slot == 0 ? lessEqual(lesser, larger) : less(larger, lesser), g, 0);
        });
    }
    return withRule(clip(x.detached(), low.detached(), high.detached()), {x, low, high},
        [](auto in, auto slot, const Tensor&, const Tensor& g) {
            return where(slot == 0 ? both(lessEqual(in[1], in[0]), lessEqual(in[0], in[2]))
                    : slot == 1    ? both(less(in[0], in[1]), less(in[1], in[2]))
                                   : either(less(in[2], in[0]), less(in[2], in[1])),
                g, 0);
        });
}

Tensor atLeast(const Tensor& x, double low)
{
    return clamped(x, full({}, low, x.dtype(), x.backend()), {});
}

Tensor logOfOnePlus(const Tensor& x)
{
    // What the sum has rounded away is put back by the logarithm's slope.
    const auto rounded = x + 1;
    const auto lost = ((x - (rounded - 1)) / rounded).detached();
    return log(rounded) + where(isFinite(lost), lost, 0);
}

Tensor timesLog(const Tensor& x, const Tensor& y)
{
    const auto valueOf = [](const Tensor& a, const Tensor& b) {
        return where(both(equal(a, 0), negated(isNan(b))), 0, a * log(b));
    };
    return withRule(
        valueOf(x.detached(), y.detached()), {x, y}, [valueOf](auto in, auto slot, const Tensor&, const Tensor& g) {
            return slot == 0 ? where(both(equal(in[0], 0), lessEqual(in[1], 0)), 0, valueOf(g, in[1]))
                             : g * in[0] / in[1];
        });
}

Tensor logOfSum(const Tensor& a, const Tensor& b)
{
    const auto [x, y] = std::pair(a.detached(), b.detached());
    const auto gap = where(equal(x, y), 0, abs(x - y));
    return withRule(maximum(x, y) + unary(UnaryOp::Softplus, -gap), {a, b},
        [](auto in, auto slot, const Tensor&, const Tensor& g) { return g * sigmoid(in[slot] - in[1 - slot]); });
}

Tensor rootWithFlatZero(const Tensor& x, double p)
{
    const auto isZero = equal(x, 0);
    const auto others = where(isZero, 1, x);
    return where(isZero, std::pow(0.0, 1 / p), p == 2 ? sqrt(others) : pow(others, 1 / p));
}

Tensor vectorNorm(const Tensor& x, double p, const Axes& axes, bool keepAxes)
{
    if (p == 0)
        return sum(cast(cast(x, DType::Bool), x.dtype()), axes, keepAxes);
    if (std::isinf(p) && x.size() > 0)
        return reduce(p > 0 ? ReduceOp::Maximum : ReduceOp::Minimum, abs(x), axes, keepAxes);
    if (p == 1 || std::isinf(p))
        return sum(abs(x), axes, keepAxes);
    return rootWithFlatZero(sum(p == 2 ? x * x : rootWithFlatZero(abs(x), 1 / p), axes, keepAxes), p);
}

Tensor distanceBetween(const Tensor& a, const Tensor& b, double p, double epsilon, bool keepAxis)
{
    return vectorNorm(withAnAxis(a - b + epsilon), p, {-1}, keepAxis);
}

Tensor withAnAxis(const Tensor& x)
{
    return x.rank() == 0 ? reshape(x, {1}) : x;
}

Axes reducedAxes(const Arguments& a, const Tensor& x)
{
    const auto named = a.integers("dim");
    return named.empty() || x.rank() == 0 ? allAxes(x) : onnx::resolveAxes(named, x.rank());
}

Tensor positionsAlong(const Tensor& x, std::int64_t axis)
{
    return onnx::alignedAt(arange(x.size(axis), DType::Int64, x.backend()), resolveAxis(axis, x.rank()), x.rank());
}

Tensor countedFromStart(const Tensor& indices, std::int64_t size)
{
    if (!isInteger(indices.dtype()))
        fail("indices must be integers, not {}", nameOf(indices.dtype()));
    const auto wide = cast(indices, DType::Int64);
    return where(less(wide, 0), wide - static_cast<double>(size), wide);
}

Tensor batched(const Tensor& x, std::size_t rank)
{
    if (x.rank() != rank && x.rank() + 1 != rank)
        fail("expected {} or {} axes, but got {}", rank - 1, rank, shapeText(x.shape()));
    return x.rank() == rank ? x : unsqueeze(x, {0});
}

Tensor unbatchedLike(const Tensor& result, const Tensor& x)
{
    return result.rank() > x.rank() ? squeeze(result, {0}) : result;
}

Tensor dropoutFactors(const Arguments& a, const Shape& shape, double p, DType dtype)
{
    if (!(p >= 0 && p <= 1))
        fail("the probability must be from 0 to 1, not {}", p);
    // Training draws anew in each step, for which it gives a stream.
    const auto kept = a.has("kept") && a.call().stream() == 0 ? broadcastTo(a.tensor("kept"), shape)
                                                              : greaterEqual(onnx::drawnFractions(a.call(), shape), p);
    return cast(kept, dtype) * (p < 1 ? 1 / (1 - p) : 0);
}

} // namespace tensorscope::aten
