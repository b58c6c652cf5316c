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

/// A standard operator of the first input's real values.
Tensor realResult(const Call& call, const std::string& op, Attributes attributes, int version = 21)
{
    const bool channelsLast = call.attribute("channels_last", false);
    const auto x = realInput(call, 0);
    const auto y = standard(call, op, {channelsLast ? moveAxis(x, -1, 1) : x}, std::move(attributes), version)[0];
    return channelsLast ? moveAxis(y, 1, -1) : y;
}

Tensor zeroPointAt(const Call& call, std::size_t input)
{
    return call.hasInput(input) ? cast(onnx::requiredScalar(call, input), DType::Float32)
                                : full({}, 0, DType::Float32, call.backend());
}

// A quantiser's scales are often in simple ratios, so that many results lie halfway between two integers. These three
// therefore work in ONNX Runtime's order, which adds the zero point before it rounds.

Tensor qLinearAdd(const Call& call)
{
    const auto left = onnx::requiredScalar(call, 1) / onnx::requiredScalar(call, 6);
    const auto right = onnx::requiredScalar(call, 4) / onnx::requiredScalar(call, 6);
    const auto shift = zeroPointAt(call, 7) - (left * zeroPointAt(call, 2) + right * zeroPointAt(call, 5));
    const auto steps = multiplyAdd(call.input(0), left, multiplyAdd(call.input(3), right, shift));
    return onnx::roundedTo(call.input(0).dtype(), steps, {});
}

Tensor qLinearMul(const Call& call)
{
    const auto product = onnx::centred(call.input(0), zeroPointAt(call, 2), DType::Float32)
        * onnx::centred(call.input(3), zeroPointAt(call, 5), DType::Float32);
    const auto factor = onnx::requiredScalar(call, 1) * onnx::requiredScalar(call, 4) / onnx::requiredScalar(call, 6);
    return onnx::roundedTo(call.input(0).dtype(), multiplyAdd(product, factor, zeroPointAt(call, 7)), {});
}

Tensor qLinearAveragePool(const Call& call)
{
    const auto steps = realResult(call, "AveragePool", call.layer().attributes) / onnx::requiredScalar(call, 3);
    return onnx::roundedTo(call.input(0).dtype(), steps + zeroPointAt(call, 4), {});
}

Tensor qLinearSoftmax(const Call& call)
{
    constexpr int alongOneAxis = 13;
    const auto version = call.required<std::int64_t>("opset") < alongOneAxis ? alongOneAxis - 1 : alongOneAxis;
    return quantisedOutput(call, realResult(call, "Softmax", {{"axis", call.attribute("axis", -1)}}, version), 3);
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

void findChannels(const Layer& layer, Traits& traits)
{
    traits.channelsLast = numberIn(layer, "channels_last") != 0;
}

void findQuantisedParts(const Layer& layer, Traits& traits)
{
    for (int slot = 2; slot < std::ssize(layer.inputs); slot += 3)
        traits.quantised.push_back({slot, slot + 1, slot + 2});
}

} // namespace

void addQLinear(Table& table)
{
    using enum OpKind;
    constexpr auto y = QuantisedSlot::output(0);
    const auto add = [&](const std::string& op, Compute compute, Traits traits) {
        traits.withoutGradient = onnx::roundedToIntegers;
        table.add("QLinear" + op, std::move(compute), std::move(traits));
    };
    const std::vector<QuantisedSlot> ofOne{{0, 1, 2}, {y, 3, 4}};
    const std::vector<QuantisedSlot> ofTwo{{0, 1, 2}, {3, 4, 5}, {y, 6, 7}};
    for (const auto& [op, kind] :
        {std::pair("GlobalAveragePool", Pooling), {"LeakyRelu", Elementwise}, {"Sigmoid", Elementwise}}) {
        add(op,
            [op = op](
                const Call& call) { return quantisedOutput(call, realResult(call, op, call.layer().attributes), 3); },
            {.kind = kind, .quantised = ofOne, .refine = findChannels});
    }
    add("Add", qLinearAdd, {.kind = Elementwise, .quantised = ofTwo});
    add("AveragePool", qLinearAveragePool, {.kind = Pooling, .quantised = ofOne, .refine = findChannels});
    add("Mul", qLinearMul, {.kind = Elementwise, .quantised = ofTwo});
    add("Concat", qLinearConcat, {.quantised = {{y, 0, 1}}, .refine = findQuantisedParts});
    add("Softmax", qLinearSoftmax, {.quantised = ofOne});
    add("Where", qLinearWhere, {.kind = Elementwise, .quantised = {{1, 2, 3}, {4, 5, 6}, {y, 7, 8}}});
    for (const auto* op : {"QuantizeLinear", "DequantizeLinear"}) {
        const auto asStandard = [op](const Call& call) {
            return standard(call, op, {call.inputs().begin(), call.inputs().end()}, call.layer().attributes);
        };
        table.add(op, asStandard, *table.registry().find({.vocabulary = "onnx", .op = op, .version = 1}));
    }
}

} // namespace tensorscope::microsoft
