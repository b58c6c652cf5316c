#include "core/cpu/Arithmetic.h"
#include "core/cpu/InPlaceChain.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Product.h"
#include "core/cpu/onednn/OneDnn.h"
#include "core/cpu/panels/Blocks.h"

#include <algorithm>

namespace tensorscope::cpu {
namespace {

/// Whether the matrices are dense along one axis, with lines that do not overlap.
bool hasDenseLines(const Tensor& x, std::size_t along, std::size_t across)
{
    return (x.shape()[along] == 1 || x.strides()[along] == 1)
        && (x.shape()[across] == 1 || x.strides()[across] >= x.shape()[along]);
}

/// The tensor in a type and layout that multiply() takes. Matrices that are repeated stay so.
Tensor multipliable(const Tensor& x, DType dtype, const Workspace& work)
{
    const auto rows = x.rank() - 2;
    if (x.dtype() == dtype && (hasDenseLines(x, rows + 1, rows) || hasDenseLines(x, rows, rows + 1)))
        return x;
    auto distinct = x.shape();
    for (std::size_t axis = 0; axis < rows; ++axis)
        distinct[axis] = x.strides()[axis] == 0 ? 1 : distinct[axis];
    const auto copy = work.copy(region(x, Shape(x.rank()), distinct), dtype, rowMajor(x.rank()));
    auto strides = copy.strides();
    for (std::size_t axis = 0; axis < rows; ++axis)
        strides[axis] = distinct[axis] == 1 ? 0 : strides[axis];
    return {copy.buffer(), {dtype, x.shape()}, std::move(strides), 0};
}

template <typename T>
Matrix<const T> matrixOf(const Tensor& x, std::int64_t index)
{
    const auto rows = x.rank() - 2;
    const T* elements = elementsOf<T>(x);
    for (auto axis = rows; axis-- > 0; index /= x.shape()[axis])
        elements += index % x.shape()[axis] * x.strides()[axis];
    const bool transposed = !hasDenseLines(x, rows + 1, rows);
    const auto along = transposed ? rows : rows + 1;
    const auto across = transposed ? rows + 1 : rows;
    return {elements, x.shape()[across] == 1 ? x.shape()[along] : x.strides()[across], transposed};
}

template <typename T>
Product<T> productOf(const Tensor& a, const Tensor& b, const Tensor& result, std::int64_t index)
{
    const auto m = a.size(-2);
    const auto n = b.size(-1);
    return {m, n, a.size(-1), matrixOf<T>(a, index), matrixOf<T>(b, index), {elementsOf<T>(result) + index * m * n, n}};
}

template <typename T>
void multiplyAll(const Tensor& a, const Tensor& b, const Tensor& result, Workspace& work)
{
    const auto m = a.size(-2);
    const auto n = b.size(-1);
    const auto k = a.size(-1);
    const auto count = result.size() / (m * n);
    const auto multiplySome = [&](std::int64_t begin, std::int64_t end) {
        for (auto i = begin; i < end; ++i)
            multiply(productOf<T>(a, b, result, i));
    };
    const bool oneThreadEach = count >= threadCount();
    if constexpr (std::is_same_v<T, float>) {
        const ThreadLimit limit(oneThreadEach ? 1 : threadCount());
        if (!panels::suits(m, n))
            work.oneDnn.rehearse(productOf<T>(a, b, result, 0), work);
    }
    if (oneThreadEach)
        parallelFor(count, m * n * k, multiplySome);
    else
        multiplySome(0, count);
}

bool isOneMatrix(const Tensor& x)
{
    for (std::size_t axis = 0; axis + 2 < x.rank(); ++axis) {
        if (x.shape()[axis] > 1 && x.strides()[axis] != 0)
            return false;
    }
    return true;
}

/// The rows of all the matrices of a row-major tensor, as one matrix.
Tensor stacked(const Tensor& x)
{
    return {x.buffer(), {x.dtype(), {x.size() / x.size(-1), x.size(-1)}}, {x.size(-1), 1}, x.offset()};
}

Tensor firstMatrix(const Tensor& x)
{
    const auto& strides = x.strides();
    return {x.buffer(), {x.dtype(), {x.size(-2), x.size(-1)}}, {strides.end() - 2, strides.end()}, x.offset()};
}

} // namespace

Tensor compute(const primitive::MatMul& /*kernel*/, Inputs inputs, const TensorType& type, Workspace& work,
    const InPlaceChain* epilogue)
{
    const auto dtype = isFloating(type.dtype) ? computeType(type.dtype) : DType::UInt64;
    const auto order = rowMajor(type.shape.size());
    auto result = work.allocate({dtype, type.shape}, order);
    auto a = multipliable(inputs[0], dtype, work);
    auto b = multipliable(inputs[1], dtype, work);
    const bool isWeight = isOneMatrix(b) && b.buffer()->isConstant();
    if (isWeight || (isOneMatrix(b) && isDense(a, order))) {
        a = stacked(work.dense(a, dtype, order));
        b = firstMatrix(b);
    }
    if (epilogue != nullptr && a.rank() == 2 && panels::suits(a.size(0), b.size(1))) {
        panels::multiply(productOf<float>(a, b, result, 0), nullptr, epilogue);
        return result;
    }
    if (dtype == DType::UInt64)
        multiplyAll<std::uint64_t>(a, b, result, work);
    else if (dtype == DType::Float64)
        multiplyAll<double>(a, b, result, work);
    else if (isWeight && isThin(a.size(0), b.size(1)))
        multiplyThin(productOf<float>(a, b, result, 0));
    else
        multiplyAll<float>(a, b, result, work);
    if (epilogue != nullptr)
        epilogue->applyToAll(result);
    return work.narrowed(result, type.dtype);
}

} // namespace tensorscope::cpu
