#include "core/operators/tensorflow/Activations.h"
#include "core/operators/tensorflow/Families.h"
#include "core/operators/tensorflow/Windows.h"

#include <algorithm>

namespace tensorscope::tensorflow {
namespace {

/// A product of the first two inputs, to which a bias is added unless that is left out.
using Product = Tensor (*)(const Call&, const Tensor& bias);

Tensor convolution(const Call& call, const Tensor& bias)
{
    return convolved(call.input(0), call.input(1), bias, statedSliding(call, call.input(0).rank()));
}

Tensor depthwiseConvolution(const Call& call, const Tensor& bias)
{
    return convolvedDepthwise(call.input(0), call.input(1), bias, statedSliding(call, call.input(0).rank()));
}

Tensor matrixProduct(const Call& call, const Tensor& bias)
{
    const auto operand = [&](std::size_t index, std::string_view plain, std::string_view batched) {
        const bool turned = call.attribute(plain, false) || call.attribute(batched, false);
        return turned ? transpose(call.input(index)) : call.input(index);
    };
    const auto product = matmul(operand(0, "transpose_a", "adj_x"), operand(1, "transpose_b", "adj_y"));
    return bias ? product + alongChannels(bias, product, true) : product;
}

Tensor transposedConvolution(const Call& call)
{
    const auto& x = call.input(2);
    const auto sliding = statedSliding(call, x.rank());
    const auto sizes = call.integers(0);
    return convolvedBack(
        x, call.input(1), {}, sliding, sizes.size() == 2 ? sizes : extentOf(sizes, sliding.channelsLast));
}

constexpr std::pair<std::string_view, std::string_view> fusedActivations[]{{"Elu", "elu"},
    {"GeluApproximate", "gelu_new"}, {"GeluExact", "gelu"}, {"NoOp", "linear"}, {"Relu", "relu"}, {"Relu6", "relu6"},
    {"Sigmoid", "sigmoid"}, {"Tanh", "tanh"}, {"_FusedHardSwish", "hard_swish"}};

/// The product, and then each step of `fused_ops`, which take the further inputs in turn.
Tensor fused(const Call& call, Product product)
{
    const auto steps = call.attribute("fused_ops", std::vector<std::string>());
    std::size_t next = 2;
    const bool beginsWithBias = !steps.empty() && steps.front() == "BiasAdd";
    auto y = product(call, beginsWithBias ? call.input(next++) : Tensor());
    const auto perChannel = [&] { return alongChannels(call.input(next++), y, hasChannelsLast(call)); };
    for (const auto& step : std::span(steps).subspan(beginsWithBias ? 1 : 0)) {
        const auto* plain = std::ranges::find(fusedActivations, step, [](const auto& pair) { return pair.first; });
        if (plain != std::end(fusedActivations)) {
            y = activated(plain->second, y);
        } else if (step == "LeakyRelu") {
            y = leaky(y, call.attribute("leakyrelu_alpha", 0.2));
        } else if (step == "Prelu") {
            y = leaky(y, call.input(next++));
        } else if (step == "Add") {
            y = y + call.input(next++);
        } else if (step == "FusedBatchNorm") {
            const auto [scale, offset, centre, variance] =
                std::array{perChannel(), perChannel(), perChannel(), perChannel()};
            y = multiplyAdd(y - centre, scale / sqrt(variance + call.attribute("epsilon", 1e-4)), offset);
        } else {
            throw Unsupported(fmt::format("the fused step {} is not supported", step));
        }
    }
    return y;
}

Tensor biasAdd(const Call& call)
{
    return call.input(0) + alongChannels(call.input(1), call.input(0), hasChannelsLast(call));
}

void applyFusedSteps(const Layer& layer, Traits& traits)
{
    const auto steps =
        attributeIn<std::vector<std::string>>(layer.attributes, "fused_ops").value_or(std::vector<std::string>());
    const auto isOn = [&](const char* attribute) { return numberIn(layer, attribute) != 0; };
    if (std::ranges::any_of(std::array{"transpose_a", "transpose_b", "adj_x", "adj_y"}, isOn) || steps.size() > 2
        || (!steps.empty() && (steps.front() != "BiasAdd" || steps.back() == "Add")))
        traits.formula = &formulas::chainRule;
    if (steps.empty() || steps.back() == "BiasAdd")
        return;
    const auto* plain = std::ranges::find(fusedActivations, steps.back(), [](const auto& pair) { return pair.first; });
    endWithActivation(plain != std::end(fusedActivations) ? plain->second : "", traits);
}

/// A bias that does not run along the last axis is not broadcast as an operand is.
void alignBias(const Layer& /*layer*/, Traits& traits)
{
    traits.kind = traits.channelsLast ? OpKind::Elementwise : OpKind::Other;
}

} // namespace

void addProducts(Table& table)
{
    const auto add = [&](std::initializer_list<const char*> names, Product product, Traits traits) {
        traits.refine = applyFusedSteps;
        for (const auto* name : names)
            table.add(name, [product](const Call& call) { return fused(call, product); }, traits);
    };
    const Traits convolves{.kind = OpKind::Convolution, .formula = "Conv"};
    add({"Conv2D", "Conv3D", "_FusedConv2D"}, convolution, convolves);
    add({"DepthwiseConv2dNative", "FusedDepthwiseConv2dNative", "_FusedDepthwiseConv2dNative"}, depthwiseConvolution,
        convolves);
    add({"BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", "MatMul"}, matrixProduct,
        {.kind = OpKind::MatrixProduct, .formula = "MatMul"});
    add({"_FusedMatMul"}, matrixProduct, {.kind = OpKind::MatrixProduct, .formula = &formulas::gemm});
    table.add("BiasAdd", biasAdd, {.formula = "Add", .arithmetic = BinaryOp::Add, .refine = alignBias});
    table.add("Conv2DBackpropInput", transposedConvolution,
        {.kind = OpKind::Convolution, .formula = &formulas::convTransposeAfterShape, .hostInputs = {0}});
    table.add("Conv3DBackpropInputV2", transposedConvolution, {.kind = OpKind::Convolution, .hostInputs = {0}});
    table.add("Einsum",
        [rule = table.borrow("Einsum")](const Call& call) {
            return rule(call, allInputs(call), {{"equation", call.required<std::string>("equation")}});
        },
        {.kind = OpKind::MatrixProduct});
}

} // namespace tensorscope::tensorflow
