#include "core/operators/keras/Families.h"

namespace tensorscope::keras {
namespace {

template <decltype(&tensorflow::maxPooled) Pool>
Tensor windowed(const Call& call, std::size_t axes)
{
    const auto size = forEachAxis(call, "pool_size", axes, 2);
    auto sliding = slidingOf(call, axes);
    if (!call.hasAttribute("strides"))
        sliding.strides = size;
    return Pool(floatingInput(call), size, sliding);
}

template <ReduceOp Op>
Tensor overAllPositions(const Call& call, std::size_t /*axes*/)
{
    const auto x = floatingInput(call);
    const auto positions = tensorflow::extentOf(allAxes(x), isChannelsLast(call));
    const bool keepsAxes = call.attribute("keepdims", false);
    if (Op != ReduceOp::Mean || !call.hasInput(1))
        return reduce(Op, x, positions, keepsAxes);
    const auto mask = unsqueeze(cast(call.input(1), x.dtype()), {isChannelsLast(call) ? -1 : 1});
    return sum(x * mask, positions, keepsAxes) / sum(mask, positions, keepsAxes);
}

/// A mean under a mask has no row.
void chooseMeanFormula(const Layer& layer, Traits& traits)
{
    if (layer.inputs.size() == 1)
        traits.formula = "ReduceMean";
}

} // namespace

void addPooling(Table& table)
{
    table.addSpatial("AveragePooling", 3, windowed<tensorflow::averagePooled>,
        {.kind = OpKind::Pooling, .formula = &formulas::averagePool});
    table.addSpatial("GlobalAveragePooling", 3, overAllPositions<ReduceOp::Mean>,
        {.kind = OpKind::Pooling, .refine = chooseMeanFormula});
    table.addSpatial(
        "GlobalMaxPooling", 3, overAllPositions<ReduceOp::Maximum>, {.kind = OpKind::Pooling, .formula = "ReduceMax"});
    table.addSpatial("MaxPooling", 3, windowed<tensorflow::maxPooled>,
        {.kind = OpKind::Pooling, .formula = "MaxPool", .absorbsInfinity = true});
}

} // namespace tensorscope::keras
