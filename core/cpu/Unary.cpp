#include "core/cpu/Elementwise.h"
#include "core/cpu/Functions.h"

namespace tensorscope::cpu {
namespace {

template <std::floating_point T>
Loop specialLoop(UnaryOp op)
{
    switch (op) {
    case UnaryOp::Negate:
        return loopOf<T>([](T x) { return -x; });
    case UnaryOp::Reciprocal:
        return loopOf<T>([](T x) { return 1 / x; });
    case UnaryOp::Abs:
        return loopOf<T>([](T x) { return std::abs(x); });
    case UnaryOp::IsNan:
        return loopOf<T>([](T x) { return std::isnan(x); });
    case UnaryOp::IsInf:
        return loopOf<T>([](T x) { return std::isinf(x); });
    case UnaryOp::Floor:
        return loopOf<T>([](T x) { return std::floor(x); });
    case UnaryOp::Ceil:
        return loopOf<T>([](T x) { return std::ceil(x); });
    case UnaryOp::Round:
        return loopOf<T>([](T x) { return std::nearbyint(x); });
    case UnaryOp::Sqrt:
        return loopOf<T>([](T x) { return std::sqrt(x); });
    case UnaryOp::Exp:
        return loopOf<T>([](T x) { return functions::exp(x); });
    case UnaryOp::Erf:
        return loopOf<T>([](T x) { return functions::erf(x); });
    case UnaryOp::Sigmoid:
        return loopOf<T>([](T x) { return functions::sigmoid(x); });
    case UnaryOp::Gelu:
        return loopOf<T>([](T x) { return functions::gelu(x); });
    case UnaryOp::Tanh:
        return loopOf<T>([](T x) { return functions::tanh(x); });
    case UnaryOp::Softplus:
        return scalarLoopOf<T>([](T x) { return functions::softplus(x); });
    case UnaryOp::Log:
        return scalarLoopOf<T>([](T x) { return std::log(x); });
    case UnaryOp::Sin:
        return scalarLoopOf<T>([](T x) { return std::sin(x); });
    case UnaryOp::Cos:
        return scalarLoopOf<T>([](T x) { return std::cos(x); });
    case UnaryOp::Tan:
        return scalarLoopOf<T>([](T x) { return std::tan(x); });
    case UnaryOp::Asin:
        return scalarLoopOf<T>([](T x) { return std::asin(x); });
    case UnaryOp::Acos:
        return scalarLoopOf<T>([](T x) { return std::acos(x); });
    case UnaryOp::Atan:
        return scalarLoopOf<T>([](T x) { return std::atan(x); });
    case UnaryOp::Sinh:
        return scalarLoopOf<T>([](T x) { return std::sinh(x); });
    case UnaryOp::Cosh:
        return scalarLoopOf<T>([](T x) { return std::cosh(x); });
    case UnaryOp::Asinh:
        return scalarLoopOf<T>([](T x) { return std::asinh(x); });
    case UnaryOp::Acosh:
        return scalarLoopOf<T>([](T x) { return std::acosh(x); });
    case UnaryOp::Atanh:
        return scalarLoopOf<T>([](T x) { return std::atanh(x); });
    default:
        return {};
    }
}

template <std::integral T>
Loop specialLoop(UnaryOp op)
{
    switch (op) {
    case UnaryOp::Negate:
        return loopOf<T>([](T x) { return minus(T{0}, x); });
    case UnaryOp::Abs:
        return loopOf<T>([](T x) { return x > 0 ? x : minus(T{0}, x); });
    case UnaryOp::Not:
        return loopOf<T>([](T x) { return ~x; });
    default:
        return {};
    }
}

template <typename T>
Loop unaryLoop(UnaryOp op, DType dtype)
{
    if (op == UnaryOp::Not && dtype == DType::Bool)
        return loopOf<bool>([](bool x) { return !x; });
    if (op == UnaryOp::Relu)
        return loopOf<T>([](T x) { return x <= 0 ? T{0} : x; });
    if (op == UnaryOp::Sign)
        return loopOf<T>([](T x) { return isNan(x) ? x : T(x > 0) - T(T{0} > x); });
    return specialLoop<T>(op);
}

} // namespace

Loop loopFor(UnaryOp op, DType dtype)
{
    return withComputeType(dtype, [&]<typename T>(T) { return unaryLoop<T>(op, dtype); });
}

Tensor compute(const primitive::Unary& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    return applyLoop(loopFor(kernel.op, inputs[0].dtype()), inputs, type, work);
}

} // namespace tensorscope::cpu
