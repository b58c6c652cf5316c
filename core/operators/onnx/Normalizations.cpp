#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"

namespace tensorscope::onnx {
namespace {

double epsilonOf(const Call& call)
{
    return call.attribute("epsilon", 1e-5);
}

Tensor perChannel(const Tensor& parameter, const Tensor& x)
{
    if (x.rank() > 1 && parameter.size(0) != x.size(1))
        fail("a parameter of {} does not fit the channels of {}", shapeText(parameter.shape()), shapeText(x.shape()));
    return x.rank() > 1 ? alignedAt(parameter, 1, x.rank()) : parameter;
}

Tensor varianceOf(const Tensor& x, const Tensor& centre, const Axes& axes, bool keepAxes)
{
    const auto deviation = x - centre;
    return mean(deviation * deviation, axes, keepAxes);
}

Results batchNormalization(const Call& call)
{
    const auto x = widened(call.input(0));
    auto centre = widened(call.input(3));
    auto variance = widened(call.input(4));
    Results results(1);
    // Before version 14, a layer asked for training by having more outputs.
    if (call.version() < 14 ? call.wantsOutput(1) : call.attribute("training_mode", false)) {
        auto axes = allAxes(x);
        std::erase(axes, 1);
        centre = mean(x, axes);
        variance = varianceOf(x, perChannel(centre, x), axes, false);
        const auto momentum = call.attribute("momentum", 0.9);
        for (const auto& [running, now] : {std::pair(call.input(3), centre), std::pair(call.input(4), variance)})
            results.push_back(cast(running * momentum + now * (1 - momentum), running.dtype()));
        // The "saved variance" is the inverse deviation in the runtimes that have it.
        if (call.wantsOutput(3) || call.wantsOutput(4)) {
            for (const auto& saved : {centre, reciprocal(sqrt(variance + epsilonOf(call)))})
                results.push_back(cast(saved, call.input(3).dtype()));
        }
    }
    const auto factor = call.input(1) / sqrt(variance + epsilonOf(call));
    const auto shift = call.input(2) - centre * factor;
    results[0] = cast(multiplyAdd(x, perChannel(factor, x), perChannel(shift, x)), call.input(0).dtype());
    return results;
}

Tensor instanceNormalization(const Call& call)
{
    const auto& x = call.input(0);
    const auto standard = normalize(widened(x), 2, epsilonOf(call));
    return cast(multiplyAdd(standard, perChannel(call.input(1), x), perChannel(call.input(2), x)), x.dtype());
}

Tensor groupNormalization(const Call& call)
{
    const auto& x = call.input(0);
    const auto groups = call.required<std::int64_t>("num_groups");
    if (groups < 1 || x.size(1) % groups != 0)
        fail("the channels of {} do not make {} groups", shapeText(x.shape()), groups);
    const auto grouped = reshape(widened(x), {x.size(0), groups, countBetween(x.shape(), 1, x.rank()) / groups});
    auto standard = normalize(grouped, 2, epsilonOf(call));
    // Before version 21 there was one scale for each group.
    if (call.version() >= 21 || call.input(1).size() != groups)
        standard = reshape(standard, x.shape());
    const auto result = multiplyAdd(standard, perChannel(call.input(1), standard), perChannel(call.input(2), standard));
    return cast(reshape(result, x.shape()), x.dtype());
}

Results layerNormalization(const Call& call)
{
    const auto x = widened(call.input(0));
    const auto axis = call.attribute("axis", -1);
    const auto standard = normalize(x, axis, epsilonOf(call));
    const auto result =
        call.hasInput(2) ? multiplyAdd(standard, call.input(1), call.input(2)) : standard * call.input(1);
    Results results = cast(result, call.input(0).dtype());
    if (call.wantsOutput(1) || call.wantsOutput(2)) {
        const auto axes = sizesBetween(allAxes(x), resolveAxis(axis, x.rank()), x.rank());
        const auto stash = typeAttribute(call, "stash_type", DType::Float32);
        const auto centre = mean(x, axes, true);
        results.push_back(cast(centre, stash));
        results.push_back(cast(reciprocal(sqrt(varianceOf(x, centre, axes, true) + epsilonOf(call))), stash));
    }
    return results;
}

Tensor rmsNormalization(const Call& call)
{
    const auto standard = normalize(widened(call.input(0)), call.attribute("axis", -1), epsilonOf(call), false);
    return cast(standard * call.input(1), call.input(1).dtype());
}

Tensor lpNormalization(const Call& call)
{
    const auto x = widened(call.input(0));
    const Axes axes{call.attribute("axis", -1)};
    const auto p = call.attribute("p", 2);
    if (p != 1 && p != 2)
        fail("p must be 1 or 2, not {}", p);
    const auto total = sum(p == 1 ? abs(x) : x * x, axes, true);
    const auto divisor = where(equal(total, 0), 1, total);
    return cast(x / (p == 1 ? divisor : sqrt(divisor)), call.input(0).dtype());
}

Tensor meanVarianceNormalization(const Call& call)
{
    const auto x = widened(call.input(0));
    const auto axes = call.attribute("axes", Axes{0, 2, 3});
    const auto centre = mean(x, axes, true);
    return cast((x - centre) / (sqrt(varianceOf(x, centre, axes, true)) + call.attribute("epsilon", 1e-9)),
        call.input(0).dtype());
}

Tensor localResponseNormalization(const Call& call)
{
    const auto x = widened(call.input(0));
    const auto size = call.required<std::int64_t>("size");
    if (size < 1)
        fail("the size must be at least 1, not {}", size);
    // A pool along the channels, for which each position is a channel.
    const auto squares = reshape(x * x, {x.size(0), x.size(1), countBetween(x.shape(), 2, x.rank())});
    const Window window{.size = {size}, .padBefore = {(size - 1) / 2}, .padAfter = {size / 2}};
    const auto sums = reshape(transpose(pool(PoolOp::Sum, transpose(squares), window)), x.shape());
    const auto base =
        multiplyAdd(sums, call.attribute("alpha", 1e-4) / static_cast<double>(size), call.attribute("bias", 1.0));
    return cast(x * pow(base, -call.attribute("beta", 0.75)), call.input(0).dtype());
}

std::vector<StatisticUpdate> setNormalizationMode(Graph& graph, Layer& layer, Mode mode)
{
    layer.attributes["training_mode"] = std::int64_t{mode == Mode::Train};
    layer.outputs.resize(1, noValue);
    if (mode == Mode::Eval)
        return {};
    const auto momentum = numberIn(layer, "momentum", 0.9);
    auto updates = followedStatistics(graph, layer, momentum);
    // ONNX averages the batch's own variance. PyTorch takes the unbiased one, which is what inference should use.
    updates[1].next = [momentum, variance = layer.outputs[2], x = layer.inputs[0], running = layer.inputs[4]](
                          const StatisticUpdate::Tensors& tensorOf) {
        const auto before = tensorOf(running);
        const auto count = static_cast<double>(tensorOf(x).size()) / static_cast<double>(before.size());
        const auto kept = before * momentum;
        return count > 1 ? multiplyAdd(tensorOf(variance) - kept, count / (count - 1), kept) : before;
    };
    return updates;
}

} // namespace

void addNormalizations(Table& table)
{
    const Traits byGroups{.kind = OpKind::Normalisation, .formula = &formulas::layerNormalization};
    table.add("BatchNormalization", batchNormalization,
        {.kind = OpKind::Normalisation,
            .formula = &formulas::batchNormalization,
            .statistics = {3, 4},
            .enterMode = setNormalizationMode,
            .refine = whileTraining<formulas::batchNormalizationTraining>});
    table.add("GroupNormalization", groupNormalization, byGroups);
    table.add("InstanceNormalization", instanceNormalization, byGroups);
    table.add("LRN", localResponseNormalization, {.formula = &formulas::localResponse});
    table.add("LayerNormalization", layerNormalization, byGroups);
    table.add("LpNormalization", lpNormalization, {.kind = OpKind::Normalisation});
    table.add("MeanVarianceNormalization", meanVarianceNormalization, {.kind = OpKind::Normalisation});
    table.add("RMSNormalization", rmsNormalization, {.kind = OpKind::Normalisation});
}

} // namespace tensorscope::onnx
