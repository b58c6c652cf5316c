#include "core/operators/onnx/IntegerProducts.h"
#include "core/operators/tensorflow/Spatial.h"
#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Scales.h"
#include "core/operators/tflite/Weights.h"
#include "core/tensor/Requantising.h"

namespace tensorscope::tflite {
namespace {

tensorflow::Sliding slidingOver(const Call& call, std::string_view axes)
{
    tensorflow::Sliding sliding{true, choice(call, "padding", {"SAME", "VALID"}) == "SAME" ? "same" : "valid"};
    for (const auto axis : axes) {
        sliding.strides.push_back(call.attribute(fmt::format("stride_{}", axis), 1));
        sliding.dilations.push_back(call.attribute(fmt::format("dilation_{}_factor", axis), 1));
    }
    return sliding;
}

/// A filter as TensorFlow has it: [height, width, inputs of a group, outputs].
Tensor asTensorFlowFilter(const Tensor& filter, bool isDepthwise)
{
    return permute(filter, isDepthwise ? Axes{1, 2, 0, 3} : Axes{1, 2, 3, 0});
}

Tensor floatConvolution(const Call& call, bool isDepthwise)
{
    expectRank(call, 0, 4);
    expectRank(call, 1, 4);
    auto x = call.input(0);
    if (const auto scales = scalesIn(call.layer(), "input1"))
        x = dynamicallyRounded(x, 1, isDepthwise || scales->scales.size() > 1);
    return withFusedActivation(call,
        tensorflow::convolved(
            x, asTensorFlowFilter(realWeight(call, 1), isDepthwise), call.optionalInput(2), slidingOver(call, "hw")));
}

/// The sums of a product of the input `data` and the second, with their channels last, as the output's integers.
Tensor requantised(const Call& call, int data, const Tensor& sums, const Tensor& bias)
{
    if (wantsOnlyShapes(call))
        return cast(sums, outputType(call));
    auto total = cast(sums, DType::Int64);
    if (bias)
        total = total + tensorflow::alongChannels(bias, total, true);
    // Sums of 64 bits get multipliers of 16.
    const bool isLong = call.input(data).dtype() == DType::Int16 && (!bias || bias.dtype() == DType::Int64);
    Integers fractions;
    Integers exponents;
    for (const auto factor : factorsOf(call, data, total.size(-1))) {
        const Multiplier multiplier(factor);
        fractions.push_back(isLong ? multiplier.shortFraction() : multiplier.fraction);
        exponents.push_back(multiplier.exponent);
    }
    const auto fraction = Tensor::from(Data::of(fractions), call.backend());
    const auto exponent = Tensor::from(Data::of(exponents), call.backend());
    return storedOutput(call,
        isLong ? shiftedRight(total * fraction + shiftedLeft(1, 14 - exponent), 15 - exponent)
               : scaled(total, fraction, exponent));
}

/// Empty unless the backend has a kernel that does it all.
Tensor convolvedAtOnce(const Call& call, const Tensor& weight, const Window& window, std::int64_t groups)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    const auto [least, most] = outputBounds(call);
    Requantisation how{y.dtype, y.zeroPoint, least, most};
    for (const auto factor : factorsOf(call, 0, weight.size(0))) {
        const Multiplier multiplier(factor);
        how.fractions.push_back(static_cast<std::int32_t>(multiplier.fraction));
        how.exponents.push_back(static_cast<std::int32_t>(multiplier.exponent));
    }
    return requantisedConv({tensorflow::channelsFirst(call.input(0), true), x.zeroPoint},
        {weight, weightZeroPoint(call, 1)}, call.optionalInput(2), window, groups, how);
}

Tensor integerConvolution(const Call& call, bool isDepthwise)
{
    expectRank(call, 0, 4);
    expectRank(call, 1, 4);
    const auto x = tensorflow::channelsFirst(call.input(0), true);
    const auto weight = permute(asTensorFlowFilter(call.input(1), isDepthwise), {3, 2, 0, 1});
    if (weight.size() == 0 || x.size(1) == 0 || x.size(1) % weight.size(1) != 0)
        fail("a filter of {} does not fit an input of {}", shapeText(call.input(1).shape()),
            shapeText(call.input(0).shape()));
    const auto groups = x.size(1) / weight.size(1);
    const auto window =
        tensorflow::windowOn({x.size(2), x.size(3)}, {weight.size(2), weight.size(3)}, slidingOver(call, "hw"));
    if (const auto whole = convolvedAtOnce(call, weight, window, groups))
        return tensorflow::channelsBack(whole, true);
    const auto zeroPoint = inputEncoding(call).zeroPoint;
    const auto sums = x.dtype() == DType::Int16
        ? conv(exactSteps(x, zeroPoint), exactSteps(weight, weightZeroPoint(call, 1)), {}, window, groups)
        : onnx::integerConvolution(x, full({}, zeroPoint, x.dtype(), call.backend()), weight,
              full({}, weightZeroPoint(call, 1), weight.dtype(), call.backend()), window, groups);
    return requantised(call, 0, tensorflow::channelsBack(sums, true), call.optionalInput(2));
}

/// Its inputs are the result's shape, the filter, x and the bias.
Tensor spreadBack(const Call& call, const Tensor& x, const Tensor& filter, const Tensor& bias, std::string_view axes)
{
    return tensorflow::convolvedBack(
        x, filter, bias, slidingOver(call, axes), tensorflow::extentOf(call.integers(0), true));
}

Tensor floatTransposedConvolution(const Call& call)
{
    const auto x = hasScales(call.layer(), "input1") ? dynamicallyRounded(call.input(2), 1, true) : call.input(2);
    return withFusedActivation(
        call, spreadBack(call, x, permute(realWeight(call, 1), {1, 2, 0, 3}), call.optionalInput(3), "hw"));
}

Tensor integerTransposedConvolution(const Call& call)
{
    const auto x = exactSteps(call.input(2), inputEncoding(call, 2).zeroPoint);
    const auto filter = exactSteps(permute(call.input(1), {1, 2, 0, 3}), weightZeroPoint(call, 1));
    return requantised(call, 2, spreadBack(call, x, filter, {}, "hw"), call.optionalInput(3));
}

/// The input of FULLY_CONNECTED as a matrix.
Tensor inputRows(const Call& call)
{
    expectRank(call, 1, 2);
    expectShape(call, 2, {call.input(1).size(0)});
    if (call.attribute("weights_format", 0) != 0)
        throw Unsupported("shuffled weights are not supported");
    const auto& x = call.input(0);
    const auto depth = call.input(1).size(1);
    if (depth == 0 || x.size() % depth != 0)
        fail("cannot multiply {} by weights of {}", shapeText(x.shape()), shapeText(call.input(1).shape()));
    return reshape(x, {x.size() / depth, depth});
}

Tensor withInputAxes(const Call& call, const Tensor& rows)
{
    auto shape = call.input(0).shape();
    if (!call.attribute("keep_num_dims", false) || shape.empty())
        return rows;
    shape.back() = rows.size(1);
    return reshape(rows, shape);
}

Tensor floatFullyConnected(const Call& call)
{
    const auto product = timesWeights(call, inputRows(call), 1);
    return withInputAxes(call, withFusedActivation(call, call.hasInput(2) ? product + call.input(2) : product));
}

/// It alone multiplies in double, and so rounds once.
Tensor integerFullyConnected(const Call& call)
{
    const auto sums = exactProduct(call, inputRows(call), inputEncoding(call).zeroPoint, 1, call.optionalInput(2));
    if (wantsOnlyShapes(call))
        return withInputAxes(call, cast(sums, outputType(call)));
    const auto factors = Tensor::from(Data::of(factorsOf(call, 0, sums.size(1))), call.backend());
    return withInputAxes(call, storedOutput(call, roundedAway(sums * factors)));
}

Tensor operandOf(const Call& call, const Tensor& x, std::string_view adjoint)
{
    return call.attribute(adjoint, false) ? transpose(x) : x;
}

Tensor floatBatchProduct(const Call& call)
{
    auto a = operandOf(call, call.input(0), "adj_x");
    if (hasScales(call.layer(), "input1"))
        a = dynamicallyRounded(a, resolveAxis(-1, a.rank()), call.attribute("asymmetric_quantize_inputs", false));
    return matmul(a, operandOf(call, realWeight(call, 1), "adj_y"));
}

Tensor integerBatchProduct(const Call& call)
{
    const auto [left, right] = std::pair(inputEncoding(call, 0), inputEncoding(call, 1));
    const auto a = operandOf(call, call.input(0), "adj_x");
    const auto b = operandOf(call, call.input(1), "adj_y");
    const auto sums = left.dtype == DType::Int16 || right.dtype == DType::Int16
        ? matmul(exactSteps(a, left.zeroPoint), exactSteps(b, right.zeroPoint))
        : onnx::integerProduct(a, full({}, left.zeroPoint, left.dtype, call.backend()), b,
              full({}, right.zeroPoint, right.dtype, call.backend()));
    return outputType(call) == DType::Int32 ? cast(sums, DType::Int32) : requantised(call, 0, sums, {});
}

} // namespace

void addProducts(Table& table)
{
    const Traits convolves{.kind = OpKind::Convolution, .formula = "Conv"};
    for (const bool isDepthwise : {false, true}) {
        table.add(
            isDepthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D",
            [=](const Call& call) { return floatConvolution(call, isDepthwise); }, convolves,
            [=](const Call& call) { return integerConvolution(call, isDepthwise); });
    }
    table.add(
        "CONV_3D",
        [](const Call& call) {
            return withFusedActivation(call,
                tensorflow::convolved(call.input(0), call.input(1), call.optionalInput(2), slidingOver(call, "dhw")));
        },
        convolves);
    const Traits spreads{.kind = OpKind::Convolution, .formula = &formulas::chainRule, .hostInputs = {0}};
    table.add(
        "CONV_3D_TRANSPOSE",
        [](const Call& call) {
            return withFusedActivation(
                call, spreadBack(call, call.input(2), call.input(1), call.optionalInput(3), "dhw"));
        },
        spreads);
    table.add("TRANSPOSE_CONV", floatTransposedConvolution, spreads, integerTransposedConvolution);
    table.add("BATCH_MATMUL", floatBatchProduct, table.inTensorFlow("BatchMatMul"), integerBatchProduct);
    table.add("FULLY_CONNECTED", floatFullyConnected, {.kind = OpKind::MatrixProduct, .formula = &formulas::chainRule},
        integerFullyConnected);
}

} // namespace tensorscope::tflite
