#include "gpu/device/Effort.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::gpu {

double shareOfBatch(const Effort& effort, std::int64_t groups, const Capabilities& device)
{
    return std::max(effort.work * static_cast<double>(groups) / device.batchWork,
        effort.turns / static_cast<double>(device.loopTurns));
}

std::int64_t groupsPerGrid(const Effort& effort, std::int64_t groups, const Capabilities& device)
{
    const auto all = static_cast<double>(groups);
    if (effort.work * all <= device.batchWork)
        return groups;
    const auto most = std::max(std::floor(device.batchWork / effort.work), 1.0);
    const auto even = static_cast<std::int64_t>(std::ceil(all / std::ceil(all / most)));
    return even > widestGrid ? even / widestGrid * widestGrid : even;
}

} // namespace tensorscope::gpu
