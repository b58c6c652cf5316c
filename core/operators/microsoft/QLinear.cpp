#include "core/operators/microsoft/Families.h"
#include "core/operators/onnx/Quantised.h"

namespace tensorscope::microsoft {
namespace {

/// The real values of an input that its scale and its zero point follow.
Tensor realInput(const Call& call, std::size_t input)
{
    return onnx::dequantised(
        call.input(input), onnx::requiredScalar(call, input + 1), onnx::scalarInput(call, input + 2));
}

/// Quantised by the scale at an input and the zero point after it; without a zero point, to another input's type.
Tensor quantisedOutput(const Call& call, const Tensor& real, std::size_t scale, std::size_t like = 0)
{
    const auto dtype = call.input(call.hasInput(scale + 1) ? scale + 1 : like).dtype();
    return onnx::roundedTo(dtype, real / onnx::requiredScalar(call, scale), onnx::scalarInput(call, scale + 1));
}

/// A standard operator of one input, between a dequantisation and a quantisation.
Tensor onRealValues(const Call& call, const std::string& op, Attributes attributes, int version = 21)
{
    const bool channelsLast = call.attribute("channels_last", false);
    const auto x = realInput(call, 0);
    const auto y = standard(call, op, {channelsLast ? moveAxis(x, -1, 1) : x}, std::move(attributes), version)[0];
    return quantisedOutput(call, channelsLast ? moveAxis(y, 1, -1) : y, 3);
}

Tensor qLinearSoftmax(const Call& call)
{
    constexpr int alongOneAxis = 13;
    const auto version = call.required<std::int64_t>("opset") < alongOneAxis ? alongOneAxis - 1 : alongOneAxis;
    return onRealValues(call, "Softmax", {{"axis", call.attribute("axis", -1)}}, version);
}

Tensor qLinearConcat(const Call& call)
{
    std::vector parts{realInput(call, 2)};
    for (std::size_t input = 5; input < call.inputs().size(); input += 3)
        parts.push_back(realInput(call, input));
    return quantisedOutput(call, concat(parts, call.required<std::int64_t>("axis")), 0, 2);
}

Tensor qLinearWhere(const Call& call)
{
    return quantisedOutput(call, where(call.input(0), realInput(call, 1), realInput(call, 4)), 7, 1);
}

} // namespace

void addQLinear(Registry& registry)
{
    const auto add = [&](std::string name, std::function<Results(const Call&)> compute) {
        registry.add({vocabulary, std::move(name), 1, std::move(compute), {}, std::string(onnx::roundedToIntegers)});
    };
    for (const std::string op : {"AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid"})
        add("QLinear" + op, [op](const Call& call) { return onRealValues(call, op, call.layer().attributes); });
    add("QLinearAdd",
        [](const Call& call) { return quantisedOutput(call, realInput(call, 0) + realInput(call, 3), 6); });
    add("QLinearMul",
        [](const Call& call) { return quantisedOutput(call, realInput(call, 0) * realInput(call, 3), 6); });
    add("QLinearConcat", qLinearConcat);
    add("QLinearSoftmax", qLinearSoftmax);
    add("QLinearWhere", qLinearWhere);

    const auto asStandard = [](const Call& call) {
        return standard(call, call.layer().op, {call.inputs().begin(), call.inputs().end()}, call.layer().attributes);
    };
    add("QuantizeLinear", asStandard);
    registry.add({vocabulary, "DequantizeLinear", 1, asStandard});
}

} // namespace tensorscope::microsoft
