#include "core/tensor/Statistics.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {

double Statistics::norm() const
{
    if (!allFinite())
        return nans > 0 ? std::numeric_limits<double>::quiet_NaN() : std::numeric_limits<double>::infinity();
    return count == 0 ? 0 : std::sqrt(static_cast<double>(count)) * std::hypot(mean, deviation);
}

Statistics merge(const Statistics& a, const Statistics& b)
{
    Statistics result = a.finiteCount() > 0 ? a : b;
    result.count = a.count + b.count;
    result.zeros = a.zeros + b.zeros;
    result.nans = a.nans + b.nans;
    result.infinities = a.infinities + b.infinities;
    if (a.finiteCount() == 0 || b.finiteCount() == 0)
        return result;

    const auto shareA = static_cast<double>(a.finiteCount()) / static_cast<double>(result.finiteCount());
    const auto shareB = static_cast<double>(b.finiteCount()) / static_cast<double>(result.finiteCount());
    const auto gap = b.mean - a.mean;
    result.minimum = std::min(a.minimum, b.minimum);
    result.maximum = std::max(a.maximum, b.maximum);
    result.mean = a.mean + shareB * gap;
    result.deviation = std::sqrt(
        shareA * a.deviation * a.deviation + shareB * b.deviation * b.deviation + shareA * shareB * gap * gap);
    return result;
}

} // namespace tensorscope
