#include "core/operators/microsoft/Families.h"

namespace tensorscope::microsoft {
namespace {

/// The activation that an optimiser has merged into a layer. Its parameters are a standard one's attributes.
Tensor activated(const Call& call, const Tensor& x, const onnx::Numbers& parameters)
{
    const auto name = onnx::choice(call, "activation",
        {"Identity", "Clip", "Elu", "HardSigmoid", "HardSwish", "LeakyRelu", "Relu", "Selu", "Sigmoid", "Softplus",
            "Softsign", "Tanh", "ThresholdedRelu"});
    if (name == "Clip") {
        if (parameters.size() != 2)
            fail("Clip needs 2 activation_params, not {}", parameters.size());
        return clip(x, parameters[0], parameters[1]);
    }
    Attributes attributes;
    for (const std::string key : {"alpha", "beta", "gamma"}) {
        if (attributes.size() < parameters.size())
            attributes.emplace(key, parameters[attributes.size()]);
        else if (call.hasAttribute("activation_" + key))
            attributes.emplace(key, call.required<double>("activation_" + key));
    }
    return standard(call, name, {x}, attributes)[0];
}

Tensor ofFirstThreeInputs(const Call& call, const std::string& op)
{
    return standard(call, op, {call.input(0), call.input(1), call.optionalInput(2)}, call.layer().attributes)[0];
}

Tensor fusedConv(const Call& call)
{
    return activated(call, plusInput(ofFirstThreeInputs(call, "Conv"), call, 3),
        call.attribute("activation_params", onnx::Numbers{}));
}

Tensor fusedGemm(const Call& call)
{
    return activated(call, ofFirstThreeInputs(call, "Gemm"), {});
}

Tensor fusedMatMul(const Call& call)
{
    const auto operand = [&](std::size_t input, const std::string& letter) {
        const auto x =
            call.attribute("transBatch" + letter, false) ? moveAxis(call.input(input), 0, -2) : call.input(input);
        return call.attribute("trans" + letter, false) && x.rank() > 1 ? transpose(x) : x;
    };
    const auto product = matmul(operand(0, "A"), operand(1, "B"));
    const auto alpha = call.attribute("alpha", 1.0);
    return alpha == 1 ? product : product * alpha;
}

Tensor biasedGelu(const Call& call, const std::string& approximation)
{
    const auto x = plusInput(onnx::widened(call.input(0)), call, 1);
    return cast(standard(call, "Gelu", {x}, {{"approximate", approximation}})[0], call.input(0).dtype());
}

Tensor quickGelu(const Call& call)
{
    return standard(call, "Swish", {call.input(0)}, {{"alpha", call.attribute("alpha", 1.702)}}, 24)[0];
}

void findActivation(const Layer& layer, Traits& traits)
{
    const auto name = attributeIn<std::string>(layer.attributes, "activation").value_or("");
    traits.activation = traitsOf({.vocabulary = "onnx", .op = name, .version = 1}).activation;
}

} // namespace

void addFused(Table& table)
{
    table.add("BiasGelu", [](const Call& call) { return biasedGelu(call, "none"); }, elementwise());
    table.add("FastGelu", [](const Call& call) { return biasedGelu(call, "tanh"); }, elementwise());
    table.add("FusedConv", fusedConv, {.kind = OpKind::Convolution, .refine = findActivation});
    table.add("FusedGemm", fusedGemm, {.kind = OpKind::MatrixProduct, .refine = findActivation});
    table.add("FusedMatMul", fusedMatMul, {.kind = OpKind::MatrixProduct});
    table.add("Gelu", [](const Call& call) { return unary(UnaryOp::Gelu, call.input(0)); }, elementwise(UnaryOp::Gelu));
    table.add("QuickGelu", quickGelu, elementwise());
}

} // namespace tensorscope::microsoft
