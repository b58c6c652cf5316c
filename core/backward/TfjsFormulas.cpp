#include "core/backward/TfjsFormulas.h"

#include <algorithm>

namespace tensorscope {
namespace {

constexpr std::string_view throughActivation =
    "The gradient first passes the activation φ, and then the product as if there were none.";

// clang-format off
constexpr FormulaRow tfjsRows[]{
    {"Activated Gemm", "x W b", "φ(z),  z = x W + b", R"(g W^T,  g = (\frac{∂φ}{∂z})^T @y; x^T g; ∑ g)", throughActivation},
    {"Activated Conv", "x W b", "φ(z),  z = x ∗ W + b", R"(g ∗^T W,  g = (\frac{∂φ}{∂z})^T @y; x ∗ g; ∑ g)", throughActivation},
    {"Activated ConvTranspose", "x W b", "φ(z),  z = x ∗^T W + b", R"(g ∗ W,  g = (\frac{∂φ}{∂z})^T @y; g ∗ x; ∑ g)", throughActivation},
    {"Conv2DBackpropInput", "s W x", "x ∗^T W", "; @y ∗ x; @y ∗ W", "A transposed convolution's gradient is a plain convolution."},
    {"Embedding", "i E", "E[i]", R"(; ∑_{\uses} @y)", "Each row of the table gets the gradient of every place that looked it up."},
    {"Relu6", "x", R"(\clip(x, 0, 6))", "@y · [0 < x < 6]", "A gate that is closed below 0 and again above 6."},
    {"Square", "x", "x^2", "2 x @y", "The slope grows with the value."},
    {"Rsqrt", "x", R"(\frac{1}{\sqrt{x}})", R"(−\frac{1}{2} y^3 @y)", "The slope is steep where x is small."},
    {"SquaredDifference", "a b", "(a − b)^2", "2 (a − b) @y; 2 (b − a) @y", "Both are pushed along their difference."},
    {"Rescaling", "x", "s x + o", "s @y", "The gradient is scaled as the values were."},
    {"LRN", "x", R"(x s^{−β},  s = k + α ∑_{\near} x^2)", R"(@y s^{−β} − 2 α β x ∑_{\near} @y \frac{y}{s})", "A value acts on its own output, and also damps those of the channels beside it."},
    {"Split", "a x", R"(\parts  \of  x)", "; [@y_1, @y_2, …]", "The parts' gradients are joined again."},
};

/// By the start of an operator's name, or all of it if the start ends in "$". The first that fits counts.
constexpr std::pair<std::string_view, std::string_view> onnxNames[]{
    {"AddN", "Sum"}, {"AddV2", "Add"}, {"AveragePooling", "AveragePool"}, {"Average$", "Mean"}, {"AvgPool", "AveragePool"},
    {"BatchMatMul", "MatMul"}, {"BiasAdd", "Add"}, {"BroadcastTo", "Expand"}, {"ClipByValue", "Clip"},
    {"Concat$", ""}, {"Concat", "Concat"}, {"Cropping", "Slice"}, {"Cumprod", "CumProd"}, {"Cumsum", "CumSum"},
    {"Dense", "Gemm"}, {"ELU", "Elu"}, {"ExpandDims", "Reshape"}, {"Flatten", "Reshape"}, {"Functional", "Identity"},
    {"FusedBatchNorm", "BatchNormalization"}, {"Gather", "Gather"}, {"GlobalAveragePooling", "ReduceMean"},
    {"GlobalMaxPooling", "ReduceMax"}, {"GroupNormalization", "LayerNormalization"}, {"LeakyReLU", "LeakyRelu"},
    {"MaxPool", "MaxPool"}, {"Max$", "ReduceMax"}, {"Maximum", "Max"}, {"Mean", "ReduceMean"}, {"Min$", "ReduceMin"},
    {"Minimum", "Min"}, {"MirrorPad", "Pad"}, {"Model", "Identity"}, {"Multiply", "Mul"}, {"PReLU", "PRelu"},
    {"Pack", "Concat"}, {"PadV2", "Pad"}, {"Permute", "Transpose"}, {"Prelu", "PRelu"}, {"Prod", "ReduceProd"},
    {"RealDiv", "Div"}, {"RepeatVector", "Expand"}, {"Resiz", "Resize"}, {"Select", "Where"}, {"Sequential", "Identity"},
    {"SpatialDropout", "Dropout"}, {"SplitV", "Split"}, {"Squeeze", "Reshape"}, {"StridedSlice", "Slice"},
    {"Subtract", "Sub"}, {"Sum", "ReduceSum"}, {"Tile", "Expand"}, {"TrueDivide", "Div"}, {"Unpack", "Split"},
    {"UpSampling", "Resize"}, {"ZeroPadding", "Pad"}, {"_FusedMatMul", "Gemm"}};

constexpr std::pair<std::string_view, std::string_view> activationNames[]{{"elu", "Elu"}, {"exponential", "Exp"},
    {"gelu", "Gelu"}, {"hard_sigmoid", "HardSigmoid"}, {"hard_silu", "HardSwish"}, {"hard_swish", "HardSwish"},
    {"leaky_relu", "LeakyRelu"}, {"linear", "Identity"}, {"log_softmax", "LogSoftmax"}, {"relu", "Relu"},
    {"relu6", "Relu6"}, {"sigmoid", "Sigmoid"}, {"silu", "Swish"}, {"softmax", "Softmax"}, {"softplus", "Softplus"},
    {"swish", "Swish"}, {"tanh", "Tanh"}};
// clang-format on

template <typename T>
T settingIn(const Layer& layer, std::string_view name, T usual = {})
{
    const auto found = layer.attributes.find(name);
    if (found == layer.attributes.end())
        return usual;
    if constexpr (std::is_same_v<T, double>) {
        if (const auto* whole = std::get_if<std::int64_t>(&found->second))
            return static_cast<double>(*whole);
    }
    return std::holds_alternative<T>(found->second) ? std::get<T>(found->second) : usual;
}

/// Whether it has an option that no row describes.
bool hasNoRow(const Layer& layer)
{
    const auto steps = settingIn<std::vector<std::string>>(layer, "fused_ops");
    const auto isOn = [&](std::string_view name) { return settingIn(layer, name, 0.0) != 0; };
    return std::ranges::any_of(std::array{"training", "is_training", "transpose_a", "transpose_b", "adj_x", "adj_y",
                                   "threshold", "rms_scaling"},
               isOn)
        || (layer.op == "ReLU" && isOn("negative_slope")) || (layer.op == "Multiply" && layer.inputs.size() != 2)
        || (layer.op == "GlobalAveragePooling1D" && layer.inputs.size() > 1) || layer.op.starts_with("SeparableConv")
        || layer.op == "ConvLSTM2D" || layer.op == "Conv3DBackpropInputV2" || steps.size() > 2
        || (!steps.empty() && (steps[0] != "BiasAdd" || steps.back() == "Add"));
}

std::string_view rowNameOf(const Layer& layer)
{
    const std::string_view op = layer.op;
    if (op == "Activation") {
        const auto* found = std::ranges::find(
            activationNames, settingIn<std::string>(layer, "activation"), [](const auto& pair) { return pair.first; });
        return found == std::end(activationNames) ? "" : found->second;
    }
    if (op == "ReLU")
        return !layer.attributes.contains("max_value") ? "Relu"
            : settingIn(layer, "max_value", 0.0) == 6  ? "Relu6"
                                                       : "";
    if (op == "Add" && layer.inputs.size() != 2)
        return "Sum";
    if (op.find("Conv") != std::string_view::npos && op != "Conv2DBackpropInput")
        return op.ends_with("Transpose") ? "ConvTranspose" : "Conv";
    for (const auto& [start, name] : onnxNames) {
        if (start.ends_with('$') ? op == start.substr(0, start.size() - 1) : op.starts_with(start))
            return name;
    }
    return op;
}

} // namespace

std::variant<const FormulaRow*, std::string_view> tfjsFormulaOf(const Layer& layer)
{
    if (hasNoRow(layer))
        return nullptr;
    const auto name = rowNameOf(layer);
    const bool isActivated = layer.op != "Activation"
        && (settingIn<std::string>(layer, "activation", "linear") != "linear"
            || settingIn<std::vector<std::string>>(layer, "fused_ops").size() == 2);
    const auto title = (isActivated ? "Activated " : "") + std::string(name);
    const auto* own = std::ranges::find(tfjsRows, title, &FormulaRow::title);
    // Only Split itself has its axis first.
    if (own != std::end(tfjsRows) && (title != "Split" || layer.op == title))
        return own;
    return isActivated ? "" : name;
}

} // namespace tensorscope
