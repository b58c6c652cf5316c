#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <limits>
#include <numbers>

namespace tensorscope::aten {
namespace {

using std::numbers::inv_sqrtpi;

Rule ofReal(Tensor (*function)(const Tensor&))
{
    return roundedOnce([function](const Arguments& a) { return function(asFloating(a.self())); });
}

Tensor expLessOne(const Tensor& x)
{
    const auto power = exp(x);
    return withGradientOf(tanh(x.detached() / 2) * (power.detached() + 1), power);
}

Tensor complementOfErf(const Tensor& given)
{
    // Past 2 the difference from 1 has too few digits, and Laplace's continued fraction converges quickly.
    const auto x = maximum(given.detached(), 2);
    auto fraction = x;
    for (int depth = 40; depth > 0; --depth)
        fraction = x + depth / 2.0 / fraction;
    const auto plain = 1 - erf(given);
    return withGradientOf(where(greater(given, 2), exp(-x * x) * inv_sqrtpi / fraction, plain), plain);
}

Tensor inverseOfErf(const Tensor& given)
{
    // Winitzki's approximation, and then Newton's method.
    constexpr double a = 0.147;
    const auto y = abs(given.detached());
    const auto tail = logOfOnePlus(-y * y);
    const auto middle = tail / 2 + 2 / (std::numbers::pi * a);
    auto x = sqrt(maximum(sqrt(middle * middle - tail / a) - middle, 0));
    for (int round = 0; round < 3; ++round)
        x = x + where(less(y, 0.5), y - erf(x), complementOfErf(x) - (1 - y)) * exp(x * x) / (2 * inv_sqrtpi);
    return withRule(where(equal(y, 1), HUGE_VAL, x) * sign(given.detached()), {given},
        [](auto, auto, const Tensor& result, const Tensor& g) { return g * exp(result * result) / (2 * inv_sqrtpi); });
}

Tensor logOdds(const Arguments& a)
{
    auto x = asFloating(a.self());
    if (const auto epsilon = a.number("eps", -1); epsilon >= 0)
        x = clamped(x, full({}, epsilon, x.dtype(), a.backend()), full({}, 1 - epsilon, x.dtype(), a.backend()));
    return withRule(log(x.detached() / (1 - x.detached())), {x}, [](auto in, auto, const Tensor&, const Tensor& g) {
        const auto& p = in[0];
        return where(either(less(p, 0), greater(p, 1)), std::numeric_limits<double>::quiet_NaN(), g / (p * (1 - p)));
    });
}

Tensor roundedToDecimals(const Arguments& a)
{
    const auto decimals = a.integer("decimals", 0);
    const auto scale = std::pow(10.0, static_cast<double>(std::abs(decimals)));
    const auto x = a.self();
    if (decimals == 0)
        return unary(UnaryOp::Round, x);
    return decimals > 0 ? unary(UnaryOp::Round, x * scale) / scale : unary(UnaryOp::Round, x / scale) * scale;
}

Tensor withoutNonFinite(const Arguments& a)
{
    auto x = a.self();
    if (!isFloating(x.dtype()))
        return x;
    const auto largest = x.dtype() == DType::Float64 ? std::numeric_limits<double>::max()
        : x.dtype() == DType::Float32                ? std::numeric_limits<float>::max()
        : x.dtype() == DType::Float16                ? 65504
                                                     : 0x1.fep127;
    const auto bounded = where(
        equal(x, HUGE_VAL), a.number("posinf", largest), where(equal(x, -HUGE_VAL), a.number("neginf", -largest), x));
    return where(isNan(x), a.number("nan", 0), bounded);
}

Tensor cardinalSine(const Tensor& x)
{
    const auto angle = where(equal(x, 0), 1, x) * std::numbers::pi;
    return where(equal(x, 0), 1, unary(UnaryOp::Sin, angle) / angle);
}

Tensor entropyTerm(const Tensor& x)
{
    return withRule(where(less(x, 0), -HUGE_VAL, -timesLog(x.detached(), x.detached())), {x},
        [](auto in, auto, const Tensor&, const Tensor& g) { return g * -(1 + log(in[0])); });
}

Tensor signOf(const Arguments& a)
{
    const auto x = a.self();
    return cast(where(isNan(x), 0, sign(x)), x.dtype());
}

} // namespace

void addFunctions(Table& table)
{
    using enum UnaryOp;
    constexpr std::pair<const char*, UnaryOp> primitives[]{{"abs", Abs}, {"acos", Acos}, {"acosh", Acosh},
        {"asin", Asin}, {"asinh", Asinh}, {"atan", Atan}, {"atanh", Atanh}, {"ceil", Ceil}, {"cos", Cos},
        {"cosh", Cosh}, {"erf", Erf}, {"exp", Exp}, {"floor", Floor}, {"log", Log}, {"neg", Negate},
        {"reciprocal", Reciprocal}, {"relu", Relu}, {"sigmoid", Sigmoid}, {"sin", Sin}, {"sinh", Sinh}, {"sqrt", Sqrt},
        {"tan", Tan}, {"tanh", Tanh}, {"bitwise_not", Not}, {"isinf", IsInf}, {"isnan", IsNan}};
    for (const auto& [name, op] : primitives) {
        // The type is stated for a symbolic number.
        const auto rule = [op = op](const Arguments& a) {
            const auto result = unary(op, a.self());
            return cast(result, a.dtype(result.dtype()));
        };
        table.add(fmt::format("{}(self dtype)", name), rule, elementwise(op));
    }
    table.add("erfc(self)", ofReal(complementOfErf), elementwise());
    table.add("erfinv(self)", ofReal(inverseOfErf), elementwise());
    table.add("exp2(self)", ofReal([](const Tensor& x) { return binary(BinaryOp::Power, 2, x); }), elementwise());
    table.add("expm1(self)", ofReal(expLessOne), elementwise());
    table.add("frac(self)", ofReal([](const Tensor& x) { return x - truncated(x); }), elementwise());
    table.add("log10(self)", ofReal([](const Tensor& x) { return log(x) / std::numbers::ln10; }), elementwise());
    table.add("log1p(self)", ofReal(logOfOnePlus), elementwise());
    table.add("log2(self)", ofReal([](const Tensor& x) { return log(x) / std::numbers::ln2; }), elementwise());
    table.add("logit(self eps)", roundedOnce(logOdds), elementwise());
    table.add(
        "nan_to_num(self nan posinf neginf)", withoutNonFinite, {.kind = OpKind::Elementwise, .absorbsInfinity = true});
    table.add("round(self decimals)", roundedOnce(roundedToDecimals), elementwise(Round));
    table.add("rsqrt(self)", ofReal([](const Tensor& x) { return reciprocal(sqrt(x)); }), elementwise(formulas::rsqrt));
    table.add("sign(self)", signOf, elementwise(Sign));
    table.add("sinc(self)", ofReal(cardinalSine), elementwise());
    table.add("special_entr(self)", ofReal(entropyTerm), elementwise());
    table.add("square(self)", [](const Arguments& a) { return a.self() * a.self(); }, elementwise(formulas::square));
    table.add("trunc(self)", [](const Arguments& a) { return truncated(a.self()); },
        {.kind = OpKind::Elementwise, .withoutGradient = isRounded});
}

} // namespace tensorscope::aten
