#include "core/operators/keras/Families.h"

#include <algorithm>

namespace tensorscope::keras {
namespace {

Axes statedAxes(const Call& call)
{
    auto axes = onnx::resolveAxes(integerList(call, "axis", {-1}), call.input(0).rank());
    std::ranges::sort(axes);
    return axes;
}

/// A parameter with one number for each position along the axes, so that it broadcasts over x.
Tensor spreadOver(const Tensor& parameter, const Tensor& x, const Axes& axes)
{
    Shape shape(x.rank(), 1);
    for (const auto axis : axes)
        shape[axis] = x.size(axis);
    if (parameter.size() != elementCount(shape))
        fail("a parameter of {} does not fit an input of {}", shapeText(parameter.shape()), shapeText(x.shape()));
    return reshape(parameter, shape);
}

/// With the layer's gamma and beta, either of which may be left out.
Tensor scaledAndShifted(const Call& call, const Tensor& x, const Axes& axes)
{
    const auto scaled = call.hasInput(1) ? x * spreadOver(call.input(1), x, axes) : x;
    return call.hasInput(2) ? scaled + spreadOver(call.input(2), x, axes) : scaled;
}

Tensor meanSquare(const Tensor& x, const Axes& axes)
{
    return mean(x * x, axes, true);
}

/// In training it also gives the moving mean and variance.
Results byBatch(const Call& call)
{
    const auto x = floatingInput(call);
    const auto axes = statedAxes(call);
    auto centre = spreadOver(call.input(3), x, axes);
    auto variance = spreadOver(call.input(4), x, axes);
    Results results(1);
    if (call.attribute("training", false)) {
        auto others = allAxes(x);
        std::erase_if(others, [&](auto axis) { return std::ranges::count(axes, axis) > 0; });
        centre = mean(x, others, true);
        variance = meanSquare(x - centre, others);
        const auto momentum = call.attribute("momentum", 0.99);
        for (const auto& [moving, now] : {std::pair(call.input(3), centre), std::pair(call.input(4), variance)})
            results.push_back(moving * momentum + reshape(now, moving.shape()) * (1 - momentum));
    }
    auto factor = reciprocal(sqrt(variance + call.attribute("epsilon", 1e-3)));
    if (call.hasInput(1))
        factor = factor * spreadOver(call.input(1), x, axes);
    const auto shift = call.hasInput(2) ? spreadOver(call.input(2), x, axes) - centre * factor : -centre * factor;
    results[0] = multiplyAdd(x, factor, shift);
    return results;
}

Tensor byLayer(const Call& call)
{
    const auto x = floatingInput(call);
    const auto axes = statedAxes(call);
    const auto epsilon = call.attribute("epsilon", 1e-3);
    const bool isUncentred = call.attribute("rms_scaling", false);
    if (!isUncentred && !axes.empty() && axes.front() + axes.size() == x.rank())
        return scaledAndShifted(call, normalize(x, axes.front(), epsilon), axes);
    const auto deviation = x - mean(x, axes, true);
    return scaledAndShifted(call, (isUncentred ? x : deviation) / sqrt(meanSquare(deviation, axes) + epsilon), axes);
}

Tensor byGroup(const Call& call)
{
    const auto axis = call.attribute("axis", -1);
    const auto x = moveAxis(floatingInput(call), axis, 1);
    const auto stated = call.attribute("groups", 32);
    const auto groups = stated == -1 ? x.size(1) : stated;
    if (groups < 1 || x.size(1) % groups != 0)
        fail("the channels of {} do not make {} groups", shapeText(call.input(0).shape()), groups);
    const auto grouped = reshape(x, {x.size(0), groups, countBetween(x.shape(), 1, x.rank()) / groups});
    const auto standard = reshape(normalize(grouped, 2, call.attribute("epsilon", 1e-3)), x.shape());
    return moveAxis(scaledAndShifted(call, standard, {1}), 1, axis);
}

Tensor toUnitLength(const Call& call)
{
    const auto x = floatingInput(call);
    return x / sqrt(maximum(sum(x * x, statedAxes(call), true), 1e-12));
}

/// The statistics are weights if the layer was adapted to data, and else in its configuration.
Tensor byStoredStatistics(const Call& call)
{
    const auto x = floatingInput(call);
    const auto statistic = [&](std::string_view name, std::size_t input) {
        const auto values = call.hasAttribute(name) ? numberTensor(call, name, 0, x) : call.input(input);
        return values.size() == 1 ? reshape(values, {}) : spreadOver(values, x, statedAxes(call));
    };
    const auto centre = statistic("mean", 1);
    const auto deviation = maximum(sqrt(statistic("variance", 2)), 1e-7);
    return call.attribute("invert", false) ? multiplyAdd(x, deviation, centre) : (x - centre) / deviation;
}

/// As in Keras, a frozen layer's statistics stay as they are.
std::vector<StatisticUpdate> setBatchMode(Graph& graph, Layer& layer, Mode mode)
{
    setTraining(graph, layer, numberIn(layer, "trainable", 1) != 0 ? mode : Mode::Eval);
    layer.outputs.resize(1);
    return numberIn(layer, "training") != 0 ? followedStatistics(graph, layer, numberIn(layer, "momentum", 0.99))
                                            : std::vector<StatisticUpdate>();
}

void chooseLayerFormula(const Layer& layer, Traits& traits)
{
    traits.formula = numberIn(layer, "rms_scaling") == 0 ? &formulas::layerNormalization : &formulas::chainRule;
}

Tensor rootMeanSquare(const Call& call)
{
    const auto x = floatingInput(call);
    const auto axes = integerList(call, "axis", {-1});
    Shape shape(x.rank(), 1);
    for (const auto axis : onnx::resolveAxes(axes, x.rank()))
        shape[axis] = x.size(axis);
    return x / sqrt(mean(x * x, axes, true) + call.attribute("epsilon", 1e-6)) * reshape(call.input(1), shape);
}

} // namespace

void addNormalizations(Table& table)
{
    table.add("BatchNormalization", byBatch,
        {.kind = OpKind::Normalisation,
            .formula = &formulas::batchNormalization,
            .statistics = {3, 4},
            .enterMode = setBatchMode,
            .refine = whileTraining<formulas::batchNormalizationTraining>});
    table.add("GroupNormalization", byGroup, {.kind = OpKind::Normalisation, .formula = &formulas::layerNormalization});
    table.add("LayerNormalization", byLayer, {.kind = OpKind::Normalisation, .refine = chooseLayerFormula});
    table.add("Normalization", byStoredStatistics, {.kind = OpKind::Normalisation, .statistics = {1, 2}});
    table.add(
        "RMSNormalization", rootMeanSquare, {.kind = OpKind::Normalisation, .formula = &formulas::rootMeanSquare});
    table.add("UnitNormalization", toUnitLength, {.kind = OpKind::Normalisation});
}

} // namespace tensorscope::keras
