#pragma once

#include "core/tensor/Tensor.h"

namespace tensorscope {

/// A tensor, or a number that takes the type of the tensor beside it. A fraction makes integers float32.
/// Only for parameters: it refers to its tensor.
class Operand {
public:
    Operand(const Tensor& tensor) : m_tensor(&tensor) {}
    Operand(double number) : m_number(number) {}

    /// Null for a number.
    const Tensor* tensor() const { return m_tensor; }
    double number() const { return m_number; }

private:
    const Tensor* m_tensor = nullptr;
    double m_number = 0;
};

/// Any elementwise function of one tensor. The floating ones make integers float32.
Tensor unary(UnaryOp op, const Tensor& x);
/// Any elementwise function of two operands, of which at least one is a tensor.
Tensor binary(BinaryOp op, Operand a, Operand b);
/// a where the condition is true (not zero), else b.
Tensor where(const Tensor& condition, Operand a, Operand b);
/// a * b + c in one pass.
Tensor multiplyAdd(const Tensor& a, Operand b, Operand c);
/// min(max(x, low), high).
Tensor clip(const Tensor& x, Operand low, Operand high);
/// 0 where a <= b, else x, in one pass: how a gradient goes through a threshold.
Tensor gate(const Tensor& x, Operand a, Operand b);

// clang-format off
inline Tensor operator-(const Tensor& x) { return unary(UnaryOp::Negate, x); }
inline Tensor abs(const Tensor& x) { return unary(UnaryOp::Abs, x); }
inline Tensor sign(const Tensor& x) { return unary(UnaryOp::Sign, x); }
inline Tensor relu(const Tensor& x) { return unary(UnaryOp::Relu, x); }
inline Tensor floor(const Tensor& x) { return unary(UnaryOp::Floor, x); }
inline Tensor sqrt(const Tensor& x) { return unary(UnaryOp::Sqrt, x); }
inline Tensor exp(const Tensor& x) { return unary(UnaryOp::Exp, x); }
inline Tensor log(const Tensor& x) { return unary(UnaryOp::Log, x); }
inline Tensor erf(const Tensor& x) { return unary(UnaryOp::Erf, x); }
inline Tensor tanh(const Tensor& x) { return unary(UnaryOp::Tanh, x); }
inline Tensor sigmoid(const Tensor& x) { return unary(UnaryOp::Sigmoid, x); }
inline Tensor reciprocal(const Tensor& x) { return unary(UnaryOp::Reciprocal, x); }

inline Tensor operator+(Operand a, Operand b) { return binary(BinaryOp::Add, a, b); }
inline Tensor operator-(Operand a, Operand b) { return binary(BinaryOp::Subtract, a, b); }
inline Tensor operator*(Operand a, Operand b) { return binary(BinaryOp::Multiply, a, b); }
inline Tensor operator/(Operand a, Operand b) { return binary(BinaryOp::Divide, a, b); }
inline Tensor pow(const Tensor& a, Operand b) { return binary(BinaryOp::Power, a, b); }
inline Tensor maximum(Operand a, Operand b) { return binary(BinaryOp::Maximum, a, b); }
inline Tensor minimum(Operand a, Operand b) { return binary(BinaryOp::Minimum, a, b); }
inline Tensor equal(Operand a, Operand b) { return binary(BinaryOp::Equal, a, b); }
inline Tensor less(Operand a, Operand b) { return binary(BinaryOp::Less, a, b); }
inline Tensor lessEqual(Operand a, Operand b) { return binary(BinaryOp::LessEqual, a, b); }
inline Tensor greater(Operand a, Operand b) { return binary(BinaryOp::Less, b, a); }
inline Tensor greaterEqual(Operand a, Operand b) { return binary(BinaryOp::LessEqual, b, a); }
// clang-format on

} // namespace tensorscope
