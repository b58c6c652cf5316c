#include "core/cpu/Elementwise.h"

#include <algorithm>

namespace tensorscope::cpu {
namespace {

template <typename T>
bool isMinusOne(T x)
{
    return std::is_signed_v<T> && x == T(-1);
}

template <typename T>
T quotient(T a, T b)
{
    if constexpr (std::is_integral_v<T>) {
        if (b == 0)
            return 0;
        if (isMinusOne(b)) // the lowest value would trap
            return minus(T{0}, a);
    }
    return a / b;
}

template <typename T>
T truncatedRemainder(T a, T b)
{
    if constexpr (std::is_integral_v<T>)
        return b == 0 || isMinusOne(b) ? 0 : a % b;
    else
        return std::fmod(a, b);
}

template <typename T>
T flooredRemainder(T a, T b)
{
    const T rest = truncatedRemainder(a, b);
    return rest != 0 && (rest > 0) != (b > 0) ? rest + b : rest;
}

template <std::integral T>
T integerPower(T base, T exponent)
{
    if (std::cmp_less(exponent, 0)) {
        if (base != 1 && !isMinusOne(base))
            return 0;
        exponent &= 1;
    }
    T result = 1;
    for (; exponent != 0; exponent >>= 1) {
        result = exponent & 1 ? times(result, base) : result;
        base = times(base, base);
    }
    return result;
}

template <std::integral T>
T shiftedRight(T a, T count)
{
    if (static_cast<std::uint64_t>(count) < 64)
        return a >> count;
    return std::cmp_less(a, 0) ? T(-1) : 0;
}

template <std::integral T>
Loop specialLoop(BinaryOp op)
{
    switch (op) {
    case BinaryOp::Power:
        return loopOf<T, T>([](T a, T b) { return integerPower(a, b); });
    case BinaryOp::And:
        return loopOf<T, T>(std::bit_and<T>{});
    case BinaryOp::Or:
        return loopOf<T, T>(std::bit_or<T>{});
    case BinaryOp::Xor:
        return loopOf<T, T>(std::bit_xor<T>{});
    case BinaryOp::ShiftLeft:
        return loopOf<T, T>([](T a, T b) { return static_cast<std::uint64_t>(b) < 64 ? a << b : 0; });
    case BinaryOp::ShiftRight:
        return loopOf<T, T>([](T a, T b) { return shiftedRight(a, b); });
    default:
        return {};
    }
}

template <std::floating_point T>
Loop specialLoop(BinaryOp op)
{
    return op == BinaryOp::Power ? scalarLoopOf<T, T>([](T a, T b) { return std::pow(a, b); }) : Loop{};
}

template <typename T>
Loop binaryLoop(BinaryOp op)
{
    switch (op) {
    case BinaryOp::Add:
        return loopOf<T, T>(plus);
    case BinaryOp::Subtract:
        return loopOf<T, T>(minus);
    case BinaryOp::Multiply:
        return loopOf<T, T>(times);
    case BinaryOp::Divide:
        return loopOf<T, T>([](T a, T b) { return quotient(a, b); });
    case BinaryOp::Modulo:
        return scalarLoopOf<T, T>([](T a, T b) { return flooredRemainder(a, b); });
    case BinaryOp::Remainder:
        return scalarLoopOf<T, T>([](T a, T b) { return truncatedRemainder(a, b); });
    case BinaryOp::Maximum:
        return loopOf<T, T>(larger);
    case BinaryOp::Minimum:
        return loopOf<T, T>(smaller);
    case BinaryOp::Equal:
        return loopOf<T, T>(std::equal_to<T>{});
    case BinaryOp::Less:
        return loopOf<T, T>(std::less<T>{});
    case BinaryOp::LessEqual:
        return loopOf<T, T>(std::less_equal<T>{});
    default:
        return specialLoop<T>(op);
    }
}

/// Normalisations square and GELU cubes, and std::pow would be the slowest part of both.
std::optional<Loop> smallPowerLoop(const Tensor& exponent)
{
    if (exponent.dtype() != DType::Float32 || !isUniform(exponent))
        return {};
    if (*elementsOf<float>(exponent) == 1)
        return loopOf<float, float>([](float x, float) { return x; });
    if (*elementsOf<float>(exponent) == 2)
        return loopOf<float, float>([](float x, float) { return x * x; });
    if (*elementsOf<float>(exponent) == 3)
        return loopOf<float, float>([](float x, float) { return static_cast<float>(double{x} * x * x); });
    return {};
}

template <typename T>
Loop ternaryLoop(TernaryOp op)
{
    if (op == TernaryOp::Select)
        return loopOf<bool, T, T>([](bool condition, T a, T b) { return condition ? a : b; });
    if (op == TernaryOp::Gate)
        return loopOf<T, T, T>([](T x, T a, T b) { return a <= b ? T{0} : x; });
    if (op == TernaryOp::MultiplyAdd)
        return loopOf<T, T, T>([](T a, T b, T c) { return plus(times(a, b), c); });
    return loopOf<T, T, T>([](T x, T low, T high) { return smaller(larger(x, low), high); });
}

} // namespace

Loop loopFor(BinaryOp op, DType dtype, const Tensor& second)
{
    if (const auto loop = op == BinaryOp::Power ? smallPowerLoop(second) : std::nullopt)
        return *loop;
    return withComputeType(dtype, [&]<typename T>(T) { return binaryLoop<T>(op); });
}

Loop loopFor(TernaryOp op, DType dtype, const Tensor& second, const Tensor& third)
{
    const auto isNumber = [](const Tensor& bound) {
        return isUniform(bound) && !std::isnan(*elementsOf<float>(bound));
    };
    // Bounds that are not NaN take an instruction each.
    if (op == TernaryOp::Clamp && dtype == DType::Float32 && isNumber(second) && isNumber(third)) {
        return loopOf<float, float, float>([](float x, float low, float high) {
            const float raised = low > x ? low : x;
            return high < raised ? high : raised;
        });
    }
    return withComputeType(dtype, [&]<typename T>(T) { return ternaryLoop<T>(op); });
}

Tensor compute(const primitive::Binary& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    return applyLoop(loopFor(kernel.op, inputs[0].dtype(), inputs[1]), inputs, type, work);
}

Tensor compute(const primitive::Ternary& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    return applyLoop(loopFor(kernel.op, type.dtype, inputs[1], inputs[2]), inputs, type, work);
}

} // namespace tensorscope::cpu
