#include "core/operators/tensorflow/Families.h"

#include <numbers>

namespace tensorscope::tensorflow {
namespace {

Tensor flooredQuotient(const Tensor& a, const Tensor& b)
{
    if (isFloating(promote(a.dtype(), b.dtype())))
        return floor(a / b);
    return (a - binary(BinaryOp::Modulo, a, b)) / b;
}

Tensor quotientOrZero(const Tensor& a, const Tensor& b)
{
    const auto byZero = equal(b, 0);
    return where(byZero, 0, a / where(byZero, 1, b));
}

Tensor productOrZero(const Tensor& a, const Tensor& b)
{
    return where(binary(BinaryOp::And, equal(b, 0), unary(UnaryOp::IsNan, a * b)), 0, a) * b;
}

Tensor angleOf(const Tensor& y, const Tensor& x)
{
    // The smaller is divided by the larger, so that neither the angle nor its slope is lost on an axis.
    constexpr auto pi = std::numbers::pi;
    const auto isSteep = less(abs(x), abs(y));
    const auto slant = unary(UnaryOp::Atan, quotientOrZero(where(isSteep, x, y), where(isSteep, y, x)));
    const auto half = where(less(y, 0), fullLike(slant, -pi), pi);
    return where(isSteep, half / 2 - slant, where(less(x, 0), slant + half, slant));
}

Tensor squaredDifference(const Tensor& a, const Tensor& b)
{
    const auto difference = a - b;
    return difference * difference;
}

Tensor sumOfAll(const Call& call)
{
    auto total = call.input(0);
    for (const auto& term : inputsBetween(call, 1, call.inputs().size()))
        total = total + term;
    return total;
}

/// Unlike SelectV2's, a vector of conditions chooses along the first axis.
Tensor selectRows(const Call& call)
{
    const auto& condition = call.input(0);
    return where(condition.rank() == 1 ? alignedAt(condition, 0, call.input(1).rank()) : condition, call.input(1),
        call.input(2));
}

Tensor isFinite(const Call& call)
{
    const auto& x = call.input(0);
    return unary(UnaryOp::Not, binary(BinaryOp::Or, unary(UnaryOp::IsNan, x), unary(UnaryOp::IsInf, x)));
}

constexpr std::pair<const char*, UnaryOp> plainUnaries[]{{"Abs", UnaryOp::Abs}, {"Acos", UnaryOp::Acos},
    {"Acosh", UnaryOp::Acosh}, {"Asin", UnaryOp::Asin}, {"Asinh", UnaryOp::Asinh}, {"Atan", UnaryOp::Atan},
    {"Atanh", UnaryOp::Atanh}, {"Ceil", UnaryOp::Ceil}, {"Cos", UnaryOp::Cos}, {"Cosh", UnaryOp::Cosh},
    {"Erf", UnaryOp::Erf}, {"Exp", UnaryOp::Exp}, {"Floor", UnaryOp::Floor}, {"IsInf", UnaryOp::IsInf},
    {"IsNan", UnaryOp::IsNan}, {"Log", UnaryOp::Log}, {"LogicalNot", UnaryOp::Not}, {"Neg", UnaryOp::Negate},
    {"Reciprocal", UnaryOp::Reciprocal}, {"Rint", UnaryOp::Round}, {"Round", UnaryOp::Round}, {"Sign", UnaryOp::Sign},
    {"Sin", UnaryOp::Sin}, {"Sinh", UnaryOp::Sinh}, {"Sqrt", UnaryOp::Sqrt}, {"Tan", UnaryOp::Tan}};

constexpr std::pair<const char*, BinaryOp> plainBinaries[]{{"Add", BinaryOp::Add}, {"AddV2", BinaryOp::Add},
    {"BitwiseAnd", BinaryOp::And}, {"BitwiseOr", BinaryOp::Or}, {"BitwiseXor", BinaryOp::Xor},
    {"Div", BinaryOp::Divide}, {"Equal", BinaryOp::Equal}, {"FloorMod", BinaryOp::Modulo}, {"Less", BinaryOp::Less},
    {"LessEqual", BinaryOp::LessEqual}, {"LogicalAnd", BinaryOp::And}, {"LogicalOr", BinaryOp::Or},
    {"Maximum", BinaryOp::Maximum}, {"Minimum", BinaryOp::Minimum}, {"Mod", BinaryOp::Remainder},
    {"Mul", BinaryOp::Multiply}, {"Pow", BinaryOp::Power}, {"RealDiv", BinaryOp::Divide}, {"Sub", BinaryOp::Subtract}};

} // namespace

void addArithmetic(Table& table)
{
    for (const auto& [name, op] : plainUnaries)
        table.add(name, [op = op](const Call& call) { return unary(op, call.input(0)); }, elementwise(op));
    for (const auto& [name, op] : plainBinaries)
        table.add(
            name, [op = op](const Call& call) { return binary(op, call.input(0), call.input(1)); }, elementwise(op));
    const auto add = [&](const char* name, Tensor (*function)(const Tensor&, const Tensor&), Traits traits) {
        table.add(
            name, [function](const Call& call) { return function(call.input(0), call.input(1)); }, std::move(traits));
    };
    const auto comparison = elementwise(BinaryOp::Less);
    add("Atan2", angleOf, elementwise());
    add("DivNoNan", quotientOrZero, elementwise());
    add("FloorDiv", flooredQuotient, {.kind = OpKind::Elementwise, .withoutGradient = isRounded});
    add("Greater", [](const Tensor& a, const Tensor& b) { return greater(a, b); }, comparison);
    add("GreaterEqual", [](const Tensor& a, const Tensor& b) { return greaterEqual(a, b); }, comparison);
    add("MulNoNan", productOrZero, elementwise(BinaryOp::Multiply));
    add("NotEqual", [](const Tensor& a, const Tensor& b) { return unary(UnaryOp::Not, equal(a, b)); }, comparison);
    add("SquaredDifference", squaredDifference, elementwise(formulas::squaredDifference));
    for (const auto* name : {"Expm1", "Log1p"})
        table.add(
            name, [rule = table.borrow(name)](const Call& call) { return rule(call, {call.input(0)}); }, elementwise());
    table.add("AddN", sumOfAll, {.kind = OpKind::Elementwise, .formula = &formulas::sum, .arithmetic = BinaryOp::Add});
    table.add("Cast", [](const Call& call) { return cast(call.input(0), namedType(call, "DstT", DType::Float32)); },
        {.kind = OpKind::Cast});
    table.add("ClipByValue", [](const Call& call) { return clip(call.input(0), call.input(1), call.input(2)); },
        {.kind = OpKind::Elementwise,
            .formula = "Clip",
            .activation = Activation::Rectifier,
            .takesSettings = true,
            .absorbsInfinity = true});
    table.add("Erfc", [](const Call& call) { return 1 - erf(call.input(0)); }, elementwise());
    table.add("IsFinite", isFinite, elementwise(UnaryOp::IsInf));
    table.add("Rsqrt", [](const Call& call) { return reciprocal(sqrt(call.input(0))); }, elementwise(formulas::rsqrt));
    table.add("Select", selectRows,
        {.kind = OpKind::Elementwise, .formula = "Where", .absorbsInfinity = true, .placesValues = true});
    table.add("SelectV2", [](const Call& call) { return where(call.input(0), call.input(1), call.input(2)); },
        {.kind = OpKind::Elementwise, .formula = "Where", .absorbsInfinity = true, .placesValues = true});
    table.add("Square", [](const Call& call) { return call.input(0) * call.input(0); }, elementwise(formulas::square));
}

} // namespace tensorscope::tensorflow
