#include "core/autodiff/RuleFamilies.h"

#include <algorithm>
#include <numbers>

namespace tensorscope::autodiff {
namespace {

/// An exponent less one, but 0 for 0. One number stays one number, for which backends have quick powers.
Tensor lowered(const Tensor& exponent)
{
    auto b = exponent;
    if (!b.node() && std::ranges::all_of(b.strides(), [](auto stride) { return stride == 0; }))
        b = Tensor(b.buffer(), {b.dtype(), {}}, {}, b.offset());
    return where(equal(b, 0), 0, b - 1);
}

} // namespace

Tensor rule(const primitive::Unary& function, const Site& at)
{
    using std::numbers::inv_sqrtpi;
    using std::numbers::sqrt2;
    const auto& x = at.x();
    const auto& y = at.y;
    const auto& g = at.g;
    // clang-format off
    switch (function.op) {
    case UnaryOp::Negate: return -g;
    case UnaryOp::Abs: return g * sign(x);
    case UnaryOp::Relu: return gate(g, y, 0);
    case UnaryOp::Reciprocal: return -g * y * y;
    case UnaryOp::Sqrt: return g / (2 * y);
    case UnaryOp::Exp: return g * y;
    case UnaryOp::Log: return g / x;
    case UnaryOp::Erf: return g * exp(-x * x) * (2 * inv_sqrtpi);
    case UnaryOp::Sigmoid: return g * y * (1 - y);
    case UnaryOp::Softplus: return g * sigmoid(x);
    case UnaryOp::Gelu:
        return g * multiplyAdd(x * exp(x * x * -0.5), inv_sqrtpi / sqrt2, multiplyAdd(erf(x / sqrt2), 0.5, 0.5));
    case UnaryOp::Sin: return g * unary(UnaryOp::Cos, x);
    case UnaryOp::Cos: return -g * unary(UnaryOp::Sin, x);
    case UnaryOp::Tan: return g * multiplyAdd(y, y, 1);
    case UnaryOp::Asin: return g / sqrt(1 - x * x);
    case UnaryOp::Acos: return -g / sqrt(1 - x * x);
    case UnaryOp::Atan: return g / multiplyAdd(x, x, 1);
    case UnaryOp::Sinh: return g * unary(UnaryOp::Cosh, x);
    case UnaryOp::Cosh: return g * unary(UnaryOp::Sinh, x);
    case UnaryOp::Tanh: return g * (1 - y * y);
    case UnaryOp::Asinh: return g / sqrt(multiplyAdd(x, x, 1));
    case UnaryOp::Acosh: return g / sqrt(multiplyAdd(x, x, -1));
    case UnaryOp::Atanh: return g / (1 - x * x);
    default: return fullLike(x, 0);
    }
    // clang-format on
}

Tensor rule(const primitive::Binary& function, const Site& at)
{
    const auto& a = at.inputs[0];
    const auto& b = at.inputs[1];
    const auto& other = at.inputs[1 - at.slot];
    const auto& g = at.g;
    const bool first = at.slot == 0;
    switch (function.op) {
    case BinaryOp::Add:
        return g;
    case BinaryOp::Subtract:
        return first ? g : -g;
    case BinaryOp::Multiply:
        return g * other;
    case BinaryOp::Divide:
        return first ? g / b : -g * (at.y / b);
    case BinaryOp::Modulo:
    case BinaryOp::Remainder:
        return first ? g : g * unary(UnaryOp::Round, (at.y - a) / b);
    case BinaryOp::Power:
        // x⁰ is constant, and so is 0ᵇ; the general forms would give 0 × ∞.
        return first ? g * b * pow(a, lowered(b)) : g * at.y * log(where(equal(a, 0), 1, a));
    case BinaryOp::Maximum:
    case BinaryOp::Minimum: {
        const auto loses = function.op == BinaryOp::Maximum ? less(at.x(), other) : less(other, at.x());
        return where(loses, 0, where(equal(a, b), g * 0.5, g));
    }
    default:
        return fullLike(a, 0);
    }
}

Tensor rule(const primitive::Ternary& function, const Site& at)
{
    const auto& a = at.inputs[0];
    const auto& b = at.inputs[1];
    const auto& c = at.inputs[2];
    if (function.op == TernaryOp::Select)
        return at.slot == 1 ? where(a, at.g, 0) : where(a, 0, at.g);
    if (function.op == TernaryOp::MultiplyAdd)
        return at.slot == 2 ? at.g : at.g * at.inputs[1 - at.slot];
    if (function.op == TernaryOp::Gate)
        return at.slot == 0 ? gate(at.g, b, c) : fullLike(b, 0);
    // A value that lies on a bound counts as clamped, as for ReLU and ReLU6.
    if (at.slot == 0)
        return gate(gate(at.g, a, b), c, a);
    return at.slot == 1 ? where(lessEqual(a, b), gate(at.g, c, b), 0) : where(lessEqual(c, at.y), at.g, 0);
}

} // namespace tensorscope::autodiff
