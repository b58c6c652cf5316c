#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

namespace tensorscope::onnx {
namespace {

/// Gives its result with the reduced axes kept.
using Reduction = Tensor (*)(const Tensor&, const Axes&);

template <ReduceOp Op>
Tensor plain(const Tensor& x, const Axes& axes)
{
    return reduce(Op, x, axes, true);
}

Tensor sumOfSizes(const Tensor& x, const Axes& axes)
{
    return sum(abs(x), axes, true);
}

Tensor sumOfSquares(const Tensor& x, const Axes& axes)
{
    const auto wide = widened(x);
    return sum(wide * wide, axes, true);
}

Tensor length(const Tensor& x, const Axes& axes)
{
    const auto squares = sumOfSquares(isFloating(x.dtype()) ? x : cast(x, DType::Float64), axes);
    // The gate changes no value, and gives a zero vector the gradient 0 in place of 0 · ∞.
    return sqrt(gate(squares, squares, 0));
}

Tensor logOfSum(const Tensor& x, const Axes& axes)
{
    return log(sum(widened(x), axes, true));
}

Tensor logSumExp(const Tensor& x, const Axes& axes)
{
    const auto wide = isFloating(x.dtype()) ? widened(x) : cast(x, DType::Float64);
    const auto largest = reduce(ReduceOp::Maximum, wide, axes, true);
    const auto shift = where(unary(UnaryOp::IsInf, largest), 0, largest);
    return logOfSum(exp(wide - shift), axes) + shift;
}

Tensor reduceWith(Reduction reduction, const Call& call)
{
    const auto& x = call.input(0);
    auto axes = listArgument(call, "axes", 1);
    if (axes.empty() && !call.attribute("noop_with_empty_axes", false))
        axes = allAxes(x);
    const auto result = cast(reduction(x, axes), x.dtype());
    return call.attribute("keepdims", true) ? result : squeeze(result, axes);
}

Tensor argExtreme(decltype(&argMaximum) find, const Call& call)
{
    return find(call.input(0), call.attribute("axis", 0), call.attribute("keepdims", true),
        call.attribute("select_last_index", false));
}

Tensor accumulate(ReduceOp op, const Call& call)
{
    const auto axis = integerInput(call, 1);
    const bool reverse = call.attribute("reverse", false);
    auto x = reverse ? flip(call.input(0), axis) : call.input(0);
    if (call.attribute("exclusive", false) && x.size() > 0) {
        const auto identity = fullLike(narrow(x, axis, 0, 1), op == ReduceOp::Sum ? 0 : 1);
        x = concat({identity, narrow(x, axis, 0, x.size(axis) - 1)}, axis);
    }
    return reverse ? flip(scan(op, x, axis), axis) : scan(op, x, axis);
}

/// Each round adds the total of as many earlier elements as each has already, so no prefix is lost under a later peak.
Tensor logCumSumExp(const Call& call)
{
    const auto axis = call.attribute("axis", 0);
    auto x = asFloating(call.input(0));
    const auto length = x.size(axis);
    for (std::int64_t reach = 1; reach < length && x.size() > 0; reach *= 2) {
        const auto pairs = stacked({narrow(x, axis, 0, length - reach), narrow(x, axis, reach, length - reach)}, x);
        x = concat({narrow(x, axis, 0, reach), squeeze(logSumExp(pairs, {0}), {0})}, axis);
    }
    return cast(x, call.input(0).dtype());
}

Results topK(const Call& call)
{
    const auto& x = call.input(0);
    const auto axis = call.attribute("axis", -1);
    const auto k = call.version() < 10 ? call.required<std::int64_t>("k") : integerInput(call, 1);
    if (k < 0 || k > x.size(axis))
        fail("cannot take the top {} along axis {} of {}", k, axis, shapeText(x.shape()));
    const auto positions = narrow(argSort(x, axis, call.attribute("largest", true)), axis, 0, k);
    return {gather(x, positions, axis), positions};
}

} // namespace

void addReductions(Table& table)
{
    const auto add = [&](const char* name, Reduction reduction, Traits traits = {}) {
        traits.hostInputs = {1};
        table.add(name, [reduction](const Call& call) { return reduceWith(reduction, call); }, std::move(traits));
    };
    for (const auto& [name, reduction] : {std::pair<const char*, Reduction>("ReduceL1", sumOfSizes),
             {"ReduceL2", length}, {"ReduceLogSum", logOfSum}, {"ReduceLogSumExp", logSumExp},
             {"ReduceMean", plain<ReduceOp::Mean>}, {"ReduceProd", plain<ReduceOp::Product>},
             {"ReduceSum", plain<ReduceOp::Sum>}, {"ReduceSumSquare", sumOfSquares}})
        add(name, reduction);
    add("ReduceMax", plain<ReduceOp::Maximum>, {.keepsScale = true, .absorbsInfinity = true});
    add("ReduceMin", plain<ReduceOp::Minimum>, {.keepsScale = true});
    table.add("ArgMax", [](const Call& call) { return argExtreme(argMaximum, call); }, {.mapsFloats = false});
    table.add("ArgMin", [](const Call& call) { return argExtreme(argMinimum, call); }, {.mapsFloats = false});
    table.add("CumProd", [](const Call& call) { return accumulate(ReduceOp::Product, call); }, {.hostInputs = {1}});
    table.add("CumSum", [](const Call& call) { return accumulate(ReduceOp::Sum, call); }, {.hostInputs = {1}});
    table.add("LogCumSumExp", logCumSumExp);
    table.add("TopK", topK, {.hostInputs = {1}});
}

} // namespace tensorscope::onnx
