#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Curves.h"
#include "core/operators/onnx/Families.h"

namespace tensorscope::onnx {
namespace {

Tensor leakyRelu(const Call& call, const Tensor& x)
{
    return leakyUnit(x, call.attribute("alpha", 0.01));
}

Tensor parametricRelu(const Call& call)
{
    const auto& x = call.input(0);
    auto slope = call.input(1);
    // Before version 7 there was one slope for each channel.
    if (call.version() < 7 && slope.rank() == 1 && x.rank() > 1 && slope.size() == x.size(1))
        slope = alignedAt(slope, 1, x.rank());
    return leakyUnit(x, slope);
}

Tensor elu(const Call& call, const Tensor& x)
{
    return exponentialUnit(x, call.attribute("alpha", 1.0), x);
}

Tensor selu(const Call& call, const Tensor& x)
{
    return exponentialUnit(x, call.attribute("alpha", seluAlpha), x) * call.attribute("gamma", seluScale);
}

Tensor celu(const Call& call, const Tensor& x)
{
    const auto alpha = call.attribute("alpha", 1.0);
    return exponentialUnit(x, alpha, x / alpha);
}

Tensor thresholdedRelu(const Call& call, const Tensor& x)
{
    return where(greater(x, call.attribute("alpha", 1.0)), x, 0);
}

Tensor hardSigmoid(const Call& call, const Tensor& x)
{
    return clip(multiplyAdd(x, call.attribute("alpha", 0.2), call.attribute("beta", 0.5)), 0, 1);
}

Tensor hardSwish(const Call& /*call*/, const Tensor& x)
{
    return x * ramp(x);
}

Tensor gelu(const Call& call, const Tensor& x)
{
    return choice(call, "approximate", {"none", "tanh"}) == "none" ? unary(UnaryOp::Gelu, x) : approximateGelu(x);
}

Tensor mish(const Call& /*call*/, const Tensor& x)
{
    return x * tanh(unary(UnaryOp::Softplus, x));
}

Tensor swish(const Call& call, const Tensor& x)
{
    return x * sigmoid(x * call.attribute("alpha", 1.0));
}

Tensor softsign(const Call& /*call*/, const Tensor& x)
{
    return x / (abs(x) + 1);
}

Tensor shrink(const Call& call, const Tensor& x)
{
    const auto bias = call.attribute("bias", 0.0);
    const auto lambda = call.attribute("lambd", 0.5);
    return where(less(x, -lambda), x + bias, where(greater(x, lambda), x - bias, 0));
}

Tensor hardmax(const Tensor& x, std::int64_t axis)
{
    if (x.size() == 0)
        return x;
    const auto positions =
        alignedAt(arange(x.size(axis), DType::Int64, x.backend()), resolveAxis(axis, x.rank()), x.rank());
    return cast(equal(positions, argMaximum(x, axis, true)), x.dtype());
}

/// Before version 13 these worked over all the axes from the given one on.
Tensor alongAxis(const Call& call, Tensor (*function)(const Tensor&, std::int64_t))
{
    const auto& x = call.input(0);
    if (call.version() >= 13)
        return function(x, call.attribute("axis", -1));
    const auto axis = resolveAxis(call.attribute("axis", x.rank() == 1 ? 0 : 1), x.rank());
    return axis + 1 == x.rank() ? function(x, -1) : reshape(function(flattened(x, axis), 1), x.shape());
}

Tensor gatedUnit(const Call& call, Tensor (*activation)(const Call&, const Tensor&))
{
    expectShape(call, 1, call.input(0).shape());
    return cast(activation(call, widened(call.input(0))) * call.input(1), call.input(0).dtype());
}

/// Near 0, by functions that keep a small argument's digits.
Tensor logOfOnePlus(const Call& /*call*/, const Tensor& x)
{
    const auto isSmall = less(abs(x), 0.5);
    const auto small = where(isSmall, x, 0);
    return where(isSmall, unary(UnaryOp::Atanh, small / (small + 2)) * 2, log(x + 1));
}

Tensor expMinusOne(const Call& /*call*/, const Tensor& x)
{
    const auto isSmall = less(abs(x), 0.5);
    const auto t = tanh(where(isSmall, x, 0) / 2);
    return where(isSmall, t * 2 / (1 - t), exp(x) - 1);
}

void findSoftmaxAxes(const Layer& layer, Traits& traits)
{
    traits.coversLaterAxes = layer.version < 13;
    traits.softmaxAxis = attributeIn<std::int64_t>(layer.attributes, "axis").value_or(traits.coversLaterAxes ? 1 : -1);
}

} // namespace

void addActivations(Table& table)
{
    const auto add = [&](const char* name, Tensor (*function)(const Call&, const Tensor&),
                         Traits traits = elementwise()) {
        const auto inFullPrecision = [function](const Call& call) {
            return cast(function(call, widened(call.input(0))), call.input(0).dtype());
        };
        table.add(name, inFullPrecision, std::move(traits));
    };
    for (const auto& [name, function] :
        {std::pair("Celu", &celu), {"Expm1", expMinusOne}, {"Log1p", logOfOnePlus}, {"Mish", mish}, {"Selu", selu},
            {"Shrink", shrink}, {"Softsign", softsign}, {"ThresholdedRelu", thresholdedRelu}})
        add(name, function);
    add("Elu", elu, elementwise(formulas::elu));
    add("Gelu", gelu, elementwise(UnaryOp::Gelu));
    add("HardSigmoid", hardSigmoid, elementwise(formulas::hardSigmoid, Activation::HardSigmoid));
    add("HardSwish", hardSwish, elementwise(formulas::hardSwish));
    add("LeakyRelu", leakyRelu, elementwise(formulas::leakyRelu));
    add("Swish", swish, elementwise(formulas::swish));
    table.add("GeGLU", [](const Call& call) { return gatedUnit(call, gelu); });
    table.add("Hardmax", [](const Call& call) { return alongAxis(call, hardmax); },
        {.withoutGradient = "only the position of the greatest value counts, and a small change leaves that as it is"});
    table.add("LogSoftmax", [](const Call& call) { return alongAxis(call, logSoftmax); },
        {.kind = OpKind::Softmax, .activation = Activation::LogSoftmax, .refine = findSoftmaxAxes});
    table.add("PRelu", parametricRelu,
        {.kind = OpKind::Elementwise, .formula = &formulas::parametricRelu, .takesWeights = true});
    table.add("Softmax", [](const Call& call) { return alongAxis(call, softmax); },
        {.kind = OpKind::Softmax,
            .activation = Activation::Softmax,
            .absorbsInfinity = true,
            .refine = findSoftmaxAxes});
    table.add("SwiGLU", [](const Call& call) { return gatedUnit(call, swish); });
}

} // namespace tensorscope::onnx
