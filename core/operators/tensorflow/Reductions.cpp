#include "core/operators/tensorflow/Families.h"

#include <set>

namespace tensorscope::tensorflow {
namespace {

Tensor reducedAlong(ReduceOp op, const Call& call, const Tensor& x)
{
    // An axis may be named twice.
    std::set<std::int64_t> axes;
    for (const auto axis : call.hasInput(1) ? call.integers(1) : allAxes(x))
        axes.insert(static_cast<std::int64_t>(resolveAxis(axis, x.rank())));
    return cast(reduce(op, x, {axes.begin(), axes.end()}, call.attribute("keep_dims", false)), x.dtype());
}

Tensor positionOfExtreme(decltype(&argMaximum) find, const Call& call)
{
    return cast(find(call.input(0), integerInput(call, 1), false, false), namedType(call, "output_type", DType::Int64));
}

} // namespace

void addReductions(Table& table)
{
    const auto add = [&](const char* name, ReduceOp op, Traits traits) {
        traits.hostInputs = {1};
        table.add(name, [op](const Call& call) { return reducedAlong(op, call, call.input(0)); }, std::move(traits));
    };
    add("All", ReduceOp::Minimum, {.mapsFloats = false});
    add("Any", ReduceOp::Maximum, {.mapsFloats = false});
    add("Max", ReduceOp::Maximum, {.formula = "ReduceMax", .absorbsInfinity = true});
    add("Mean", ReduceOp::Mean, {.formula = "ReduceMean"});
    add("Min", ReduceOp::Minimum, {.formula = "ReduceMin"});
    add("Prod", ReduceOp::Product, {.formula = "ReduceProd"});
    add("Sum", ReduceOp::Sum, {.formula = "ReduceSum"});
    table.add("ArgMax", [](const Call& call) { return positionOfExtreme(argMaximum, call); },
        {.hostInputs = {1}, .mapsFloats = false});
    table.add("ArgMin", [](const Call& call) { return positionOfExtreme(argMinimum, call); },
        {.hostInputs = {1}, .mapsFloats = false});
    for (const auto& [name, same] : {std::pair("Cumprod", "CumProd"), std::pair("Cumsum", "CumSum")}) {
        const auto accumulated = [rule = table.borrow(same)](const Call& call) {
            return rule(call, allInputs(call),
                {{"exclusive", call.attribute("exclusive", 0)}, {"reverse", call.attribute("reverse", 0)}});
        };
        table.add(name, accumulated, {.formula = same, .hostInputs = {1}});
    }
    const auto norm = [](const Call& call) {
        return sqrt(reducedAlong(ReduceOp::Sum, call, call.input(0) * call.input(0)));
    };
    table.add("EuclideanNorm", norm, {.hostInputs = {1}});
    const auto greatest = [rule = table.borrow("TopK")](const Call& call) {
        const auto found = rule(call, allInputs(call));
        return Results{found[0], cast(found[1], namedType(call, "index_type", DType::Int32))};
    };
    table.add("TopKV2", greatest, {.hostInputs = {1}});
}

} // namespace tensorscope::tensorflow
