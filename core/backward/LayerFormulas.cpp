#include "core/backward/LayerFormulas.h"

#include "core/backward/TfjsFormulas.h"
#include "core/graph/Meanings.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::string_view withoutMeanAndScale =
    "Shifting or scaling a whole group changes nothing, so those parts of the gradient are taken out.";
constexpr std::string_view normalisedBackward =
    R"(\frac{1}{σ} (g − ⟨g⟩ − z ⟨g z⟩),  g = γ @y; ∑ @y · \frac{x − μ}{σ}; ∑ @y)";
constexpr std::string_view normalisedForward = R"(γ z + β,  z = \frac{x − μ}{σ})";

// clang-format off
constexpr FormulaRow layerRows[]{
    {"Gemm", "x W b", "x W + b", "@y W^T; x^T @y; ∑ @y", "Each input collects the gradient of every output, weighted by the weight between them."},
    {"Gemm transposed", "x W b", "x W^T + b", "@y W; (@y)^T x; ∑ @y", "Each input collects the gradient of every output, weighted by the weight between them."},
    {"Sum", "x_#", "x_1 + x_2 + …", "@y", "A sum hands its gradient, unchanged, to every input."},
    {"Mean", "x_#", R"(\frac{1}{n} (x_1 + x_2 + …))", R"(\frac{1}{n} @y)", "The n inputs share the gradient equally."},
    {"Identity", "x", "x", "@y", "The gradient passes through unchanged."},
    {"Detach", "x", R"(\detach(x))", "0", "The value passes, but from here on it counts as a constant, so no gradient comes back."},
    {"Dropout", "x", "x", "@y", "Outside training nothing is dropped, so the gradient passes through."},
    {"Dropout training", "x", R"(\frac{m x}{1 − p})", R"(@y · \frac{m}{1 − p})", "The mask m is 0 for a share p of the values, and those get no gradient in this step."},
    {"BatchNormalization training", "x γ β", normalisedForward, normalisedBackward, "In training, μ and σ are the batch's own, so each example's gradient depends on all the others."},
    {"Split", "x", R"(\parts  \of  x)", "[@y_1, @y_2, …]", "The parts' gradients are joined again."},
    {"Pad", "x p c", R"(\pad(x, c))", R"(@y[\inside] + ∑_{\copies} @y;; ∑ @y[\border])", "The gradient is cropped to the input; what was copied into the border gets its copies' too."},
    {"LeakyRelu", "x", R"(\max(x, α x))", R"(@y · (1  \if  x > 0,  \else  α))", "A gate that never quite closes: a small share of the gradient always passes."},
    {"PRelu", "x α", R"(x  \if  x > 0,  \else  α x)", R"(@y · (1  \if  x > 0,  \else  α); @y · \min(x, 0))", "A leaky gate whose leak is learnt."},
    {"Elu", "x", R"(x  \if  x > 0,  \else  α (e^x − 1))", R"(@y · (1  \if  x > 0,  \else  y + α))", "The slope fades smoothly for negative inputs."},
    {"HardSigmoid", "x", R"(\clip(α x + β, 0, 1))", "@y · α [0 < y < 1]", "The gradient passes only on the ramp."},
    {"HardSwish", "x", R"(x · \clip(\frac{x + 3}{6}, 0, 1))", R"(@y · (\frac{2x + 3}{6} [|x| < 3] + [x ≥ 3]))", "A gate that opens along a parabola."},
    {"Swish", "x", "x σ(α x)", "@y · (α y + σ(α x) (1 − α y))", "A soft gate; σ is the sigmoid."},
    {"AveragePool", "x", R"(\frac{1}{n} ∑_{\window} x)", R"(∑_{\windows} \frac{1}{n} @y)", "Each window's gradient is shared equally among its n elements."},
    {"BatchNormalization", "x γ β μ v", R"(γ \frac{x − μ}{\sqrt{v + ε}} + β)", R"(@y · \frac{γ}{\sqrt{v + ε}}; ∑ @y · \frac{x − μ}{\sqrt{v + ε}}; ∑ @y; −∑ @x; −∑ @y · \frac{y − β}{2 (v + ε)})", "With stored statistics it is one scale and one shift for each channel."},
    {"LayerNormalization", "x γ β", normalisedForward, normalisedBackward, withoutMeanAndScale},
    {"LRN", "x", R"(x s^{−β},  s = k + \frac{α}{n} ∑_{\near} x^2)", R"(@y s^{−β} − \frac{2 α β}{n} x ∑_{\near} @y \frac{y}{s})", "A value acts on its own output, and also damps those of the channels beside it."},
    {"SoftmaxCrossEntropyLoss", "x t", R"(−\frac{1}{n} ∑ \ln \softmax(x)[t])", R"(@y · \frac{1}{n} (\softmax(x) − \onehot(t)))", "Each score's gradient is its share, less 1 for the right class."},
    {"Resize", "x", R"(∑_{\near} w x)", R"(∑_{\outputs} w @y)", "Each input pixel gets the gradient of the outputs that sampled it, by their interpolation weights w."},
};

constexpr std::pair<std::string_view, std::string_view> sameRuleAs[]{
    {"Flatten", "Reshape"}, {"Squeeze", "Reshape"}, {"Unsqueeze", "Reshape"}, {"Tile", "Expand"}, {"CastLike", "Cast"},
    {"GatherElements", "Gather"}, {"GatherND", "Gather"}, {"GlobalAveragePool", "ReduceMean"},
    {"GlobalMaxPool", "ReduceMax"}, {"Upsample", "Resize"}, {"InstanceNormalization", "LayerNormalization"},
    {"GroupNormalization", "LayerNormalization"}};

constexpr FormulaRow chainRule{"", "x_#", "f(x_1, …)", R"((\frac{∂y}{∂x_#})^T @y)", "Step into the layer to see the rule of each of its primitives."};
// clang-format on

/// Whether an attribute is there, and is other than 0, 1 or "none" as usual.
bool departs(const Layer& layer, std::string_view name, const Attribute& usual)
{
    const auto found = layer.attributes.find(name);
    if (found == layer.attributes.end())
        return false;
    const auto same = [&]<typename T>(const T* value) {
        return value != nullptr && std::holds_alternative<T>(usual) && *value == std::get<T>(usual);
    };
    return !same(std::get_if<std::int64_t>(&found->second)) && !same(std::get_if<double>(&found->second))
        && !same(std::get_if<std::string>(&found->second));
}

const FormulaRow* rowCalled(std::string_view name)
{
    const auto* found = std::ranges::find(layerRows, name, &FormulaRow::title);
    return found != std::end(layerRows) ? found : primitiveFormula(name);
}

/// Some layers have another rule while they are trained.
const FormulaRow* rowInMode(std::string_view name, const Layer& layer)
{
    const auto isOn = [&](std::string_view attribute) { return departs(layer, attribute, std::int64_t{0}); };
    const bool trains = isOn("training_mode") || isOn("training") || isOn("is_training");
    const auto* row = trains ? rowCalled(std::string(name) + " training") : nullptr;
    return row != nullptr ? row : rowCalled(name);
}

const FormulaRow* rowOf(const Layer& layer)
{
    if (layer.vocabulary == "tensorflow" || layer.vocabulary == "keras") {
        const auto rule = tfjsFormulaOf(layer);
        return rule.index() == 0 ? std::get<0>(rule) : rowInMode(std::get<1>(rule), layer);
    }
    if (stopsGradient(layer))
        return rowCalled("Detach");
    constexpr std::int64_t off = 0;
    const bool isUnusualGemm = layer.op == "Gemm"
        && (departs(layer, "alpha", 1.0) || departs(layer, "beta", 1.0) || departs(layer, "transA", off));
    if (layer.vocabulary != "onnx" || isUnusualGemm
        || (layer.op.ends_with("Loss") ? departs(layer, "reduction", "mean") || layer.inputs.size() > 2
                    || layer.attributes.contains("ignore_index")
                                       : departs(layer, "reduction", "none")))
        return nullptr;
    std::string_view name = layer.op;
    if (const auto* alias = std::ranges::find(sameRuleAs, name, [](const auto& pair) { return pair.first; });
        alias != std::end(sameRuleAs))
        name = alias->second;
    else if (name == "Gemm" && departs(layer, "transB", off))
        name = "Gemm transposed";
    return rowInMode(name, layer);
}

} // namespace

Formula formulaOf(const Layer& layer)
{
    const auto* row = rowOf(layer);
    auto formula = (row != nullptr ? *row : chainRule).forInputs(layer.operands().size());
    formula.title = layer.op;
    if (layer.inputs.size() < 3 && formula.forward.ends_with(" + b") && row != rowCalled("Add"))
        formula.forward.resize(formula.forward.size() - 4);
    return formula;
}

} // namespace tensorscope
