#include "core/operators/tensorflow/Activations.h"

#include "core/operators/keras/Families.h"

namespace tensorscope::keras {
namespace {

Tensor rectified(const Call& call)
{
    const auto x = floatingInput(call);
    const auto slope = call.attribute("negative_slope", 0.0);
    const auto threshold = call.attribute("threshold", 0.0);
    const bool isCapped = call.hasAttribute("max_value");
    if (slope == 0 && threshold == 0)
        return isCapped ? clip(x, 0, call.required<double>("max_value")) : relu(x);
    return where(
        greater(x, threshold), isCapped ? minimum(x, call.required<double>("max_value")) : x, (x - threshold) * slope);
}

Tensor softmaxOverAxes(const Call& call)
{
    auto x = floatingInput(call);
    if (call.hasInput(1))
        x = where(call.input(1), x, -1e9);
    const auto axes = integerList(call, "axis", {-1});
    if (axes.size() == 1)
        return softmax(x, axes[0]);
    const auto powers = exp(x - reduce(ReduceOp::Maximum, x.detached(), axes, true));
    return powers / sum(powers, axes, true);
}

void chooseRectifierFormula(const Layer& layer, Traits& traits)
{
    if (numberIn(layer, "negative_slope") != 0 || numberIn(layer, "threshold") != 0)
        return;
    if (!layer.attributes.contains("max_value"))
        traits.formula = "Relu";
    else if (numberIn(layer, "max_value") == 6)
        traits.formula = &formulas::relu6;
}

void findSoftmaxAxis(const Layer& layer, Traits& traits)
{
    traits.softmaxAxis = attributeIn<std::int64_t>(layer.attributes, "axis").value_or(-1);
}

} // namespace

void addActivations(Table& table)
{
    table.add("Activation", [](const Call& call) { return withActivation(call, floatingInput(call)); },
        {.kind = OpKind::Identity});
    table.add(
        "ELU",
        [](const Call& call) { return tensorflow::exponentialLinear(call.input(0), call.attribute("alpha", 1.0)); },
        elementwise(formulas::elu));
    table.add(
        "LeakyReLU",
        [](const Call& call) {
            return tensorflow::leaky(call.input(0), call.attribute("negative_slope", call.attribute("alpha", 0.3)));
        },
        elementwise(formulas::leakyRelu));
    table.add("PReLU", [](const Call& call) { return tensorflow::leaky(call.input(0), call.input(1)); },
        {.kind = OpKind::Elementwise, .formula = &formulas::parametricRelu, .takesWeights = true});
    table.add("ReLU", rectified,
        {.kind = OpKind::Elementwise, .activation = Activation::Rectifier, .refine = chooseRectifierFormula});
    table.add("Softmax", softmaxOverAxes,
        {.kind = OpKind::Softmax,
            .activation = Activation::Softmax,
            .absorbsInfinity = true,
            .refine = findSoftmaxAxis});
    table.add(
        "ThresholdedReLU",
        [](const Call& call) { return where(greater(call.input(0), call.attribute("theta", 1.0)), call.input(0), 0); },
        elementwise());
}

} // namespace tensorscope::keras
