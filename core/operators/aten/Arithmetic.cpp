#include "core/operators/aten/Conventions.h"
#include "core/operators/aten/Families.h"

#include <numbers>

namespace tensorscope::aten {
namespace {

using Pairwise = Tensor (*)(const Tensor&, const Tensor&);

/// A number keeps more digits than the half beside it has.
DType typeOfPrimitive(const Arguments& a, DType result, std::string_view second)
{
    return a.isTensor("self") && a.isTensor(second) && !a.has("alpha") ? result : workingType(result);
}

Rule ofPrimitive(BinaryOp op, std::string_view second = "other", bool isReversed = false)
{
    return [=](const Arguments& a) {
        auto type = a.resultType({"self", second});
        type = op == BinaryOp::Divide ? realType(type) : type;
        const auto work = typeOfPrimitive(a, type, second);
        auto x = a.operand("self", work);
        auto y = a.operand(second, work);
        if (isReversed)
            std::swap(x, y);
        return cast(binary(op, x, a.number("alpha", 1) == 1 ? y : y * a.operand("alpha", work)), type);
    };
}

Rule ofPair(Pairwise function, bool isReal = false)
{
    return [=](const Arguments& a) {
        auto type = a.resultType({"self", "other"});
        type = isReal ? realType(type) : type;
        return cast(function(a.operand("self", workingType(type)), a.operand("other", workingType(type))), type);
    };
}

/// By way of the exact remainder, as the rounded quotient may lie on the other side of a whole number.
Tensor flooredQuotient(const Tensor& x, const Tensor& y)
{
    const auto quotient = (x - binary(BinaryOp::Modulo, x, y)) / y;
    return isFloating(x.dtype()) ? where(equal(y, 0), x / y, unary(UnaryOp::Round, quotient)).detached() : quotient;
}

Tensor truncatedQuotient(const Tensor& x, const Tensor& y)
{
    return truncated(x / y);
}

Results quotientOf(const Arguments& a)
{
    const auto mode = a.choice("rounding_mode", {"", "floor", "trunc"});
    if (mode.empty())
        return ofPrimitive(BinaryOp::Divide)(a);
    return ofPair(mode == "floor" ? flooredQuotient : truncatedQuotient)(a);
}

void refineQuotient(const Layer& layer, Traits& traits)
{
    if (layer.attributes.contains("rounding_mode"))
        traits = {.kind = OpKind::Elementwise, .formula = "Floor", .withoutGradient = isRounded};
}

/// Whether the sign's bit is set, as it is in −0.
Tensor hasMinusSign(const Tensor& x)
{
    return either(less(x, 0), less(reciprocal(x.detached()), 0));
}

Tensor withSignOf(const Tensor& x, const Tensor& y)
{
    return abs(x) * cast(where(hasMinusSign(y), -1, 1), x.dtype());
}

Tensor angleOf(const Tensor& rise, const Tensor& run)
{
    const auto [y, x] = std::pair(abs(rise.detached()), abs(run.detached()));
    const auto acute =
        unary(UnaryOp::Atan, where(equal(y, 0), y * where(isNan(x), x, 1), where(equal(x, y), 1, y / x)));
    const auto angle = withSignOf(where(hasMinusSign(run), std::numbers::pi - acute, acute), rise);
    return withRule(angle, {rise, run}, [](auto in, auto slot, const Tensor&, const Tensor& g) {
        const auto square = in[0] * in[0] + in[1] * in[1];
        return g * (slot == 0 ? in[1] : -in[0]) * where(equal(square, 0), 0, reciprocal(square));
    });
}

Tensor hypotenuse(const Tensor& a, const Tensor& b)
{
    const auto [x, y] = std::pair(abs(a.detached()), abs(b.detached()));
    const auto ratio = where(equal(x, y), 1, minimum(x, y) / maximum(x, y));
    return withRule(maximum(x, y) * sqrt(multiplyAdd(ratio, ratio, 1)), {a, b},
        [](auto in, auto slot, const Tensor& length, const Tensor& g) { return g * (in[slot] / length); });
}

Tensor timesLogOfOnePlus(const Tensor& x, const Tensor& y)
{
    const auto plain = timesLog(x, y + 1);
    return withGradientOf(where(equal(x, 0), plain, x * logOfOnePlus(y)).detached(), plain);
}

Tensor clampOf(const Arguments& a)
{
    if (!a.has("min") && !a.has("max"))
        fail("it needs a bound");
    const auto type = a.resultType({"self", "min", "max"});
    const auto bound = [&](std::string_view name) { return a.has(name) ? a.operand(name, type) : Tensor(); };
    return clamped(a.operand("self", type), bound("min"), bound("max"));
}

Tensor interpolated(const Arguments& a)
{
    const auto start = a.self();
    return start + a.operand("weight", start.dtype()) * (a.tensor("end") - start);
}

Rule addingCombination(BinaryOp op)
{
    return roundedOnce([op](const Arguments& a) {
        return a.self() + binary(op, a.tensor("tensor1") * a.number("value", 1), a.tensor("tensor2"));
    });
}

Tensor selected(const Arguments& a)
{
    const auto type = a.resultType({"self", "other"});
    return where(a.tensor("condition"), a.operand("self", type), a.operand("other", type));
}

Tensor filledUnderMask(const Arguments& a)
{
    return where(a.tensor("mask"), a.operand("value", a.self().dtype()), a.self());
}

/// A factor makes a sum more than its primitive.
void refineSum(const Layer& layer, Traits& traits)
{
    if (numberIn(layer, "alpha", 1) != 1) {
        traits.formula = &formulas::chainRule;
        traits.arithmetic.reset();
    }
}

} // namespace

void addArithmetic(Table& table)
{
    using enum BinaryOp;
    const auto refined = [](Traits traits, Traits::Refinement refine) {
        traits.refine = refine;
        return traits;
    };
    table.add("add(self other alpha dtype)", ofPrimitive(Add), refined(elementwise(Add), refineSum));
    table.add("sub(self other alpha dtype)", ofPrimitive(Subtract), refined(elementwise(Subtract), refineSum));
    table.add("rsub(self other alpha)", ofPrimitive(Subtract, "other", true), elementwise());
    table.add("mul(self other dtype)", ofPrimitive(Multiply), elementwise(Multiply));
    table.add("div(self other rounding_mode dtype)", quotientOf, refined(elementwise(Divide), refineQuotient));
    table.add("floor_divide(self other dtype)", ofPair(flooredQuotient), elementwise(UnaryOp::Floor));
    table.add("remainder(self other dtype)", ofPrimitive(Modulo), elementwise(Modulo));
    table.add("fmod(self other)", ofPrimitive(Remainder), elementwise(Remainder));
    table.add("pow(self exponent dtype)", ofPrimitive(Power, "exponent"), elementwise(Power));
    table.add("maximum(self other dtype)", ofPrimitive(Maximum), elementwise(Maximum));
    table.add("minimum(self other dtype)", ofPrimitive(Minimum), elementwise(Minimum));
    table.add("fmax(self other)",
        ofPair([](const Tensor& x, const Tensor& y) { return where(either(lessEqual(y, x), isNan(y)), x, y); }),
        elementwise());
    table.add("fmin(self other)",
        ofPair([](const Tensor& x, const Tensor& y) { return where(either(lessEqual(x, y), isNan(y)), x, y); }),
        elementwise());
    table.add("atan2(self other)", ofPair(angleOf, true), elementwise());
    table.add("copysign(self other)", ofPair(withSignOf, true), elementwise());
    table.add("hypot(self other)", ofPair(hypotenuse, true), elementwise());
    table.add("logaddexp(self other)", ofPair(logOfSum, true), {.kind = OpKind::Elementwise, .absorbsInfinity = true});
    table.add("xlogy(self other)", ofPair(timesLog, true), elementwise());
    table.add("special_xlog1py(self other)", ofPair(timesLogOfOnePlus, true), elementwise());
    table.add("addcmul(self tensor1 tensor2 value)", addingCombination(Multiply), elementwise());
    table.add("addcdiv(self tensor1 tensor2 value)", addingCombination(Divide), elementwise());
    table.add("lerp(self end weight)", roundedOnce(interpolated), elementwise());
    table.add("clamp clamp_max clamp_min(self min max)", clampOf,
        {.kind = OpKind::Elementwise, .formula = &formulas::clamp, .takesSettings = true, .absorbsInfinity = true});
    table.add("where(condition self other)", selected,
        {.kind = OpKind::Elementwise, .formula = "Where", .absorbsInfinity = true, .placesValues = true});
    table.add("masked_fill(self mask value)", filledUnderMask,
        {.kind = OpKind::Elementwise, .formula = &formulas::maskedFill, .absorbsInfinity = true, .placesValues = true});
}

} // namespace tensorscope::aten
