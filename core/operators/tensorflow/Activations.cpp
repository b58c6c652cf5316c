#include "core/operators/tensorflow/Activations.h"

#include "core/operators/onnx/Curves.h"
#include "core/operators/tensorflow/Families.h"

namespace tensorscope::tensorflow {
namespace {

using onnx::approximateGelu;
using onnx::ramp;

// clang-format off
constexpr std::pair<std::string_view, Tensor (*)(const Tensor&)> namedActivations[]{
    {"celu", [](const Tensor& x) { return exponentialLinear(x, 1); }},
    {"elu", [](const Tensor& x) { return exponentialLinear(x, 1); }},
    {"exponential", [](const Tensor& x) { return exp(x); }},
    {"gelu", [](const Tensor& x) { return unary(UnaryOp::Gelu, x); }},
    {"gelu_new", approximateGelu},
    {"hard_sigmoid", ramp},
    {"hard_silu", [](const Tensor& x) { return x * ramp(x); }},
    {"hard_swish", [](const Tensor& x) { return x * ramp(x); }},
    {"hard_tanh", [](const Tensor& x) { return clip(x, -1, 1); }},
    {"leaky_relu", [](const Tensor& x) { return leaky(x, 0.2); }},
    {"linear", [](const Tensor& x) { return x; }},
    {"log_sigmoid", [](const Tensor& x) { return -unary(UnaryOp::Softplus, -x); }},
    {"log_softmax", [](const Tensor& x) { return logSoftmax(x, -1); }},
    {"mish", [](const Tensor& x) { return x * tanh(unary(UnaryOp::Softplus, x)); }},
    {"relu", [](const Tensor& x) { return relu(x); }},
    {"relu6", [](const Tensor& x) { return clip(x, 0, 6); }},
    {"selu", [](const Tensor& x) { return exponentialLinear(x, onnx::seluAlpha) * onnx::seluScale; }},
    {"sigmoid", [](const Tensor& x) { return sigmoid(x); }},
    {"silu", [](const Tensor& x) { return x * sigmoid(x); }},
    {"softmax", [](const Tensor& x) { return softmax(x, -1); }},
    {"softplus", [](const Tensor& x) { return unary(UnaryOp::Softplus, x); }},
    {"softsign", [](const Tensor& x) { return x / (abs(x) + 1); }},
    {"swish", [](const Tensor& x) { return x * sigmoid(x); }},
    {"tanh", [](const Tensor& x) { return tanh(x); }},
};
// clang-format on

constexpr std::pair<const char*, const char*> activationOperators[]{{"Elu", "elu"}, {"LogSoftmax", "log_softmax"},
    {"Relu", "relu"}, {"Relu6", "relu6"}, {"Selu", "selu"}, {"Sigmoid", "sigmoid"}, {"Softmax", "softmax"},
    {"Softplus", "softplus"}, {"Softsign", "softsign"}, {"Tanh", "tanh"}};

} // namespace

Tensor activated(std::string_view name, const Tensor& x)
{
    for (const auto& [known, function] : namedActivations) {
        if (known == name)
            return function(x);
    }
    throw Unsupported(fmt::format("the activation '{}' is not supported", name));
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
    for (const auto& [op, name] : activationOperators)
        table.add(op, [name = name](const Call& call) { return activated(name, call.input(0)); });
    table.add("LeakyRelu", [](const Call& call) { return leaky(call.input(0), call.attribute("alpha", 0.2)); });
    table.add("Prelu", [](const Call& call) { return leaky(call.input(0), call.input(1)); });
}

} // namespace tensorscope::tensorflow
