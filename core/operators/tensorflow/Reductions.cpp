#include "core/operators/tensorflow/Families.h"

#include <set>

namespace tensorscope::tensorflow {
namespace {

Tensor reducedAlong(ReduceOp op, const Call& call, const Tensor& x)
{
    // An axis may be named twice.
    std::set<std::int64_t> axes;
    for (const auto axis : call.integers(1))
        axes.insert(static_cast<std::int64_t>(resolveAxis(axis, x.rank())));
    return cast(reduce(op, x, {axes.begin(), axes.end()}, call.attribute("keep_dims", false)), x.dtype());
}

Tensor positionOfExtreme(decltype(&argMaximum) find, const Call& call)
{
    return cast(find(call.input(0), integerInput(call, 1), false, false), namedType(call, "output_type", DType::Int64));
}

constexpr std::pair<const char*, ReduceOp> plainReductions[]{{"All", ReduceOp::Minimum}, {"Any", ReduceOp::Maximum},
    {"Max", ReduceOp::Maximum}, {"Mean", ReduceOp::Mean}, {"Min", ReduceOp::Minimum}, {"Prod", ReduceOp::Product},
    {"Sum", ReduceOp::Sum}};

} // namespace

void addReductions(Table& table)
{
    for (const auto& [name, op] : plainReductions)
        table.add(name, [op = op](const Call& call) { return reducedAlong(op, call, call.input(0)); }, {1});
    table.add("ArgMax", [](const Call& call) { return positionOfExtreme(argMaximum, call); }, {1});
    table.add("ArgMin", [](const Call& call) { return positionOfExtreme(argMinimum, call); }, {1});
    for (const auto& [name, same] : {std::pair("Cumprod", "CumProd"), std::pair("Cumsum", "CumSum")}) {
        const auto accumulated = [rule = table.borrow(same)](const Call& call) {
            return rule(call, allInputs(call),
                {{"exclusive", call.attribute("exclusive", 0)}, {"reverse", call.attribute("reverse", 0)}});
        };
        table.add(name, accumulated, {1});
    }
    const auto norm = [](const Call& call) {
        return sqrt(reducedAlong(ReduceOp::Sum, call, call.input(0) * call.input(0)));
    };
    table.add("EuclideanNorm", norm, {1});
    const auto greatest = [rule = table.borrow("TopK")](const Call& call) {
        const auto found = rule(call, allInputs(call));
        return Results{found[0], cast(found[1], namedType(call, "index_type", DType::Int32))};
    };
    table.add("TopKV2", greatest, {1});
}

} // namespace tensorscope::tensorflow
