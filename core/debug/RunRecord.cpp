#include "core/debug/RunRecord.h"

#include "core/debug/NonFinite.h"

namespace tensorscope {

double RunRecord::milliseconds() const
{
    double total = 0;
    for (const auto& layer : layers)
        total += layer.milliseconds;
    return total;
}

LayerId RunRecord::firstNonFinite(const Graph& graph) const
{
    const auto trails = nonFiniteTrailsIn(graph, *this);
    return trails.empty() ? noLayer : trails.front().origin;
}

} // namespace tensorscope
