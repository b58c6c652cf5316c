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

std::vector<StatisticUpdate> setFusedBatchNormMode(Graph& graph, Layer& layer, Mode mode)
{
    // One that has no stored statistics takes the batch's in either mode.
    if (layer.inputs.size() < 5 || layer.inputs[3] == noValue)
        return {};
    if (const auto& stored = graph.value(layer.inputs[3]).constant;
        stored ? elementCount(stored->shape) == 0 : graph.value(layer.inputs[3]).producer != noLayer)
        return {};
    layer.attributes["is_training"] = std::int64_t{mode == Mode::Train};
    // A frozen graph has lost its momentum, so Keras's usual one serves.
    if (numberIn(layer, "exponential_avg_factor", 1) == 1)
        layer.attributes["exponential_avg_factor"] = 0.01;
    return mode == Mode::Train ? followedStatistics(graph, layer, 1 - numberIn(layer, "exponential_avg_factor", 1))
                               : std::vector<StatisticUpdate>();
}

} // namespace

void addNormalizations(Table& table)
{
    for (const auto* name : {"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"})
        table.add(name, fusedBatchNorm,
            {.kind = OpKind::Normalisation,
                .formula = &formulas::batchNormalization,
                .statistics = {3, 4},
                .enterMode = setFusedBatchNormMode,
                .refine = whileTraining<formulas::batchNormalizationTraining>});
    table.add("LRN", localResponse, {.formula = &formulas::localResponseOfSum});
}

} // namespace tensorscope::tensorflow
