#include "core/cpu/Arithmetic.h"
#include "core/cpu/Functions.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Vectorised.h"

#include <algorithm>
#include <numeric>

// The kernels that treat each line of a tensor by itself.
namespace tensorscope::cpu {
namespace {

/// How a tensor must lie for its lines to be dense, and how long they are.
struct Lines {
    Order order;
    std::int64_t length = 0;
};

Lines linesAlong(const Tensor& x, std::size_t axis)
{
    auto order = orderOf(x);
    std::erase(order, axis);
    order.push_back(axis);
    return {std::move(order), x.shape()[axis]};
}

/// Calls function(line, resultLine, length) for each line.
template <typename In, typename Out, typename Function>
Tensor mapLines(const Tensor& x, const Lines& lines, const TensorType& type, const Workspace& work, Function function)
{
    const auto source = work.dense(x, dtypeOf<In>(), lines.order);
    const auto result = work.allocate({dtypeOf<Out>(), type.shape}, lines.order);
    const auto count = x.size() / lines.length;
    const auto resultLength = result.size() / count;
    const In* in = elementsOf<In>(source);
    Out* out = elementsOf<Out>(result);
    parallelFor(count, 4 * lines.length, [&](std::int64_t begin, std::int64_t end) {
        for (auto line = begin; line < end; ++line)
            function(in + line * lines.length, out + line * resultLength, lines.length);
    });
    return work.narrowed(result, type.dtype);
}

template <typename T>
std::int64_t extremePosition(const primitive::ArgReduce& kernel, const T* x, std::int64_t length)
{
    const auto beats = [&](T a, T b) { return (kernel.largest ? a > b : a < b) || (isNan(a) && !isNan(b)); };
    std::int64_t best = 0;
    for (std::int64_t i = 1; i < length; ++i) {
        if (kernel.last ? !beats(x[best], x[i]) : beats(x[i], x[best]))
            best = i;
    }
    return best;
}

template <typename T>
void scanLine(ReduceOp op, const T* x, T* result, std::int64_t length)
{
    using Total = std::conditional_t<std::is_integral_v<T>, T, double>;
    Total total = op == ReduceOp::Product ? 1 : 0;
    for (std::int64_t i = 0; i < length; ++i) {
        total = op == ReduceOp::Product ? times(total, Total{x[i]}) : plus(total, Total{x[i]});
        result[i] = static_cast<T>(total);
    }
}

template <typename T>
void softmaxLine(bool logarithm, const T* x, T* result, std::int64_t length)
{
    // A NaN needs no care here: it reaches every result through the sum.
    const T largest = fold(length, bottom<T>, [=](auto i) { return x[i]; }, [](T a, T b) { return b > a ? b : a; });
#pragma omp simd
    for (std::int64_t i = 0; i < length; ++i)
        result[i] = functions::exp(x[i] - largest);
    const double total = sumOf(length, [=](auto i) { return result[i]; });
    if (logarithm) {
        const auto logTotal = static_cast<T>(std::log(total));
        for (std::int64_t i = 0; i < length; ++i)
            result[i] = (x[i] - largest) - logTotal;
    } else {
        const auto scale = static_cast<T>(1 / total);
        for (std::int64_t i = 0; i < length; ++i)
            result[i] *= scale;
    }
}

template <typename T>
void normalizeLine(const primitive::Normalize& kernel, const T* x, T* result, std::int64_t length)
{
    const auto count = static_cast<double>(length);
    const double mean = kernel.centred ? sumOf(length, [=](auto i) { return x[i]; }) / count : 0;
    const double variance = sumOf(length, [=](auto i) { return (x[i] - mean) * (x[i] - mean); }) / count;
    const double scale = 1 / std::sqrt(variance + kernel.epsilon);
#pragma omp simd
    for (std::int64_t i = 0; i < length; ++i)
        result[i] = static_cast<T>((x[i] - mean) * scale);
}

} // namespace

Tensor compute(const primitive::ArgReduce& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    return withComputeType(inputs[0].dtype(), [&]<typename T>(T) {
        return mapLines<T, std::int64_t>(inputs[0], linesAlong(inputs[0], kernel.axis), type, work,
            [&](const T* x, std::int64_t* result, auto length) { *result = extremePosition(kernel, x, length); });
    });
}

Tensor compute(const primitive::Scan& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    return withComputeType(type.dtype, [&]<typename T>(T) {
        return mapLines<T, T>(inputs[0], linesAlong(inputs[0], kernel.axis), type, work,
            [&](const T* x, T* result, auto length) { scanLine(kernel.op, x, result, length); });
    });
}

Tensor compute(const primitive::Sort& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    return withComputeType(inputs[0].dtype(), [&]<typename T>(T) {
        return mapLines<T, std::int64_t>(inputs[0], linesAlong(inputs[0], kernel.axis), type, work,
            [&](const T* x, std::int64_t* positions, auto length) {
                std::iota(positions, positions + length, std::int64_t{0});
                std::stable_sort(positions, positions + length, [&](std::int64_t a, std::int64_t b) {
                    return kernel.descending ? isAbove(x[a], x[b]) : isAbove(x[b], x[a]);
                });
            });
    });
}

Tensor compute(const primitive::Softmax& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    return withFloatingType(type.dtype, [&]<typename T>(T) {
        return mapLines<T, T>(
            inputs[0], linesAlong(inputs[0], kernel.axis), type, work, [kernel](const T* x, T* result, auto length) {
                vectorisedFor<T>([=] { softmaxLine(kernel.logarithm, x, result, length); });
            });
    });
}

Tensor compute(const primitive::Normalize& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    Lines lines{orderOf(inputs[0]), elementCount(std::span(type.shape).subspan(kernel.firstAxis))};
    std::ranges::stable_partition(lines.order, [&](std::size_t axis) { return axis < kernel.firstAxis; });
    return withFloatingType(type.dtype, [&]<typename T>(T) {
        return mapLines<T, T>(inputs[0], lines, type, work, [kernel](const T* x, T* result, auto length) {
            vectorisedFor<T>([=] { normalizeLine(kernel, x, result, length); });
        });
    });
}

} // namespace tensorscope::cpu
