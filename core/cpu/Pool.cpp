#include "core/cpu/Arithmetic.h"
#include "core/cpu/Kernels.h"
#include "core/cpu/Sliding.h"
#include "core/cpu/Vectorised.h"

// Everything here is channels-last, so that the innermost loop runs over a position's channels.
namespace tensorscope::cpu {
namespace {

template <typename T, typename Combine>
void pool(const Sliding& sliding, const Tensor& input, const Tensor& result, T identity, Combine combine)
{
    const auto channels = input.size(1);
    const T* x = elementsOf<T>(input);
    T* y = elementsOf<T>(result);
    parallelFor(input.size(0) * sliding.outputs(), channels * sliding.taps(), [&](auto begin, auto end) {
        vectorisedFor<T>([=] {
            for (auto item = begin; item < end; ++item) {
                const T* image = x + item / sliding.outputs() * sliding.inputs() * channels;
                T* out = y + item * channels;
                std::fill_n(out, channels, identity);
                sliding.forEachTap(item % sliding.outputs(), [=](std::int64_t, std::int64_t position) {
#pragma omp simd
                    for (std::int64_t c = 0; c < channels; ++c)
                        out[c] = combine(out[c], image[position * channels + c]);
                });
            }
        });
    });
}

template <typename T>
void findMaxima(const Sliding& sliding, const Tensor& input, const Tensor& result)
{
    const auto channels = input.size(1);
    const T* x = elementsOf<T>(input);
    auto* y = elementsOf<std::int64_t>(result);
    parallelFor(input.size(0) * sliding.outputs(), channels * sliding.taps(), [&](auto begin, auto end) {
        std::vector<T> maxima(channels);
        vectorisedFor<T>([=, best = maxima.data()] {
            for (auto item = begin; item < end; ++item) {
                const T* image = x + item / sliding.outputs() * sliding.inputs() * channels;
                auto* out = y + item * channels;
                std::fill_n(out, channels, -1);
                sliding.forEachTap(item % sliding.outputs(), [=](std::int64_t, std::int64_t position) {
#pragma omp simd
                    for (std::int64_t c = 0; c < channels; ++c) {
                        const T value = image[position * channels + c];
                        const T held = best[c];
                        const auto heldAt = out[c];
                        const bool wins = heldAt < 0 || isAbove(value, held);
                        best[c] = wins ? value : held;
                        out[c] = wins ? position : heldAt;
                    }
                });
            }
        });
    });
}

/// Adds each element to every tap of its window, or only at its position if there are positions.
template <typename T>
void spread(const Sliding& sliding, const Tensor& upstream, const std::int64_t* positions, const Tensor& result)
{
    constexpr std::int64_t stripWidth = 32;
    const auto channels = result.size(1);
    const auto strips = divideUp(channels, stripWidth);
    const T* y = elementsOf<T>(upstream);
    T* x = elementsOf<T>(result);
    // Windows overlap, so threads share out images and channels, never positions.
    parallelFor(result.size(0) * strips, stripWidth * sliding.outputs(), [&](std::int64_t begin, std::int64_t end) {
        for (auto item = begin; item < end; ++item) {
            const auto first = item % strips * stripWidth;
            const auto width = std::min(stripWidth, channels - first);
            T* image = x + item / strips * sliding.inputs() * channels + first;
            for (std::int64_t output = 0; output < sliding.outputs(); ++output) {
                const auto at = (item / strips * sliding.outputs() + output) * channels + first;
                if (!positions) {
                    sliding.forEachTap(output, [=](std::int64_t, std::int64_t position) {
                        for (std::int64_t c = 0; c < width; ++c)
                            image[position * channels + c] += y[at + c];
                    });
                    continue;
                }
                for (std::int64_t c = 0; c < width; ++c) {
                    const auto position = positions[at + c];
                    if (position >= 0 && position < sliding.inputs())
                        image[position * channels + c] += y[at + c];
                }
            }
        }
    });
}

/// The lowest value of an integer type that is computed in int64.
std::int64_t lowestInteger(DType dtype)
{
    return isSigned(dtype) ? std::numeric_limits<std::int64_t>::lowest() >> (64 - 8 * sizeOf(dtype)) : 0;
}

} // namespace

Tensor compute(const primitive::Pool& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto order = channelsLast(type.shape.size());
    const auto x = work.dense(inputs[0], computeType(inputs[0].dtype()), order);
    const auto result = work.allocate({computeType(type.dtype), type.shape}, order);
    const Sliding sliding(kernel.window, x.shape(), type.shape);
    withComputeType(x.dtype(), [&]<typename T>(T) {
        if (kernel.op == PoolOp::ArgMaximum)
            findMaxima<T>(sliding, x, result);
        else if (kernel.op == PoolOp::Sum)
            pool(sliding, x, result, T{0}, plus);
        else
            pool(sliding, x, result, std::is_integral_v<T> ? T(lowestInteger(type.dtype)) : bottom<T>, larger);
    });
    return work.narrowed(result, type.dtype);
}

Tensor compute(const primitive::PoolGradient& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto order = channelsLast(type.shape.size());
    const auto y = work.dense(inputs[0], computeType(type.dtype), order);
    const auto positions = inputs.size() > 1 ? work.dense(inputs[1], DType::Int64, order) : Tensor();
    const auto result = work.zeros({y.dtype(), type.shape}, order);
    withFloatingType(type.dtype, [&]<typename T>(T) {
        spread<T>(Sliding(kernel.window, type.shape, y.shape()), y,
            positions ? elementsOf<std::int64_t>(positions) : nullptr, result);
    });
    return work.narrowed(result, type.dtype);
}

} // namespace tensorscope::cpu
