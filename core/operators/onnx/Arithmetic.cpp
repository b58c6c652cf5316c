#include "core/graph/OnnxTypes.h"
#include "core/operators/onnx/Arguments.h"
#include "core/operators/onnx/Families.h"
#include "core/operators/onnx/LowBitRounding.h"

#include <limits>

namespace tensorscope::onnx {
namespace {

/// Before version 7, the second input could be aligned with any axis of the first.
Tensor secondOperand(const Call& call)
{
    const auto& b = call.input(1);
    if (call.version() >= 7 || !call.attribute("broadcast", false) || !call.hasAttribute("axis") || b.size() == 1)
        return b;
    const auto rank = call.input(0).rank();
    return alignedAt(b, resolveAxis(call.required<std::int64_t>("axis"), rank), rank);
}

Tensor power(const Call& call)
{
    const auto& base = call.input(0);
    const auto exponent = secondOperand(call);
    const bool needsDouble = !isFloating(base.dtype()) && isFloating(exponent.dtype());
    return cast(pow(needsDouble ? cast(base, DType::Float64) : base, exponent), base.dtype());
}

Tensor modulo(const Call& call)
{
    return binary(call.attribute("fmod", false) ? BinaryOp::Remainder : BinaryOp::Modulo, call.input(0), call.input(1));
}

Tensor bitShift(const Call& call)
{
    const bool left = choice(call, "direction", {"LEFT", "RIGHT"}) == "LEFT";
    return binary(left ? BinaryOp::ShiftLeft : BinaryOp::ShiftRight, call.input(0), call.input(1));
}

/// The same bytes, seen as another type.
Tensor castTo(const Call& call)
{
    const auto* lowBits = lowBitTarget(call, "to");
    return lowBits != nullptr ? castToLowBits(call, call.input(0), *lowBits)
                              : cast(call.input(0), typeAttribute(call, "to"));
}

Tensor castLike(const Call& call)
{
    const auto* lowBits = lowBitTypeOf(call.layer());
    return lowBits != nullptr ? castToLowBits(call, call.input(0), *lowBits)
                              : cast(call.input(0), call.input(1).dtype());
}

void noteLowBitCast(const Layer& layer, Traits& traits)
{
    const auto target = attributeIn<std::int64_t>(layer.attributes, "to").value_or(0);
    if (lowBitTypeOf(layer) != nullptr || lowBitTypeNamed(elementTypeName(target)) != nullptr) {
        traits.withoutGradient = isRounded;
        traits.quantises = true;
    }
}

Tensor bitCast(const Call& call)
{
    if (const auto* lowBits = lowBitTypeOf(call.layer()))
        throw Unsupported(fmt::format("the type {} is not supported", lowBits->name));
    const auto& x = call.input(0);
    const auto dtype = typeAttribute(call, "to");
    if (sizeOf(dtype) != sizeOf(x.dtype()))
        fail("{} and {} do not have the same number of bits", nameOf(x.dtype()), nameOf(dtype));
    // A bool must be 0 or 1.
    const auto seen = dtype == DType::Bool ? DType::UInt8 : dtype;
    return cast(Tensor(x.buffer(), {seen, x.shape()}, x.strides(), x.offset()), dtype);
}

Tensor combineAll(BinaryOp op, const Call& call)
{
    auto result = call.input(0);
    for (std::size_t i = 1; i < call.inputs().size(); ++i)
        result = binary(op, result, call.input(i));
    return result;
}

Tensor meanOfAll(const Call& call)
{
    return combineAll(BinaryOp::Add, call) / static_cast<double>(call.inputs().size());
}

Tensor clipped(const Call& call)
{
    const auto& x = call.input(0);
    if (call.version() < 11) {
        constexpr double most = std::numeric_limits<float>::max();
        return cast(clip(x, call.attribute("min", -most), call.attribute("max", most)), x.dtype());
    }
    if (call.hasInput(1) && call.hasInput(2))
        return clip(x, call.input(1), call.input(2));
    if (call.hasInput(1))
        return maximum(x, call.input(1));
    return call.hasInput(2) ? minimum(x, call.input(2)) : x;
}

Tensor isInfinite(const Call& call)
{
    const auto& x = call.input(0);
    auto result = unary(UnaryOp::IsInf, x);
    if (!call.attribute("detect_negative", true))
        result = binary(BinaryOp::And, result, greater(x, 0));
    if (!call.attribute("detect_positive", true))
        result = binary(BinaryOp::And, result, less(x, 0));
    return result;
}

constexpr std::pair<const char*, UnaryOp> unaries[]{{"Abs", UnaryOp::Abs}, {"Acos", UnaryOp::Acos},
    {"Acosh", UnaryOp::Acosh}, {"Asin", UnaryOp::Asin}, {"Asinh", UnaryOp::Asinh}, {"Atan", UnaryOp::Atan},
    {"Atanh", UnaryOp::Atanh}, {"BitwiseNot", UnaryOp::Not}, {"Ceil", UnaryOp::Ceil}, {"Cos", UnaryOp::Cos},
    {"Cosh", UnaryOp::Cosh}, {"Erf", UnaryOp::Erf}, {"Exp", UnaryOp::Exp}, {"Floor", UnaryOp::Floor},
    {"IsNaN", UnaryOp::IsNan}, {"Log", UnaryOp::Log}, {"Neg", UnaryOp::Negate}, {"Not", UnaryOp::Not},
    {"Reciprocal", UnaryOp::Reciprocal}, {"Relu", UnaryOp::Relu}, {"Round", UnaryOp::Round},
    {"Sigmoid", UnaryOp::Sigmoid}, {"Sign", UnaryOp::Sign}, {"Sin", UnaryOp::Sin}, {"Sinh", UnaryOp::Sinh},
    {"Softplus", UnaryOp::Softplus}, {"Sqrt", UnaryOp::Sqrt}, {"Tan", UnaryOp::Tan}, {"Tanh", UnaryOp::Tanh}};

constexpr std::pair<const char*, BinaryOp> binaries[]{{"Add", BinaryOp::Add}, {"And", BinaryOp::And},
    {"BitwiseAnd", BinaryOp::And}, {"BitwiseOr", BinaryOp::Or}, {"BitwiseXor", BinaryOp::Xor},
    {"Div", BinaryOp::Divide}, {"Equal", BinaryOp::Equal}, {"Less", BinaryOp::Less},
    {"LessOrEqual", BinaryOp::LessEqual}, {"Mul", BinaryOp::Multiply}, {"Or", BinaryOp::Or},
    {"Sub", BinaryOp::Subtract}, {"Xor", BinaryOp::Xor}};

} // namespace

void addArithmetic(Table& table)
{
    for (const auto& [name, op] : unaries)
        table.add(name, [op = op](const Call& call) { return unary(op, call.input(0)); }, elementwise(op));
    for (const auto& [name, op] : binaries)
        table.add(
            name, [op = op](const Call& call) { return binary(op, call.input(0), secondOperand(call)); },
            elementwise(op));
    table.add("BitCast", bitCast, {.withoutGradient = "it reads bits, not numbers"});
    table.add("BitShift", bitShift, {.kind = OpKind::Elementwise, .mapsFloats = false});
    table.add("Cast", castTo, {.kind = OpKind::Cast, .refine = noteLowBitCast});
    table.add("CastLike", castLike, {.kind = OpKind::Cast, .refine = noteLowBitCast});
    table.add("Clip", clipped,
        {.kind = OpKind::Elementwise,
            .activation = Activation::Rectifier,
            .takesSettings = true,
            .absorbsInfinity = true});
    table.add(
        "Greater", [](const Call& call) { return greater(call.input(0), secondOperand(call)); },
        elementwise(BinaryOp::Less));
    table.add(
        "GreaterOrEqual", [](const Call& call) { return greaterEqual(call.input(0), call.input(1)); },
        elementwise(BinaryOp::LessEqual));
    table.add("IsInf", isInfinite, elementwise(UnaryOp::IsInf));
    table.add(
        "Max", [](const Call& call) { return combineAll(BinaryOp::Maximum, call); }, elementwise(BinaryOp::Maximum));
    table.add("Mean", meanOfAll, elementwise(formulas::mean));
    table.add(
        "Min", [](const Call& call) { return combineAll(BinaryOp::Minimum, call); }, elementwise(BinaryOp::Minimum));
    table.add("Mod", modulo, elementwise(BinaryOp::Modulo));
    table.add("Pow", power, elementwise(BinaryOp::Power));
    table.add("Sum", [](const Call& call) { return combineAll(BinaryOp::Add, call); }, elementwise(formulas::sum));
    table.add("Where", [](const Call& call) { return where(call.input(0), call.input(1), call.input(2)); },
        {.kind = OpKind::Elementwise, .absorbsInfinity = true, .placesValues = true});
}

} // namespace tensorscope::onnx
