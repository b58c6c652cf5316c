#include "core/operators/onnx/Draws.h"
#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"
#include "core/operators/onnx/Curves.h"

#include <numbers>

namespace tensorscope::aten {
namespace {

/// Whole channels are dropped if it is `byChannel`. Alpha dropout keeps the mean and the variance of a SELU's results.
Rule dropping(bool byChannel, bool isAlpha)
{
    return roundedOnce([=](const Arguments& a) -> Results {
        const auto x = a.self();
        const auto p = a.number("p");
        if (!a.flag("train", true) || p == 0)
            return {x, full(x.shape(), 1, DType::Bool, a.backend())};
        auto shape = byChannel ? sizesBetween(x.shape(), 0, 2) : x.shape();
        shape.resize(x.rank(), 1);
        const auto factors = dropoutFactors(a, shape, p, x.dtype());
        if (!isAlpha || p == 1)
            return {x * factors, a.call().wantsOutput(1) ? cast(factors, DType::Bool) : Tensor()};
        constexpr double floor = onnx::seluAlpha * onnx::seluScale;
        const auto kept = factors * (1 - p);
        return (x * kept + (kept - 1 + p) * floor) / std::sqrt((floor * floor * p + 1) * (1 - p));
    });
}

void refineDropout(const Layer& layer, Traits& traits)
{
    if (flagIn(layer, "train", true))
        traits.formula = &formulas::dropoutTraining;
}

Tensor randomLeak(const Arguments& a)
{
    const auto x = a.self();
    const auto [lower, upper] = std::pair(a.number("lower", 1.0 / 8), a.number("upper", 1.0 / 3));
    if (!a.flag("training", a.flag("train")))
        return onnx::leakyUnit(x, (lower + upper) / 2);
    if (a.has("kept") && a.call().stream() == 0)
        return onnx::leakyUnit(x, a.tensor("kept"));
    return onnx::leakyUnit(x, cast(onnx::drawnFractions(a.call(), x.shape()), x.dtype()) * (upper - lower) + lower);
}

/// By `size` and `dtype`, or else like `self`.
TensorType typeToDraw(const Arguments& a, DType usual = DType::Float32)
{
    const auto like = a.optionalTensor("self");
    return {a.dtype(like ? like.dtype() : usual), like && !a.has("size") ? like.shape() : a.integers("size")};
}

Tensor uniformly(const Arguments& a)
{
    const auto [dtype, shape] = typeToDraw(a);
    const auto from = a.number("from", 0);
    return cast(onnx::drawnFractions(a.call(), shape) * (a.number("to", 1) - from) + from, dtype);
}

/// By the Box-Muller transform.
Tensor normally(const Arguments& a)
{
    auto [dtype, shape] = typeToDraw(a);
    for (const auto* name : {"mean", "std"}) {
        if (a.isTensor(name))
            std::tie(dtype, shape) = std::pair(a.tensor(name).dtype(), broadcastShapes(shape, a.tensor(name).shape()));
    }
    shape.insert(shape.begin(), 2);
    const auto fractions = onnx::unstacked(onnx::drawnFractions(a.call(), shape));
    auto values = sqrt(log(1 - fractions[0]) * -2) * unary(UnaryOp::Cos, fractions[1] * (2 * std::numbers::pi));
    values = a.has("std") ? values * a.operand("std", DType::Float32) : values;
    return cast(a.has("mean") ? values + a.operand("mean", DType::Float32) : values, dtype).detached();
}

Tensor tossed(const Arguments& a)
{
    const auto x = a.self();
    const auto chances = a.has("p") ? a.operand("p", DType::Float32)
        : a.flag("in_place")        ? full({}, 0.5, DType::Float32, a.backend())
                                    : x;
    return cast(less(onnx::drawnFractions(a.call(), x.shape()), chances), x.dtype());
}

Tensor wholeNumbers(const Arguments& a)
{
    const auto [dtype, shape] = typeToDraw(a, DType::Int64);
    const auto low = a.number("low", 0);
    return cast(
        floor(cast(onnx::drawnFractions(a.call(), shape), DType::Float64) * (a.number("high") - low)) + low, dtype);
}

Tensor waitingTimes(const Arguments& a, const Shape& shape)
{
    return -log(1 - onnx::drawnFractions(a.call(), shape) - 0x1p-25);
}

/// The classes that win a race of exponential times are a draw by their weights.
Tensor drawnClasses(const Arguments& a)
{
    const auto weights = asFloating(a.self());
    const auto count = a.integer("num_samples");
    if (!a.flag("replacement"))
        return narrow(argSort(weights / waitingTimes(a, weights.shape()), -1, true), -1, 0, count);
    auto shape = weights.shape();
    shape.insert(shape.end() - std::min<std::int64_t>(std::ssize(shape), 1), count);
    return argMaximum(unsqueeze(weights, {-2}) / waitingTimes(a, shape), -1);
}

} // namespace

void addDraws(Table& table)
{
    using A = const Arguments&;
    const Traits drops{.kind = OpKind::Elementwise,
        .formula = &formulas::dropout,
        .draws = true,
        .enterMode = setTrainFlag,
        .refine = refineDropout};
    const Traits noise{.kind = OpKind::Elementwise, .draws = true, .enterMode = setTrainFlag};
    const Traits drawn{.withoutGradient = "it is drawn at random", .draws = true};
    table.add("dropout native_dropout(self p train kept)", dropping(false, false), drops);
    table.add("feature_dropout(self p train kept)", dropping(true, false), drops);
    table.add("alpha_dropout(self p train kept)", dropping(false, true), noise);
    table.add("feature_alpha_dropout(self p train kept)", dropping(true, true), noise);
    table.add("rrelu(self lower upper training train kept)", roundedOnce(randomLeak), noise);
    table.add("rand rand_like uniform(self size dtype from to)", uniformly, drawn);
    table.add("randn randn_like normal(self size dtype mean std)", normally, drawn);
    table.add("bernoulli(self p)", tossed, drawn);
    table.add("randint randint_like(self size dtype low high)", wholeNumbers, drawn);
    table.add(
        "exponential(self lambd)",
        [](A a) { return cast(waitingTimes(a, a.self().shape()) / a.number("lambd", 1), a.self().dtype()); }, drawn);
    table.add("multinomial(self num_samples replacement)", drawnClasses, drawn);
    table.add(
        "randperm(n dtype)",
        [](A a) { return cast(argSort(onnx::drawnFractions(a.call(), {a.integer("n")}), 0), a.dtype(DType::Int64)); },
        drawn);
    // What a capture makes of a draw, so that a run repeats the recorded one.
    table.add("recorded_draw(self)", [](A a) { return a.self().detached(); },
        {.kind = OpKind::Detach, .withoutGradient = "it is drawn at random"});
}

} // namespace tensorscope::aten
