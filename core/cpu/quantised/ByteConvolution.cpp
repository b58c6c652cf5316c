#include "core/cpu/Packings.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Vectorised.h"
#include "core/cpu/quantised/ByteJob.h"
#include "core/cpu/quantised/Bytes.h"
#include "core/tensor/Requantising.h"

#include <algorithm>
#include <numeric>

#if defined(__x86_64__) && defined(__GNUC__)

namespace tensorscope::cpu {
namespace {

using FilterTotals = std::shared_ptr<std::vector<std::int64_t>>;

/// The sum of each filter's weights, as they are stored.
FilterTotals filterTotals(const Tensor& weight, Workspace& work)
{
    const auto add = [&] {
        const auto taps = weight.size() / weight.size(0);
        const auto wide = work.dense(weight, DType::Int16, channelsLast(4));
        const auto* filter = elementsOf<std::int16_t>(wide);
        auto totals = std::make_shared<std::vector<std::int64_t>>(weight.size(0));
        for (auto& total : *totals) {
            total = std::accumulate(filter, filter + taps, std::int64_t{0});
            filter += taps;
        }
        return totals;
    };
    return packedOnce<FilterTotals>(weight, work, [](const FilterTotals&) { return true; }, add);
}

/// x as uint8 with the channels last, within a border of its zero point.
std::shared_ptr<std::byte> paddedBytes(
    const Tensor& given, const Window& window, const ByteJob& job, std::int32_t zeroPoint, const Workspace& work)
{
    const auto x = work.dense(given, given.dtype(), channelsLast(4));
    const auto pitch = job.paddedWidth * job.channels;
    const auto lines = x.size(0) * job.paddedHeight;
    auto bytes = work.allocateBytes(static_cast<std::size_t>(lines * pitch + ByteJob::overreach));
    const auto border = static_cast<std::byte>(zeroPoint);
    std::fill_n(bytes.get() + lines * pitch, ByteJob::overreach, border);
    const std::byte sign{x.dtype() == DType::Int8 ? std::uint8_t{0x80} : std::uint8_t{0}};
    parallelFor(lines, pitch, [&](std::int64_t begin, std::int64_t end) {
        const auto height = x.size(2);
        const auto length = x.size(3) * job.channels;
        const auto before = window.padBefore[1] * job.channels;
        for (auto line = begin; line < end; ++line) {
            auto* target = bytes.get() + line * pitch;
            const auto row = line % job.paddedHeight - window.padBefore[0];
            if (row < 0 || row >= height) {
                std::fill_n(target, pitch, border);
                continue;
            }
            std::fill_n(target, before, border);
            std::fill(target + before + length, target + pitch, border);
            const auto* source = bytesOf(x) + (line / job.paddedHeight * height + row) * length;
            vectorised([=] {
#pragma omp simd
                for (std::int64_t i = 0; i < length; ++i)
                    target[before + i] = source[i] ^ sign;
            });
        }
    });
    return bytes;
}

/// x's zero point is taken off through the bias.
std::vector<LaneFactors> laneFactors(Inputs inputs, const ByteJob& job, std::int32_t zeroPoint, Workspace& work)
{
    const auto filters = job.filters;
    const auto totals = filterTotals(inputs[RequantisedWeight], work);
    const auto totalOfZeros = std::ssize(job.runs) * job.runLength * job.weightZeroPoint;
    const auto reader = [&](RequantisedInput input) {
        return [values = elementsOf<std::int32_t>(inputs[input]), stride = inputs[input].strides()[0]](
                   std::int64_t filter) { return values[filter * stride]; };
    };
    const auto [bias, fraction, exponent] = std::array{reader(Biases), reader(Fractions), reader(Exponents)};
    std::vector<LaneFactors> factors(divideUp(filters, LaneFactors::lanes));
    for (std::int64_t filter = 0; filter < filters; ++filter) {
        auto& own = factors[filter / LaneFactors::lanes];
        const auto lane = filter % LaneFactors::lanes;
        own.bias[lane] = static_cast<std::int32_t>(bias(filter) - zeroPoint * ((*totals)[filter] - totalOfZeros));
        own.fraction[lane] = fraction(filter);
        own.left[lane] = std::max(exponent(filter), 0);
        own.right[lane] = std::max(-exponent(filter), 0);
        own.half[lane] = static_cast<std::int32_t>((std::int64_t{1} << own.right[lane]) >> 1);
    }
    return factors;
}

} // namespace

Tensor convolveBytes(const primitive::Conv& kernel, Inputs inputs, const TensorType& type, Workspace& work)
{
    const auto& [window, groups] = kernel;
    const auto& x = inputs[RequantisedX];
    const auto* levels = elementsOf<std::int32_t>(inputs[Levels]);
    ByteJob job{.paddedHeight = x.size(2) + window.padBefore[0] + window.padAfter[0],
        .paddedWidth = x.size(3) + window.padBefore[1] + window.padAfter[1],
        .channels = x.size(1),
        .batch = type.shape[0],
        .height = type.shape[2],
        .width = type.shape[3],
        .filters = type.shape[1],
        .rowStride = window.strides[0],
        .columnStride = window.strides[1],
        .isDepthwise = groups > 1,
        .weightZeroPoint = levels[WeightZeroPoint],
        .zeroPoint = levels[ResultZeroPoint],
        .least = levels[LeastResult],
        .most = levels[MostResult],
        .keepsSums = type.dtype == DType::Int32};
    constexpr std::int64_t widestBorder = 256;
    if (!hasAvx2() || (job.isDepthwise && (groups != job.channels || groups != job.filters))
        || std::max(job.paddedHeight - x.size(2), job.paddedWidth - x.size(3)) > widestBorder)
        return {};

    // The taps of a row lie together, unless they are dilated.
    const auto together = job.isDepthwise || window.dilations[1] > 1 ? 1 : window.size[1];
    for (std::int64_t row = 0; row < window.size[0]; ++row) {
        for (std::int64_t column = 0; column < window.size[1]; column += together)
            job.runs.push_back(
                (row * window.dilations[0] * job.paddedWidth + column * window.dilations[1]) * job.channels);
    }
    job.runLength = job.isDepthwise ? 1 : together * job.channels;
    const auto zeroPoint = levels[XZeroPoint] + (x.dtype() == DType::Int8 ? 128 : 0);
    const auto padded = paddedBytes(x, window, job, zeroPoint, work);
    const auto factors = laneFactors(inputs, job, zeroPoint, work);
    const auto y = work.allocate(type, channelsLast(4));
    job.x = reinterpret_cast<const std::uint8_t*>(padded.get());
    job.factors = factors.data();
    job.y = bytesOf(y);
    const bool hasVnni = hasAvx512() && __builtin_cpu_supports("avx512vnni");
    (hasVnni ? convolveWithVnni : convolveWithAvx2)(job, inputs[RequantisedWeight], work);
    return y;
}

} // namespace tensorscope::cpu

#else

tensorscope::Tensor tensorscope::cpu::convolveBytes(const primitive::Conv&, Inputs, const TensorType&, Workspace&)
{
    return {};
}

#endif
