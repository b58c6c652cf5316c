#include "core/operators/onnx/GateActivations.h"

#include "core/graph/Spelling.h"
#include "core/operators/onnx/Arguments.h"
#include "core/tensor/Operations.h"

#include <algorithm>
#include <cctype>

namespace tensorscope::onnx {
namespace {

struct GateFunction {
    std::string_view name;
    Tensor (*compute)(const Tensor& x, double alpha, double beta);
    /// The defaults of the parameters that it takes.
    std::optional<double> alpha;
    std::optional<double> beta;
};

// clang-format off
constexpr GateFunction gateFunctions[]{
    {"affine", [](const Tensor& x, double a, double b) { return multiplyAdd(x, a, b); }, 1, 0},
    {"elu", [](const Tensor& x, double a, double) { return where(greater(x, 0), x, (exp(minimum(x, 0)) - 1) * a); }, 1},
    {"hardsigmoid", [](const Tensor& x, double a, double b) { return clip(multiplyAdd(x, a, b), 0, 1); }, 0.2, 0.5},
    {"leakyrelu", [](const Tensor& x, double a, double) { return where(greater(x, 0), x, x * a); }, 0.01},
    {"relu", [](const Tensor& x, double, double) { return relu(x); }},
    {"scaledtanh", [](const Tensor& x, double a, double b) { return tanh(x * b) * a; }, 1, 1},
    {"sigmoid", [](const Tensor& x, double, double) { return sigmoid(x); }},
    {"softplus", [](const Tensor& x, double, double) { return unary(UnaryOp::Softplus, x); }},
    {"softsign", [](const Tensor& x, double, double) { return x / (abs(x) + 1); }},
    {"tanh", [](const Tensor& x, double, double) { return tanh(x); }},
    {"thresholdedrelu", [](const Tensor& x, double a, double) { return where(greater(x, a), x, 0); }, 1}};
// clang-format on

/// Only a function that has a parameter uses up one of the list.
double nextParameter(std::span<const double>& given, std::optional<double> usual)
{
    if (!usual || given.empty())
        return usual.value_or(0);
    return std::exchange(given, given.subspan(1)).front();
}

} // namespace

std::vector<GateActivation> gateActivations(
    const Call& call, const std::vector<std::string>& usual, std::int64_t directions)
{
    const auto names = call.attribute("activations", usual);
    if (names.size() != usual.size() && names.size() != 2 * usual.size())
        fail("it needs {} activations for each direction, but has {}", usual.size(), names.size());
    const auto allAlphas = call.attribute("activation_alpha", Numbers{});
    const auto allBetas = call.attribute("activation_beta", Numbers{});
    std::span<const double> alphas = allAlphas;
    std::span<const double> betas = allBetas;
    std::vector<GateActivation> activations;
    for (const auto& name : names) {
        const auto lower = lowerCased(name);
        const auto* found = std::ranges::find(gateFunctions, std::string_view(lower), &GateFunction::name);
        if (found == std::end(gateFunctions))
            throw Unsupported(fmt::format("the activation '{}' is not supported", name));
        const auto alpha = nextParameter(alphas, found->alpha);
        const auto beta = nextParameter(betas, found->beta);
        activations.emplace_back([found, alpha, beta](const Tensor& x) { return found->compute(x, alpha, beta); });
    }
    while (activations.size() < usual.size() * directions)
        activations.push_back(activations[activations.size() - usual.size()]);
    return activations;
}

} // namespace tensorscope::onnx
