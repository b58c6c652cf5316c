#include "core/operators/tensorflow/Families.h"
#include "core/operators/tensorflow/Windows.h"

namespace tensorscope::tensorflow {
namespace {

Tensor pooledBy(decltype(&maxPooled) function, const Call& call)
{
    const auto& x = call.input(0);
    return function(x, spatialEntries(call, "ksize", x.rank()), statedSliding(call, x.rank()));
}

/// The positions count through a whole picture, or through the whole batch.
Results maximaWithPositions(const Call& call)
{
    expectRank(call, 0, 4);
    const auto& x = call.input(0);
    const auto counting = [&](std::int64_t count) { return arange(count, DType::Int64, call.backend()); };
    auto positions = pooledBy(positionsOfMaxima, call) * static_cast<double>(x.size(3)) + counting(x.size(3));
    if (call.attribute("include_batch_in_index", false))
        positions =
            positions + alignedAt(counting(x.size(0)), 0, 4) * static_cast<double>(countBetween(x.shape(), 1, 4));
    return {pooledBy(maxPooled, call), cast(positions, namedType(call, "Targmax", DType::Int64))};
}

Tensor dilation(const Call& call)
{
    auto sliding = statedSliding(call, call.input(0).rank());
    sliding.dilations = spatialEntries(call, "rates", call.input(0).rank());
    return dilated(call.input(0), call.input(1), sliding);
}

} // namespace

void addPooling(Table& table)
{
    for (const auto* name : {"AvgPool", "AvgPool3D"})
        table.add(name, [](const Call& call) { return pooledBy(averagePooled, call); },
            {.kind = OpKind::Pooling, .formula = &formulas::averagePool});
    for (const auto* name : {"MaxPool", "MaxPool3D"})
        table.add(name, [](const Call& call) { return pooledBy(maxPooled, call); },
            {.kind = OpKind::Pooling, .formula = "MaxPool", .absorbsInfinity = true});
    table.add("Dilation2D", dilation, {.kind = OpKind::Pooling});
    table.add("MaxPoolWithArgmax", maximaWithPositions, {.kind = OpKind::Pooling, .formula = "MaxPool"});
}

} // namespace tensorscope::tensorflow
