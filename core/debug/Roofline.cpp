#include "core/debug/Timing.h"
#include "core/tensor/IntervalScope.h"
#include "core/tensor/Operations.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// The best rate of some work, whose size doubles until it takes long enough to be measured or reaches its limit.
double bestRate(Backend& backend, double Work::* amount, std::int64_t size, std::int64_t largestSize,
    const std::function<std::function<void()>(std::int64_t)>& workOfSize)
{
    constexpr double enoughMilliseconds = 8;
    constexpr int tries = 4;
    for (;; size *= 2) {
        const auto work = workOfSize(size);
        const auto before = backend.work().*amount;
        for (int i = 0; i < tries; ++i) {
            const IntervalScope interval(backend, -1, true);
            work();
        }
        const auto fastest = std::ranges::min(backend.takeIntervals(), {}, &Interval::milliseconds).milliseconds;
        if (fastest >= enoughMilliseconds || size >= largestSize)
            return (backend.work().*amount - before) / tries / std::max(fastest, 1e-6) * 1000;
    }
}

Tensor denseOnes(const Shape& shape, Backend& backend)
{
    return full(shape, 0.5, DType::Float32, backend) + 0.5;
}

} // namespace

Roofline measureRoofline(Backend& backend)
{
    const auto product = [&](std::int64_t side) -> std::function<void()> {
        return [a = denseOnes({side, side}, backend)] { matmul(a, a); };
    };
    const auto addition = [&](std::int64_t cells) -> std::function<void()> {
        return [a = denseOnes({cells}, backend), b = denseOnes({cells}, backend)] { static_cast<void>(a + b); };
    };
    return {bestRate(backend, &Work::flops, 128, 4096, product),
        bestRate(backend, &Work::bytes, 1 << 20, 1 << 25, addition)};
}

Limit limitOf(const Roofline& roof, double flops, double bytes, double milliseconds)
{
    const auto ofCompute = flops / roof.flops / milliseconds * 1000;
    const auto ofMemory = bytes / roof.bytes / milliseconds * 1000;
    return {ofMemory > ofCompute, std::max(ofMemory, ofCompute)};
}

} // namespace tensorscope
