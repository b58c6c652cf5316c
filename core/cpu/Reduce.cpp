#include "core/cpu/Arithmetic.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Vectorised.h"

#include <algorithm>

namespace tensorscope::cpu {
namespace {

/// A dense array seen as outer × length × inner, of which the middle is reduced.
struct Extents {
    std::int64_t outer = 1;
    std::int64_t length = 1;
    std::int64_t inner = 1;
};

/// Floating types accumulate in double, so that long sums do not drift.
template <typename T>
using Total = std::conditional_t<std::is_integral_v<T>, T, double>;

template <typename T, typename Combine>
void reduceMiddle(const T* x, Total<T>* result, Extents extents, Total<T> identity, Combine combine)
{
    constexpr std::int64_t stripWidth = 256;
    const auto length = extents.length;
    const auto inner = extents.inner;
    const auto strips = divideUp(inner, stripWidth);
    parallelFor(extents.outer * strips, length * std::min(inner, stripWidth), [=](auto begin, auto end) {
        vectorisedFor<T>([=] {
            for (auto item = begin; item < end; ++item) {
                const auto first = item % strips * stripWidth;
                const auto width = std::min(stripWidth, inner - first);
                const T* in = x + item / strips * length * inner + first;
                auto* out = result + item / strips * inner + first;
                if (inner == 1) {
                    *out = fold(length, identity, [=](std::int64_t i) { return Total<T>{in[i]}; }, combine);
                    continue;
                }
                std::fill_n(out, width, identity);
                for (std::int64_t i = 0; i < length; ++i) {
#pragma omp simd
                    for (std::int64_t j = 0; j < width; ++j)
                        out[j] = combine(out[j], Total<T>{in[i * inner + j]});
                }
            }
        });
    });
}

template <typename T>
Tensor reduceOnce(ReduceOp op, const Tensor& x, Extents extents, const Workspace& work)
{
    auto result = work.allocate({dtypeOf<Total<T>>(), {extents.outer * extents.inner}}, {0});
    const auto run = [&](Total<T> identity, auto combine) {
        reduceMiddle(elementsOf<T>(x), elementsOf<Total<T>>(result), extents, identity, combine);
    };
    if (op == ReduceOp::Maximum)
        run(bottom<Total<T>>, larger);
    else if (op == ReduceOp::Minimum)
        run(top<Total<T>>, smaller);
    else if (op == ReduceOp::Product)
        run(1, times);
    else
        run(0, plus);
    return result;
}

/// A long reduction to a few results, such as a bias's gradient, is first cut into equal parts for threads to share.
/// Their number depends only on the sizes, so that the rounding does too.
void addPasses(std::vector<Extents>& passes, Extents pass)
{
    constexpr std::int64_t mostParts = 16;
    const bool isLopsided =
        pass.outer < 4 && pass.inner <= 1024 && pass.length >= 8 * mostParts && pass.length * pass.inner >= 32768;
    auto parts = isLopsided ? mostParts : 1;
    while (pass.length % parts != 0)
        --parts;
    if (parts > 1)
        passes.push_back({pass.outer * parts, std::exchange(pass.length, parts) / parts, pass.inner});
    passes.push_back(pass);
}

/// One pass for each run of reduced axes that are neighbours in memory, innermost first.
std::vector<Extents> passesOver(const Shape& shape, const Order& order, const Axes& reduced)
{
    std::vector<Extents> passes;
    Extents pass{elementCount(shape), 1, 1};
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        const auto size = shape[*axis];
        if (std::ranges::binary_search(reduced, static_cast<std::int64_t>(*axis))) {
            pass.length *= size;
        } else if (size > 1) {
            if (pass.length > 1)
                addPasses(passes, pass);
            pass.length = 1;
            pass.inner *= size;
        }
        pass.outer /= size;
    }
    if (pass.length > 1 || passes.empty())
        addPasses(passes, pass);
    return passes;
}

} // namespace

Tensor compute(const primitive::Reduce& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto order = orderOf(inputs[0]);
    auto totals = work.dense(inputs[0], computeType(type.dtype), order);
    for (const auto& pass : passesOver(inputs[0].shape(), order, kernel.axes)) {
        totals = withComputeType(
            totals.dtype(), [&]<typename T>(T) { return reduceOnce<T>(kernel.op, totals, pass, work); });
    }
    if (kernel.op == ReduceOp::Mean) {
        const auto count = inputs[0].size() / totals.size();
        withComputeType(totals.dtype(), [&]<typename T>(T) {
            for (T& total : std::span(elementsOf<T>(totals), totals.size()))
                total /= static_cast<T>(count);
        });
    }
    const Tensor result(totals.buffer(), {totals.dtype(), type.shape}, denseStrides(type.shape, order), 0);
    return work.narrowed(result, type.dtype);
}

} // namespace tensorscope::cpu
