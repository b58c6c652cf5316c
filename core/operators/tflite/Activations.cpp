#include "core/operators/tensorflow/Activations.h"
#include "core/operators/onnx/Curves.h"
#include "core/operators/tflite/Families.h"

#include <algorithm>
#include <cmath>

// Functions of one cell. On integers each is a table.
namespace tensorscope::tflite {
namespace {

using RealFunction = float (*)(float);

float realSigmoid(float x)
{
    return 1 / (1 + std::exp(-x));
}

float realGelu(float x)
{
    return 0.5F * x * std::erfc(x * static_cast<float>(-std::numbers::sqrt2 / 2));
}

float realApproximateGelu(float x)
{
    constexpr auto factor = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
    return 0.5F * x * (1 + std::tanh(factor * (x + 0.044715F * x * x * x)));
}

/// The real function, rounded, at each value of the input's type.
Tensor roundedFunction(const Call& call, RealFunction function)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    return mapped(call, [&](const Tensor& all) {
        std::vector<float> steps;
        for (auto value = x.least() - x.zeroPoint; std::ssize(steps) < all.size(); ++value)
            steps.push_back(std::round(function(x.scale * static_cast<float>(value)) * (1 / y.scale)));
        return y.stored(Tensor::from(Data::of(steps), all.backend()));
    });
}

/// On int16 it is interpolated instead.
Tensor sampledFunction(const Call& call, RealFunction function)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    if (x.dtype != DType::Int16)
        return roundedFunction(call, function);
    const auto realAt = [](const Encoding& each, double integer) {
        return each.scale * static_cast<float>(integer - each.zeroPoint);
    };
    const Polyline<float> line{
        function, realAt(x, x.least()), realAt(x, x.most()), realAt(y, y.most()) - realAt(y, y.least())};
    return mapped(call, [&](const Tensor& all) { return line.at(all); });
}

/// 65,536 × sigmoid(i / 24), which LiteRT interpolates for int16. Each takes on half of the error after it.
Tensor sigmoidKnots(Backend& backend)
{
    const auto at = [](double place) { return 65536 / (1 + std::exp(-place / 24)); };
    Integers knots(257, UINT16_MAX);
    for (int i = 0; i < 255; ++i)
        knots[i] = std::llround(at(i) + (at(i + 0.5) - (at(i) + at(i + 1)) / 2) / 2);
    return Tensor::from(Data::of(knots), backend);
}

/// The sigmoid or tanh of int16, as 15 bits after the point.
Tensor squashedShorts(const Call& call, bool isTanh)
{
    const auto scale = inputEncoding(call).scale;
    const auto power = std::round(std::log2(scale));
    // The input becomes steps of 1 / (3 × 4096).
    auto factor = static_cast<double>(scale) * 4096 * 3;
    int shift = 0;
    if (std::abs(std::log2(scale) - power) < 1e-3 && (power == -12 || (isTanh && power == -11))) {
        factor = power == -12 ? 3 : 6;
    } else {
        for (; factor <= 32767 / 2.0 && shift <= 30; ++shift)
            factor *= 2;
    }
    const auto places = isTanh ? 8 : 9;
    return mapped(call, [&](const Tensor& all) {
        const auto x = shiftedRight(all * std::trunc(factor) + ((std::int64_t{1} << shift) >> 1) * 1.0, shift);
        const auto knots = sigmoidKnots(all.backend());
        const auto piece = minimum(shiftedRight(abs(x), places), 255);
        const auto base = take(knots, piece, 0);
        const auto rise = (take(knots, piece + 1, 0) - base) * binary(BinaryOp::And, abs(x), (1 << places) - 1);
        const auto above =
            where(equal(piece, 255), isTanh ? 0xFFFF << 8 : 0x7FFF << 10, shiftedLeft(base, places) + rise);
        const auto centre = std::ldexp(1, 15 + places);
        const auto result = where(less(x, 0), centre - above - 1, above - centre);
        return isTanh ? shiftedRight(result + 128, 8) : shiftedRight(result + centre + 512, 10);
    });
}

Tensor integerSquash(const Call& call, bool isTanh)
{
    if (call.input(0).dtype() == DType::Int16)
        return squashedShorts(call, isTanh);
    return roundedFunction(call, isTanh ? +[](float x) { return std::tanh(x); } : realSigmoid);
}

Tensor integerClip(const Call& call, float low, float high)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    return mapped(call, [&](const Tensor& all) {
        const auto result = scaled(x.steps(all), Multiplier(x.over(y))) + y.zeroPoint;
        return clip(result, y.integerFor(low), y.integerFor(high));
    });
}

Tensor integerLeak(const Call& call)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    const Multiplier leak(x.scale * call.attribute("alpha", 0.0) / y.scale);
    return mapped(call, [&](const Tensor& all) {
        const auto steps = x.steps(all);
        return y.stored(where(less(steps, 0), scaled(steps, leak), scaled(steps, Multiplier(x.over(y)))));
    });
}

Tensor integerParametricLeak(const Call& call)
{
    const auto x = inputEncoding(call);
    const auto alpha = inputEncoding(call, 1);
    const auto y = outputEncoding(call);
    return combined(call, [&](const Tensor& values, const Tensor& slopes) {
        const auto steps = x.steps(values);
        return y.stored(where(less(steps, 0),
            scaled(steps * alpha.steps(slopes), Multiplier(double{x.scale} * alpha.scale / y.scale)),
            scaled(steps, Multiplier(x.over(y)))));
    });
}

/// In 16 bits throughout.
Tensor integerHardSwish(const Call& call)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    if (x.dtype == DType::Int16)
        throw Unsupported("it is not supported on int16");
    const Multiplier toOutput(x.scale / 128 / y.scale);
    const Multiplier toRamp(x.scale / 128 / (3.0F / 32768));
    return mapped(call, [&](const Tensor& all) {
        const auto fine = x.steps(all) * 128;
        const auto exponent = static_cast<double>(toRamp.exponent);
        auto ramp = saturated(shiftedLeft(fine, std::max(exponent - 1, 0.0)), 16);
        ramp = highProduct(ramp, static_cast<double>(toRamp.shortFraction()), 16);
        ramp = exponent > 0 ? saturated(ramp * 2, 16) : roundedShift(ramp, -exponent);
        const auto product = shiftedRight(ramp + 32768, 1)
            * highProduct(fine, static_cast<double>(toOutput.shortFraction()), 16) / 32768;
        return y.stored(roundedShift(product, std::max(static_cast<double>(-toOutput.exponent), 0.0)));
    });
}

Tensor integerMagnitude(const Call& call)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    return mapped(call, [&](const Tensor& all) { return y.stored(scaled(abs(x.steps(all)), Multiplier(x.over(y)))); });
}

/// It alone rounds down.
Tensor integerRoot(const Call& call)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    return mapped(call, [&](const Tensor& all) {
        return y.stored(floor(sqrt(cast(relu(x.steps(all)), DType::Float32) * x.scale) / y.scale));
    });
}

Tensor integerInverseRoot(const Call& call)
{
    const auto x = inputEncoding(call);
    const auto y = outputEncoding(call);
    if (x.dtype == DType::Int16)
        return sampledFunction(call, [](float real) { return real > 0 ? 1 / std::sqrt(real) : 1e30F; });
    constexpr int finer = 20;
    Multiplier multiplier(1.0 / (std::sqrt(x.scale) * y.scale));
    multiplier.exponent -= finer;
    return mapped(call, [&](const Tensor& all) {
        const auto steps = relu(x.steps(all));
        const auto root = fixedInverseRoot(steps);
        const auto fine = scaled(fullLike(steps, 1), root.fraction, root.exponent + finer);
        return where(equal(steps, 0), y.most(), y.stored(scaled(fine, multiplier)));
    });
}

Tensor gelu(const Call& call)
{
    return tensorflow::activated(call.attribute("approximate", false) ? "gelu_new" : "gelu", call.input(0));
}

} // namespace

void addActivations(Table& table)
{
    const auto sampled = [&](const char* name, const char* op, RealFunction function) {
        table.adopt(name, op, [function](const Call& call) { return sampledFunction(call, function); });
    };
    table.adopt("ELU", "Elu",
        [](const Call& call) { return roundedFunction(call, [](float x) { return x < 0 ? std::expm1(x) : x; }); });
    table.adopt("SQRT", "Sqrt", integerRoot);
    sampled("EXP", "Exp", [](float x) { return std::exp(x); });
    sampled("LOG", "Log", [](float x) { return x > 0 ? std::log(x) : -1e30F; });
    table.adopt("ABS", "Abs", integerMagnitude);
    table.adopt("LEAKY_RELU", "LeakyRelu", integerLeak);
    table.adopt("LOGISTIC", "Sigmoid", [](const Call& call) { return integerSquash(call, false); });
    table.adopt("PRELU", "Prelu", integerParametricLeak);
    table.adopt("RELU", "Relu", [](const Call& call) { return integerClip(call, 0, HUGE_VALF); });
    table.adopt("RELU6", "Relu6", [](const Call& call) { return integerClip(call, 0, 6); });
    table.adopt("RSQRT", "Rsqrt", integerInverseRoot);
    table.adopt("TANH", "Tanh", [](const Call& call) { return integerSquash(call, true); });
    for (const auto& [name, low] : {std::pair("RELU_0_TO_1", 0.0F), std::pair("RELU_N1_TO_1", -1.0F)}) {
        table.add(
            name, [low = low](const Call& call) { return clip(call.input(0), low, 1); }, elementwise(),
            [low = low](const Call& call) { return integerClip(call, low, 1); });
    }
    table.add("GELU", gelu, elementwise(), [](const Call& call) {
        return sampledFunction(call, call.attribute("approximate", false) ? realApproximateGelu : realGelu);
    });
    table.add(
        "HARD_SWISH", [](const Call& call) { return tensorflow::activated("hard_swish", call.input(0)); },
        elementwise(formulas::hardSwish), integerHardSwish);
}

} // namespace tensorscope::tflite
