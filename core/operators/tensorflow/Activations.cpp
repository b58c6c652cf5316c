#include "core/operators/tensorflow/Activations.h"

#include "core/operators/onnx/Curves.h"
#include "core/operators/tensorflow/Families.h"

#include <algorithm>

namespace tensorscope::tensorflow {
namespace {

using onnx::approximateGelu;
using onnx::ramp;

struct NamedActivation {
    std::string_view name;
    Tensor (*compute)(const Tensor&);
    decltype(Traits::formula) formula = &formulas::chainRule;
    Activation activation = Activation::None;
};

// clang-format off
constexpr NamedActivation namedActivations[]{
    {"celu", [](const Tensor& x) { return exponentialLinear(x, 1); }},
    {"elu", [](const Tensor& x) { return exponentialLinear(x, 1); }, &formulas::elu},
    {"exponential", [](const Tensor& x) { return exp(x); }, "Exp"},
    {"gelu", [](const Tensor& x) { return unary(UnaryOp::Gelu, x); }, "Gelu"},
    {"gelu_new", approximateGelu},
    {"hard_sigmoid", ramp, &formulas::hardSigmoid, Activation::HardSigmoid},
    {"hard_silu", [](const Tensor& x) { return x * ramp(x); }, &formulas::hardSwish},
    {"hard_swish", [](const Tensor& x) { return x * ramp(x); }, &formulas::hardSwish},
    {"hard_tanh", [](const Tensor& x) { return clip(x, -1, 1); }},
    {"leaky_relu", [](const Tensor& x) { return leaky(x, 0.2); }, &formulas::leakyRelu},
    {"linear", [](const Tensor& x) { return x; }},
    {"log_sigmoid", [](const Tensor& x) { return -unary(UnaryOp::Softplus, -x); }},
    {"log_softmax", [](const Tensor& x) { return logSoftmax(x, -1); }, "LogSoftmax", Activation::LogSoftmax},
    {"mish", [](const Tensor& x) { return x * tanh(unary(UnaryOp::Softplus, x)); }},
    {"relu", [](const Tensor& x) { return relu(x); }, "Relu", Activation::Rectifier},
    {"relu6", [](const Tensor& x) { return clip(x, 0, 6); }, &formulas::relu6, Activation::Rectifier},
    {"selu", [](const Tensor& x) { return exponentialLinear(x, onnx::seluAlpha) * onnx::seluScale; }},
    {"sigmoid", [](const Tensor& x) { return sigmoid(x); }, "Sigmoid", Activation::Sigmoid},
    {"silu", [](const Tensor& x) { return x * sigmoid(x); }, &formulas::swish},
    {"softmax", [](const Tensor& x) { return softmax(x, -1); }, "Softmax", Activation::Softmax},
    {"softplus", [](const Tensor& x) { return unary(UnaryOp::Softplus, x); }, "Softplus"},
    {"softsign", [](const Tensor& x) { return x / (abs(x) + 1); }},
    {"swish", [](const Tensor& x) { return x * sigmoid(x); }, &formulas::swish},
    {"tanh", [](const Tensor& x) { return tanh(x); }, "Tanh", Activation::Tanh},
};
// clang-format on

constexpr std::pair<const char*, const char*> activationOperators[]{{"Elu", "elu"}, {"LogSoftmax", "log_softmax"},
    {"Relu", "relu"}, {"Relu6", "relu6"}, {"Selu", "selu"}, {"Sigmoid", "sigmoid"}, {"Softmax", "softmax"},
    {"Softplus", "softplus"}, {"Softsign", "softsign"}, {"Tanh", "tanh"}};

} // namespace

Tensor activated(std::string_view name, const Tensor& x)
{
    const auto* found = std::ranges::find(namedActivations, name, &NamedActivation::name);
    if (found == std::end(namedActivations))
        throw Unsupported(fmt::format("the activation '{}' is not supported", name));
    return found->compute(x);
}

void endWithActivation(std::string_view name, Traits& traits)
{
    if (name == "linear")
        return;
    const auto* found = std::ranges::find(namedActivations, name, &NamedActivation::name);
    const auto own = found != std::end(namedActivations) ? *found : NamedActivation{};
    traits.activation = own.activation;
    if (traits.kind == OpKind::Identity) {
        traits.kind = name.ends_with("softmax") ? OpKind::Softmax : OpKind::Elementwise;
        traits.formula = own.formula;
        traits.keepsScale = false;
        traits.absorbsInfinity = own.activation == Activation::Softmax;
        return;
    }
    const auto is = [&](decltype(Traits::formula) formula) { return traits.formula == formula; };
    traits.formula = is(&formulas::gemm) ? &formulas::activatedGemm
        : is("Conv")                     ? &formulas::activatedConv
        : is("ConvTranspose")            ? &formulas::activatedConvTranspose
                                         : &formulas::chainRule;
}

Tensor leaky(const Tensor& x, Operand slope)
{
    return onnx::leakyUnit(x, slope);
}

Tensor exponentialLinear(const Tensor& x, double alpha)
{
    return onnx::exponentialUnit(x, alpha, x);
}

void addActivations(Table& table)
{
    for (const auto& [op, name] : activationOperators) {
        Traits traits{.kind = OpKind::Identity};
        endWithActivation(name, traits);
        table.add(op, [name = name](const Call& call) { return activated(name, call.input(0)); }, traits);
    }
    table.add(
        "LeakyRelu", [](const Call& call) { return leaky(call.input(0), call.attribute("alpha", 0.2)); },
        elementwise(formulas::leakyRelu));
    table.add("Prelu", [](const Call& call) { return leaky(call.input(0), call.input(1)); },
        {.kind = OpKind::Elementwise, .formula = &formulas::parametricRelu, .takesWeights = true});
}

} // namespace tensorscope::tensorflow
