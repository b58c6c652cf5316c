#include "core/operators/tflite/Families.h"

#include <cmath>

namespace tensorscope::tflite {
namespace {

/// The two inputs of a sum, in steps of one size: twice the larger scale, over 2^shift.
struct CommonSteps {
    CommonSteps(const Call& call, int shift)
        : a(inputEncoding(call, 0)), b(inputEncoding(call, 1)), factor(std::ldexp(1, shift)),
          unit(2 * static_cast<double>(std::max(a.scale, b.scale)))
    {
    }

    Tensor of(const Encoding& input, const Tensor& x) const
    {
        return scaled(input.steps(x) * factor, Multiplier(input.scale / unit));
    }

    Encoding a;
    Encoding b;
    double factor;
    double unit;
};

Tensor integerSum(BinaryOp op, const Call& call)
{
    const auto y = outputEncoding(call);
    const CommonSteps steps(call, y.dtype == DType::Int16 ? 15 : 20);
    const auto isPower = [](const Encoding& each) {
        return std::exp2(std::round(std::log2(each.scale))) == each.scale;
    };
    const bool onlyShifts = y.dtype == DType::Int16 && call.attribute("pot_scale_int16", true) && isPower(steps.a)
        && isPower(steps.b) && isPower(y) && std::max(steps.a.scale, steps.b.scale) == y.scale;
    return combined(call, [&](const Tensor& a, const Tensor& b) {
        if (onlyShifts) {
            return storedOutput(call,
                binary(op, roundedShift(a, std::log2(y.scale / steps.a.scale)),
                    roundedShift(b, std::log2(y.scale / steps.b.scale))));
        }
        const auto total = binary(op, steps.of(steps.a, a), steps.of(steps.b, b));
        return storedOutput(call, scaled(total, Multiplier(steps.unit / (steps.factor * y.scale))));
    });
}

Tensor integerSquaredDifference(const Call& call)
{
    const auto y = outputEncoding(call);
    const CommonSteps steps(call, y.dtype == DType::Int16 ? 0 : 7);
    const Multiplier multiplier(steps.unit * steps.unit / (steps.factor * steps.factor * y.scale));
    return combined(call, [&](const Tensor& a, const Tensor& b) {
        const auto difference = steps.of(steps.a, a) - steps.of(steps.b, b);
        return y.stored(scaled(difference * difference, multiplier));
    });
}

Tensor integerMultiplication(const Call& call)
{
    const auto left = inputEncoding(call, 0);
    const auto right = inputEncoding(call, 1);
    const Multiplier multiplier(double{left.scale} * right.scale / outputEncoding(call).scale);
    return combined(call, [&](const Tensor& a, const Tensor& b) {
        return storedOutput(call, scaled(left.steps(a) * right.steps(b), multiplier));
    });
}

Tensor integerDivision(const Call& call)
{
    const auto left = inputEncoding(call, 0);
    const auto right = inputEncoding(call, 1);
    const Multiplier multiplier(left.scale / (right.scale * outputEncoding(call).scale));
    return combined(call, [&](const Tensor& a, const Tensor& b) {
        const auto divisor = right.steps(b);
        const auto dividend = left.steps(a) * sign(divisor);
        const auto inverse = fixedReciprocal(maximum(abs(divisor), 1), 31);
        const auto spare = 31 - bitLength(where(less(dividend, 0), -dividend - 1, dividend));
        const auto quotient = highProduct(shiftedLeft(dividend, spare), inverse.fraction);
        const auto shift = spare - inverse.exponent - static_cast<double>(multiplier.exponent);
        return storedOutput(
            call, roundedShift(highProduct(quotient, static_cast<double>(multiplier.fraction)), clip(shift, 0, 62)));
    });
}

Tensor integerComparison(const Compute& compare, const Call& call)
{
    const auto comparable = [&](int input, const Tensor& x) {
        const auto encoding = inputEncoding(call, input);
        return scaled(encoding.steps(x) * 256, Multiplier(encoding.scale));
    };
    return computedWith(compare, call, std::array{comparable(0, call.input(0)), comparable(1, call.input(1))})[0];
}

using Names = std::pair<const char*, const char*>;

constexpr Names unquantised[]{{"ADD_N", "AddN"}, {"ATAN2", "Atan2"}, {"BITWISE_XOR", "BitwiseXor"}, {"CEIL", "Ceil"},
    {"COS", "Cos"}, {"FLOOR", "Floor"}, {"FLOOR_DIV", "FloorDiv"}, {"FLOOR_MOD", "FloorMod"},
    {"LOGICAL_AND", "LogicalAnd"}, {"LOGICAL_NOT", "LogicalNot"}, {"LOGICAL_OR", "LogicalOr"}, {"NEG", "Neg"},
    {"POW", "Pow"}, {"ROUND", "Round"}, {"SIGN", "Sign"}, {"SIN", "Sin"}, {"SQUARE", "Square"}};

constexpr Names comparisons[]{{"EQUAL", "Equal"}, {"GREATER", "Greater"}, {"GREATER_EQUAL", "GreaterEqual"},
    {"LESS", "Less"}, {"LESS_EQUAL", "LessEqual"}, {"NOT_EQUAL", "NotEqual"}};

} // namespace

void addArithmetic(Table& table)
{
    for (const auto& [name, op] : unquantised)
        table.adopt(name, op);
    for (const auto& [name, op] : comparisons) {
        table.adopt(name, op,
            [compare = table.inTensorFlow(op).compute](const Call& call) { return integerComparison(compare, call); });
    }
    const auto add = [&](const char* name, BinaryOp op, const Compute& onIntegers) {
        table.add(
            name,
            [op](const Call& call) { return withFusedActivation(call, binary(op, call.input(0), call.input(1))); },
            elementwise(op), onIntegers);
    };
    add("ADD", BinaryOp::Add, [](const Call& call) { return integerSum(BinaryOp::Add, call); });
    add("DIV", BinaryOp::Divide, integerDivision);
    add("MUL", BinaryOp::Multiply, integerMultiplication);
    add("SUB", BinaryOp::Subtract, [](const Call& call) { return integerSum(BinaryOp::Subtract, call); });
    table.adopt("SQUARED_DIFFERENCE", "SquaredDifference", integerSquaredDifference);
    table.adoptForAllTypes("MAXIMUM", "Maximum");
    table.adoptForAllTypes("MINIMUM", "Minimum");
    table.adoptForAllTypes("SELECT", "Select", false);
    table.adoptForAllTypes("SELECT_V2", "SelectV2", false);
    table.add("RIGHT_SHIFT", [](const Call& call) { return shiftedRight(call.input(0), call.input(1)); },
        {.kind = OpKind::Elementwise, .mapsFloats = false});
    const auto converted = [](const Call& call) { return cast(call.input(0), outputType(call)); };
    table.add("CAST", converted, {.kind = OpKind::Cast}, converted);
}

} // namespace tensorscope::tflite
