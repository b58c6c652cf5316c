#include "core/operators/tflite/Weights.h"

#include "core/operators/onnx/IntegerProducts.h"
#include "core/operators/tflite/Families.h"
#include "core/operators/tflite/Scales.h"
#include "core/tensor/Requantising.h"

namespace tensorscope::tflite {
namespace {

Scales scalesOfWeight(const Call& call, int input)
{
    auto found = scalesIn(call.layer(), slotName(input));
    if (!found)
        fail("its input is quantised, but its weight has no scale");
    return *std::move(found);
}

} // namespace

Tensor realWeight(const Call& call, int input)
{
    const auto& weight = call.input(input);
    if (isFloating(weight.dtype()))
        return weight;
    if (!hasScales(call.layer(), slotName(input)))
        fail("its weight is {}, but has no scale", nameOf(weight.dtype()));
    // The first converters called such weights uint8, although they wrote int8.
    return cast(cast(weight, DType::Int8), DType::Float32) * spreadScales(call, input, weight).first;
}

Tensor timesWeights(const Call& call, const Tensor& rows, int input)
{
    expectRank(call, input, 2);
    const auto x = isFloating(call.input(input).dtype())
        ? rows
        : dynamicallyRounded(rows, rows.rank() - 1, call.attribute("asymmetric_quantize_inputs", false));
    return matmul(x, transpose(realWeight(call, input)));
}

double weightZeroPoint(const Call& call, int input)
{
    const auto dtype = call.input(input).dtype();
    const auto zeroPoints = scalesOfWeight(call, input).zeroPoints;
    if (!isInteger(dtype) || sizeOf(dtype) > 2 || zeroPoints.size() > 1)
        throw Unsupported("its weight must be of 8 or 16 bits, with one zero point");
    const Encoding range{dtype};
    const auto zeroPoint = static_cast<double>(zeroPoints[0]);
    if (zeroPoint < range.least() || zeroPoint > range.most())
        fail("its weight of {} cannot have the zero point {}", nameOf(dtype), zeroPoint);
    return zeroPoint;
}

Tensor exactSteps(const Tensor& integers, double zeroPoint)
{
    const auto wide = cast(integers, DType::Float64);
    return zeroPoint == 0 ? wide : wide - zeroPoint;
}

Tensor exactProduct(const Call& call, const Tensor& rows, double zeroPoint, int input, const Tensor& bias)
{
    expectRank(call, input, 2);
    const auto& weight = call.input(input);
    const auto centre = weightZeroPoint(call, input);
    const Window point{{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}};
    const auto asPicture = permute(unsqueeze(rows, {0, 1}), {0, 3, 1, 2});
    if (const auto sums =
            requantisedConv({asPicture, zeroPoint}, {unsqueeze(weight, {2, 3}), centre}, bias, point, 1, {}))
        return transpose(squeeze(sums, {0, 2}));
    const auto sums = rows.dtype() == DType::Int16 || weight.dtype() == DType::Int16
        ? cast(matmul(exactSteps(rows, zeroPoint), transpose(exactSteps(weight, centre))), DType::Int64)
        : onnx::integerProduct(rows, full({}, zeroPoint, rows.dtype(), call.backend()), transpose(weight),
              full({}, centre, weight.dtype(), call.backend()));
    return bias ? sums + bias : sums;
}

std::vector<double> factorsOf(const Call& call, int data, std::int64_t channels)
{
    const auto x = inputEncoding(call, data);
    const auto y = outputEncoding(call);
    auto factors = scalesOfWeight(call, 1).scales;
    if (factors.size() != 1 && std::ssize(factors) != channels)
        fail("its weight has {} scales for {} channels", factors.size(), channels);
    for (auto& factor : factors)
        factor = x.scale * factor / y.scale;
    onnx::expectRoomForTable(call.backend(), {channels});
    factors.resize(static_cast<std::size_t>(channels), double{factors.front()});
    return factors;
}

} // namespace tensorscope::tflite
