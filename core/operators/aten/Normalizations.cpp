#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <limits>

namespace tensorscope::aten {
namespace {

Tensor byChannel(const Tensor& parameter, const Tensor& x)
{
    if (parameter.size() != x.size(1))
        fail("a parameter of {} does not fit the channels of {}", shapeText(parameter.shape()), shapeText(x.shape()));
    return alignedAt(reshape(parameter, {x.size(1)}), 1, x.rank());
}

Tensor scaledAndShifted(const Arguments& a, const Tensor& x, bool isByChannel)
{
    const auto parameter = [&](std::string_view name) {
        return isByChannel ? byChannel(a.tensor(name), x) : a.tensor(name);
    };
    if (a.has("weight") && a.has("bias"))
        return multiplyAdd(x, parameter("weight"), parameter("bias"));
    return a.has("weight") ? x * parameter("weight") : a.has("bias") ? x + parameter("bias") : x;
}

Axes axesButChannels(const Tensor& x)
{
    auto axes = allAxes(x);
    std::erase(axes, 1);
    return axes;
}

/// With the reduced axes kept.
Tensor varianceOf(const Tensor& deviations, const Axes& axes)
{
    return mean(deviations * deviations, axes, true);
}

/// The running mean or variance after a batch. An instance normalisation averages those of its examples.
Tensor nextStatistic(const Tensor& x, const Tensor& old, bool isVariance, double momentum, bool isByExample)
{
    const auto axes = isByExample ? sizesBetween(allAxes(x), 2, x.rank()) : axesButChannels(x);
    const auto values = onnx::widened(x.detached());
    const auto centre = mean(values, axes, true);
    const auto count = static_cast<double>(x.size()) / static_cast<double>(centre.size());
    if (isVariance && x.size() <= centre.size())
        return old;
    const auto now = isVariance ? varianceOf(values - centre, axes) * (count / (count - 1)) : centre;
    return cast(old * (1 - momentum) + mean(now, axesButChannels(x)) * momentum, old.dtype());
}

/// One scale and one shift for each channel, so that the input is passed over once.
Tensor byStoredStatistics(const Arguments& a)
{
    const auto x = a.self();
    const auto spread = sqrt(a.tensor("running_var").detached() + a.number("eps", 1e-5));
    const auto factor = a.has("weight") ? a.tensor("weight") / spread : reciprocal(spread);
    const auto moved = a.tensor("running_mean").detached() * factor;
    return multiplyAdd(x, byChannel(factor, x), byChannel(a.has("bias") ? a.tensor("bias") - moved : -moved, x));
}

Results overBatch(const Arguments& a)
{
    if (!a.flag("training"))
        return byStoredStatistics(a);
    const auto x = a.self();
    const auto centre = mean(x, axesButChannels(x), true);
    const auto deviations = x - centre;
    const auto inverse = reciprocal(sqrt(varianceOf(deviations, axesButChannels(x)) + a.number("eps", 1e-5)));
    // The weight goes into the channel's factor, which spares the activations a pass each way.
    const auto factor = a.has("weight") ? inverse * byChannel(a.tensor("weight"), x) : inverse;
    Results results{
        a.has("bias") ? multiplyAdd(deviations, factor, byChannel(a.tensor("bias"), x)) : deviations * factor,
        reshape(centre, {x.size(1)}), reshape(inverse, {x.size(1)})};
    if (a.call().wantsOutput(3) || a.call().wantsOutput(4)) {
        results.push_back(nextStatistic(x, a.tensor("running_mean"), false, a.number("momentum"), false));
        results.push_back(nextStatistic(x, a.tensor("running_var"), true, a.number("momentum"), false));
    }
    return results;
}

Tensor overInstances(const Arguments& a)
{
    return a.flag("use_input_stats") ? scaledAndShifted(a, normalize(a.self(), 2, a.number("eps")), true)
                                     : byStoredStatistics(a);
}

template <bool isByExample>
std::vector<StatisticUpdate> setStatisticsMode(Graph& /*graph*/, Layer& layer, Mode mode)
{
    layer.attributes[isByExample ? "use_input_stats" : "training"] = mode == Mode::Train ? "True" : "False";
    const auto slots = slotsOf(layer, {"self", "running_mean", "running_var"});
    std::vector<StatisticUpdate> updates;
    if (mode == Mode::Eval || slots.size() != 3)
        return updates;
    const auto momentum = numberIn(layer, "momentum", 0.1);
    const std::array ids{layer.inputs[slots[0]], layer.inputs[slots[1]], layer.inputs[slots[2]]};
    for (const std::size_t which : {0, 1}) {
        const auto next = [=](const StatisticUpdate::Tensors& tensorOf) {
            return nextStatistic(tensorOf(ids[0]), tensorOf(ids[1 + which]), which == 1, momentum, isByExample);
        };
        updates.push_back({ids[1 + which], next, 1 - momentum});
    }
    return updates;
}

/// Without running statistics it is the same in both modes.
template <bool isByExample>
void refineStatistics(const Layer& layer, Traits& traits)
{
    traits.statistics = slotsOf(layer, {"running_mean", "running_var"});
    traits.holdsStatistics = true;
    if (traits.statistics.size() == 2)
        traits.enterMode = setStatisticsMode<isByExample>;
    if (flagIn(layer, isByExample ? "use_input_stats" : "training"))
        traits.formula = isByExample ? &formulas::layerNormalization : &formulas::batchNormalizationTraining;
}

Tensor overGroups(const Arguments& a)
{
    const auto x = a.self();
    const auto groups = a.integer(a.has("group") ? "group" : "num_groups");
    if (groups < 1 || x.size(1) % groups != 0)
        fail("the channels of {} do not make {} groups", shapeText(x.shape()), groups);
    const auto grouped = reshape(x, {x.size(0), groups, countBetween(x.shape(), 1, x.rank()) / groups});
    return scaledAndShifted(a, reshape(normalize(grouped, 2, a.number("eps", 1e-5)), x.shape()), true);
}

Tensor overLastAxes(const Arguments& a, double usualEpsilon, bool isCentred)
{
    const auto x = a.self();
    const auto sizes = a.integers("normalized_shape");
    if (sizes.empty() || sizes.size() > x.rank() || sizesBetween(x.shape(), x.rank() - sizes.size(), x.rank()) != sizes)
        fail("{} does not end in {}", shapeText(x.shape()), shapeText(sizes));
    return scaledAndShifted(a, normalize(x, -std::ssize(sizes), a.number("eps", usualEpsilon), isCentred), false);
}

Tensor byRootMeanSquare(const Arguments& a)
{
    const bool isDouble = a.self().dtype() == DType::Float64;
    return overLastAxes(
        a, isDouble ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon(), false);
}

} // namespace

void addNormalizations(Table& table)
{
    constexpr auto kind = OpKind::Normalisation;
    const Traits byGroups{.kind = kind, .formula = &formulas::layerNormalization};
    table.add("batch_norm(self weight bias running_mean running_var training momentum eps)", roundedOnce(overBatch),
        {.kind = kind, .formula = &formulas::batchNormalization, .refine = refineStatistics<false>});
    table.add("instance_norm(self weight bias running_mean running_var use_input_stats momentum eps)",
        roundedOnce(overInstances),
        {.kind = kind, .formula = &formulas::batchNormalization, .refine = refineStatistics<true>});
    table.add("group_norm(self num_groups weight bias eps group N C HxW)", roundedOnce(overGroups), byGroups);
    table.add("layer_norm(self normalized_shape weight bias eps)",
        roundedOnce([](const Arguments& a) { return overLastAxes(a, 1e-5, true); }), byGroups);
    table.add("rms_norm(self normalized_shape weight eps)", roundedOnce(byRootMeanSquare),
        {.kind = kind, .formula = &formulas::rootMeanSquare});
}

} // namespace tensorscope::aten
