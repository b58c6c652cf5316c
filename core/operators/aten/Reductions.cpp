#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

namespace tensorscope::aten {
namespace {

/// Integers add up and multiply as int64.
Tensor inTypeOfTotal(const Arguments& a)
{
    return cast(a.self(), a.dtype(isFloating(a.self().dtype()) ? a.self().dtype() : DType::Int64));
}

Rule totalling(ReduceOp op)
{
    return [op](const Arguments& a) {
        const auto x = inTypeOfTotal(a);
        return reduce(op, x, reducedAxes(a, x), a.flag("keepdim"));
    };
}

Tensor extremeOver(ReduceOp op, const Arguments& a)
{
    const auto x = a.self();
    const auto axes = reducedAxes(a, x);
    if (std::ranges::any_of(axes, [&](std::int64_t axis) { return x.size(axis) == 0; }))
        fail("{} has no elements to choose from", shapeText(x.shape()));
    return reduce(op, x, axes, a.flag("keepdim"));
}

Rule testing(ReduceOp op)
{
    return [op](const Arguments& a) {
        const auto x = a.self();
        const auto axes = a.has("dim") && a.integers("dim").empty() ? Axes() : reducedAxes(a, x);
        const auto truth = reduce(op, cast(x, DType::Bool), axes, a.flag("keepdim"));
        return x.dtype() == DType::UInt8 ? cast(truth, DType::UInt8) : truth;
    };
}

Results varianceAndMean(const Arguments& a)
{
    const auto x = a.self();
    const auto axes = reducedAxes(a, x);
    // Measured from a line's first value, a flat line has exactly no variance, however its mean would be rounded.
    auto first = x.detached();
    double count = 1;
    for (const auto axis : axes) {
        count *= static_cast<double>(x.size(axis));
        first = x.size(axis) > 0 ? narrow(first, axis, 0, 1) : first;
    }
    const auto shifted = x - first;
    const auto deviations = shifted - mean(shifted, axes, true);
    const auto correction = a.number("correction", a.flag("unbiased", true) ? 1 : 0);
    const bool keeps = a.flag("keepdim");
    return {sum(deviations * deviations, axes, keeps) / std::max(count - correction, 0.0),
        a.call().wantsOutput(1) ? mean(x, axes, keeps) : Tensor()};
}

Results deviationAndMean(const Arguments& a)
{
    auto results = varianceAndMean(a);
    results[0] = rootWithFlatZero(results[0], 2);
    return results;
}

Tensor logOfTotal(const Arguments& a)
{
    const auto x = asFloating(a.self());
    const auto axes = reducedAxes(a, x);
    const auto peak = reduce(ReduceOp::Maximum, x.detached(), axes, true);
    const auto shift = where(isFinite(peak), peak, 0);
    const auto total = log(sum(exp(x - shift), axes, true)) + shift;
    return a.flag("keepdim") ? total : squeeze(total, axes);
}

Tensor totalOfNumbers(const Arguments& a)
{
    const auto x = inTypeOfTotal(a);
    return sum(where(isNan(x), 0, x), reducedAxes(a, x), a.flag("keepdim"));
}

Tensor meanOfNumbers(const Arguments& a)
{
    const auto total = totalOfNumbers(a);
    return total / cast(sum(negated(isNan(a.self())), reducedAxes(a, a.self()), a.flag("keepdim")), total.dtype());
}

Rule running(ReduceOp op)
{
    return [op](const Arguments& a) {
        const auto x = inTypeOfTotal(a);
        return reshape(scan(op, withAnAxis(x), a.integer("dim")), x.shape());
    };
}

/// Each round joins every cell with the one as far before it as both cover.
Tensor runningLogOfTotal(const Arguments& a)
{
    const auto given = withAnAxis(a.self());
    const auto axis = a.integer("dim");
    const auto length = given.size(axis);
    const auto runningOf = [=](Tensor x) {
        for (std::int64_t reach = 1; reach < length; reach *= 2) {
            const auto joined = logOfSum(narrow(x, axis, 0, length - reach), narrow(x, axis, reach, length - reach));
            x = concat({narrow(x, axis, 0, reach), joined}, axis);
        }
        return x;
    };
    // The gradient's two signs are summed apart, as logarithms, so that nothing overflows.
    const auto rule = [=](auto in, auto, const Tensor& y, const Tensor& g) {
        const auto partOf = [&](const Tensor& signedPart) {
            const auto logarithms = where(greater(signedPart, 0), log(signedPart) - y, -HUGE_VAL);
            return exp(flip(runningOf(flip(logarithms, axis)), axis) + in[0]);
        };
        return partOf(g) - partOf(-g);
    };
    return reshape(withRule(runningOf(given.detached()), {given}, rule), a.self().shape());
}

Tensor differences(const Arguments& a)
{
    const auto axis = a.integer("dim", -1);
    if (a.integer("n", 1) == 0)
        return a.self();
    std::vector parts{a.optionalTensor("prepend"), a.self(), a.optionalTensor("append")};
    std::erase_if(parts, [](const Tensor& part) { return !part; });
    auto x = concat(parts, axis);
    onnx::expectFewTurns(a.backend(), std::clamp<std::int64_t>(a.integer("n", 1), 0, x.size(axis)));
    for (auto left = a.integer("n", 1); left > 0 && x.size(axis) > 0; --left) {
        const auto later = narrow(x, axis, 1, x.size(axis) - 1);
        const auto earlier = narrow(x, axis, 0, x.size(axis) - 1);
        x = binary(x.dtype() == DType::Bool ? BinaryOp::Xor : BinaryOp::Subtract, later, earlier);
    }
    return x;
}

} // namespace

void addReductions(Table& table)
{
    using enum ReduceOp;
    using A = const Arguments&;
    const Traits toIntegers{.mapsFloats = false, .absorbsInfinity = true};
    table.add("sum(self dim keepdim dtype)", totalling(Sum), {.formula = "ReduceSum"});
    table.add("mean(self dim keepdim dtype)", totalling(Mean), {.formula = "ReduceMean"});
    table.add("prod(self dim keepdim dtype)", totalling(Product), {.formula = "ReduceProd"});
    table.add("nansum(self dim keepdim dtype)", totalOfNumbers);
    table.add("nanmean(self dim keepdim dtype)", meanOfNumbers);
    table.add("amax(self dim keepdim)", [](A a) { return extremeOver(Maximum, a); },
        {.formula = "ReduceMax", .absorbsInfinity = true});
    table.add("amin(self dim keepdim)", [](A a) { return extremeOver(Minimum, a); },
        {.formula = "ReduceMin", .absorbsInfinity = true});
    table.add(
        "aminmax(self dim keepdim)", [](A a) { return Results{extremeOver(Minimum, a), extremeOver(Maximum, a)}; });
    table.add("all(self dim keepdim)", testing(Minimum), toIntegers);
    table.add("any(self dim keepdim)", testing(Maximum), toIntegers);
    table.add(
        "count_nonzero(self dim)", [](A a) { return sum(cast(a.self(), DType::Bool), reducedAxes(a, a.self())); },
        toIntegers);
    table.add(
        "var(self dim correction unbiased keepdim)", roundedOnce(varianceAndMean), {.formula = &formulas::variance});
    table.add(
        "std(self dim correction unbiased keepdim)", roundedOnce(deviationAndMean), {.formula = &formulas::deviation});
    table.add("var_mean(self dim correction unbiased keepdim)", roundedOnce(varianceAndMean));
    table.add("std_mean(self dim correction unbiased keepdim)", roundedOnce(deviationAndMean));
    table.add("logsumexp(self dim keepdim)", roundedOnce(logOfTotal), {.absorbsInfinity = true});
    table.add("cumsum(self dim dtype)", running(Sum), {.formula = "CumSum"});
    table.add("cumprod(self dim dtype)", running(Product), {.formula = "CumProd"});
    table.add("logcumsumexp(self dim)", roundedOnce(runningLogOfTotal));
    table.add("diff(self n dim prepend append)", differences);
}

} // namespace tensorscope::aten
