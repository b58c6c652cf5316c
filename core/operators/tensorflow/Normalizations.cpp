#include "core/operators/tensorflow/Families.h"
#include "core/operators/tensorflow/Windows.h"

#include <algorithm>

namespace tensorscope::tensorflow {
namespace {

/// Gives the result, and then the running mean and variance.
Results fusedBatchNorm(const Call& call)
{
    const auto& x = call.input(0);
    const bool isLast = hasChannelsLast(call);
    const auto spread = [&](const Tensor& vector) { return alongChannels(vector, x, isLast); };
    Results results{{}, call.input(3), call.input(4)};
    auto centre = call.input(3);
    auto variance = call.input(4);
    // Old converters leave the attribute out where it is true, and the statistics are then empty.
    if (call.attribute("is_training", centre.size() == 0)) {
        auto axes = allAxes(x);
        std::erase(axes, resolveAxis(isLast ? -1 : 1, x.rank()));
        centre = mean(x, axes);
        const auto deviation = x - spread(centre);
        variance = mean(deviation * deviation, axes);
        const auto count = static_cast<double>(x.size()) / std::max(static_cast<double>(centre.size()), 1.0);
        const auto share = call.attribute("exponential_avg_factor", 1.0);
        const auto blended = [&](const Tensor& running, const Tensor& now) {
            return share == 1 ? now : running * (1 - share) + now * share;
        };
        results = {{}, blended(results[1], centre), blended(results[2], variance * (count / std::max(count - 1, 1.0)))};
    }
    const auto factor = call.input(1) / sqrt(variance + call.attribute("epsilon", 1e-4));
    results[0] = cast(multiplyAdd(x, spread(factor), spread(call.input(2) - centre * factor)), x.dtype());
    return results;
}

Tensor localResponse(const Call& call)
{
    const auto& x = call.input(0);
    const auto channels = x.size(-1);
    if (call.attribute("depth_radius", 5) < 0)
        fail("the depth_radius cannot be negative");
    if (x.size() == 0)
        return x;
    // A pool along the channels, for which each position is a channel.
    const auto radius = std::min(call.attribute("depth_radius", 5), channels);
    const Window window{.size = {2 * radius + 1}, .padBefore = {radius}, .padAfter = {radius}};
    const auto sums = reshape(pool(PoolOp::Sum, reshape(x * x, {1, -1, channels}), window), x.shape());
    const auto base = multiplyAdd(sums, call.attribute("alpha", 1.0), call.attribute("bias", 1.0));
    return x * pow(base, -call.attribute("beta", 0.5));
}

} // namespace

void addNormalizations(Table& table)
{
    for (const auto* name : {"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"})
        table.add(name, fusedBatchNorm);
    table.add("LRN", localResponse);
}

} // namespace tensorscope::tensorflow
