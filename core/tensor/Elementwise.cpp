#include "core/tensor/Elementwise.h"

#include "core/tensor/Apply.h"
#include "core/tensor/Error.h"
#include "core/tensor/Moves.h"
#include "core/tensor/Views.h"

#include <cmath>

namespace tensorscope {
namespace {

/// The type in which operands meet; nothing if all are numbers.
std::optional<DType> commonType(std::initializer_list<Operand> operands)
{
    std::optional<DType> type;
    for (const auto& operand : operands) {
        if (const auto* tensor = operand.tensor())
            type = type ? promote(*type, tensor->dtype()) : tensor->dtype();
    }
    for (const auto& operand : operands) {
        if (type && !isFloating(*type) && operand.number() != std::trunc(operand.number()))
            type = DType::Float32;
    }
    return type;
}

/// The operands as tensors of one type and shape on one backend. A condition takes part, but keeps its type.
std::vector<Tensor> aligned(std::initializer_list<Operand> operands, DType dtype, const Tensor& condition = {})
{
    Backend* backend = condition ? &condition.backend() : nullptr;
    Shape shape = condition.shape();
    for (const auto& operand : operands) {
        if (const auto* tensor = operand.tensor()) {
            backend = backend != nullptr ? &meetingPlace(*backend, tensor->backend()) : &tensor->backend();
            shape = broadcastShapes(shape, tensor->shape());
        }
    }
    std::vector<Tensor> tensors;
    tensors.reserve(3);
    if (condition)
        tensors.push_back(broadcastTo(condition, shape));
    for (const auto& operand : operands) {
        const auto* tensor = operand.tensor();
        // Moved before it is repeated, so that its gradient is summed on the device.
        tensors.push_back(tensor != nullptr ? broadcastTo(cast(*tensor, dtype).to(*backend), shape)
                                            : full(shape, operand.number(), dtype, *backend));
    }
    return tensors;
}

Tensor applyAligned(const Kernel& kernel, std::vector<Tensor> inputs, DType dtype)
{
    const TensorType result{dtype, inputs.front().shape()};
    return applyKernel(kernel, std::move(inputs), result);
}

DType numeric(DType type)
{
    return type == DType::Bool ? DType::Int64 : type;
}

} // namespace

Tensor unary(UnaryOp op, const Tensor& x)
{
    auto dtype = x.dtype();
    if (op == UnaryOp::Not) {
        if (isFloating(dtype))
            fail("cannot negate the bits of {}", nameOf(dtype));
    } else if (op == UnaryOp::IsNan || op == UnaryOp::IsInf) {
        return isFloating(dtype) ? applyAligned(primitive::Unary{op}, {x}, DType::Bool)
                                 : full(x.shape(), 0, DType::Bool, x.backend());
    } else if (op <= UnaryOp::Relu) {
        dtype = numeric(dtype);
    } else if (!isFloating(dtype)) {
        if (op <= UnaryOp::Round)
            return x;
        dtype = DType::Float32;
    }
    return applyAligned(primitive::Unary{op}, {cast(x, dtype)}, dtype);
}

Tensor binary(BinaryOp op, Operand a, Operand b)
{
    const auto common = commonType({a, b});
    if (!common)
        fail("one operand must be a tensor");
    auto dtype = *common;
    const bool compares = op >= BinaryOp::Equal;
    if (op >= BinaryOp::And && !compares && isFloating(dtype))
        fail("logical and bitwise operations need integers or bool, not {}", nameOf(dtype));
    if (dtype == DType::Bool && (op == BinaryOp::Maximum || op == BinaryOp::Minimum))
        op = op == BinaryOp::Maximum ? BinaryOp::Or : BinaryOp::And;
    if (op < BinaryOp::And || op == BinaryOp::ShiftLeft || op == BinaryOp::ShiftRight)
        dtype = numeric(dtype);
    return applyAligned(primitive::Binary{op}, aligned({a, b}, dtype), compares ? DType::Bool : dtype);
}

Tensor where(const Tensor& condition, Operand a, Operand b)
{
    const auto dtype = commonType({a, b}).value_or(DType::Float32);
    return applyAligned(
        primitive::Ternary{TernaryOp::Select}, aligned({a, b}, dtype, cast(condition, DType::Bool)), dtype);
}

Tensor multiplyAdd(const Tensor& a, Operand b, Operand c)
{
    const auto dtype = *commonType({a, b, c});
    if (!isFloating(dtype))
        return a * b + c;
    return applyAligned(primitive::Ternary{TernaryOp::MultiplyAdd}, aligned({a, b, c}, dtype), dtype);
}

Tensor gate(const Tensor& x, Operand a, Operand b)
{
    const auto dtype = *commonType({x, a, b});
    if (!isFloating(dtype))
        return where(lessEqual(a, b), 0, x);
    return applyAligned(primitive::Ternary{TernaryOp::Gate}, aligned({x, a, b}, dtype), dtype);
}

Tensor clip(const Tensor& x, Operand low, Operand high)
{
    const auto dtype = numeric(*commonType({x, low, high}));
    return applyAligned(primitive::Ternary{TernaryOp::Clamp}, aligned({x, low, high}, dtype), dtype);
}

} // namespace tensorscope
