#include "core/operators/tensorflow/Families.h"
#include "core/operators/tensorflow/Windows.h"

namespace tensorscope::tensorflow {
namespace {

Tensor pooledBy(decltype(&maxPooled) function, const Call& call)
{
    const auto& x = call.input(0);
    return function(x, spatialEntries(call, "ksize", x.rank()), statedSliding(call, x.rank()));
}

} // namespace

void addPooling(Table& table)
{
    for (const auto* name : {"AvgPool", "AvgPool3D"})
        table.add(name, [](const Call& call) { return pooledBy(averagePooled, call); });
    for (const auto* name : {"MaxPool", "MaxPool3D"})
        table.add(name, [](const Call& call) { return pooledBy(maxPooled, call); });
}

} // namespace tensorscope::tensorflow
