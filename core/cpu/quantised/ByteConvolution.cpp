// Bytes are widened to int16, whose pairs AVX2 multiplies and adds exactly; its products of bytes would saturate.

#include "core/cpu/Packings.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/Vectorised.h"
#include "core/cpu/quantised/Bytes.h"
#include "core/tensor/Requantising.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#include <algorithm>

// NOLINTBEGIN(portability-simd-intrinsics)
namespace tensorscope::cpu {
namespace {

/// The filters in a vector.
constexpr std::int64_t byteLanes = 8;
/// How far a vector may reach past the last byte that counts.
constexpr std::int64_t overreach = 32;

/// What turns the sums of eight filters into results.
struct alignas(32) LaneFactors {
    using Lanes = std::array<std::int32_t, byteLanes>;
    Lanes bias, fraction, left, right, half;
};

/// Weights less their zero point as int16, by eight filters, and in those by pairs of taps.
struct PairedWeights {
    std::shared_ptr<std::vector<std::int16_t>> values;
    std::vector<std::int32_t> totals; ///< by filter
    std::int32_t zeroPoint;
};

struct ByteJob {
    const std::int8_t* x; ///< padded, with the channels last
    std::int64_t paddedHeight, paddedWidth, channels;
    std::int64_t height, width, filters; ///< of the result
    std::int64_t rowStride, columnStride;
    std::vector<std::int64_t> runs; ///< where each stretch of a window's bytes begins
    std::int64_t runLength;
    std::int64_t pairs;
    const std::int16_t* weights;
    const LaneFactors* factors;
    std::int32_t zeroPoint, least, most;
    bool keepsSums;
    std::byte* y;

    const std::int8_t* windowAt(std::int64_t line, std::int64_t column) const
    {
        return x
            + ((line / height * paddedHeight + line % height * rowStride) * paddedWidth + column * columnStride)
            * channels;
    }
};

[[gnu::target("avx2"), gnu::always_inline]] inline __m256i lanesAt(const void* place)
{
    return _mm256_loadu_si256(static_cast<const __m256i*>(place));
}

[[gnu::target("avx2"), gnu::always_inline]] inline __m256i shortsAt(const std::int8_t* place)
{
    return _mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(place)));
}

/// The parts of a job that writing needs, where no store can change them.
struct ResultWriter {
    [[gnu::target("avx2")]] explicit ResultWriter(const ByteJob& job)
        : zeroPoint(_mm256_set1_epi32(job.zeroPoint)), least(_mm256_set1_epi32(job.least)),
          most(_mm256_set1_epi32(job.most)), factors(job.factors), filters(job.filters), y(job.y),
          keepsSums(job.keepsSums)
    {
    }

    [[gnu::target("avx2"), gnu::always_inline]] void write(__m256i sums, std::int64_t pixel, std::int64_t block) const
    {
        const auto& own = factors[block];
        const auto place = pixel * filters + block * byteLanes;
        const auto count = static_cast<std::size_t>(std::min(byteLanes, filters - block * byteLanes));
        auto x = _mm256_add_epi32(sums, lanesAt(&own.bias));
        if (keepsSums) {
            const auto copy = x;
            std::memcpy(y + 4 * place, &copy, 4 * count);
            return;
        }
        x = _mm256_sllv_epi32(x, lanesAt(&own.left));
        const auto fraction = lanesAt(&own.fraction);
        const auto nudge = _mm256_set1_epi64x(1 << 30);
        const auto even = _mm256_add_epi64(_mm256_mul_epi32(x, fraction), nudge);
        const auto odd =
            _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(x, 32), _mm256_srli_epi64(fraction, 32)), nudge);
        x = _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0xAA);
        x = _mm256_sign_epi32(
            _mm256_srlv_epi32(_mm256_add_epi32(_mm256_abs_epi32(x), lanesAt(&own.half)), lanesAt(&own.right)), x);
        x = _mm256_min_epi32(_mm256_max_epi32(_mm256_add_epi32(x, zeroPoint), least), most);
        x = _mm256_shuffle_epi8(x, _mm256_set1_epi32(0x0C080400));
        const auto bytes =
            _mm_cvtsi128_si64(_mm_unpacklo_epi32(_mm256_castsi256_si128(x), _mm256_extracti128_si256(x, 1)));
        if (count == byteLanes) {
            std::memcpy(y + place, &bytes, byteLanes);
        } else {
            const auto copy = bytes;
            std::memcpy(y + place, &copy, count);
        }
    }

    __m256i zeroPoint, least, most;
    const LaneFactors* factors;
    std::int64_t filters;
    std::byte* y;
    bool keepsSums;
};

/// So many pixels' windows times so many blocks of filters.
template <int rows, int blocks>
[[gnu::target("avx2"), gnu::always_inline]] inline void multiplyWindows(
    const ByteJob& job, const ResultWriter& writer, const std::int16_t* windows, std::int64_t pixel, std::int64_t block)
{
    const auto pairs = job.pairs;
    const auto* weights = job.weights + block * pairs * 2 * byteLanes;
    __m256i sums[rows][blocks]{};
    for (std::int64_t pair = 0; pair < pairs; ++pair) {
#pragma GCC unroll 4
        for (int row = 0; row < rows; ++row) {
            std::int32_t two = 0;
            std::memcpy(&two, windows + 2 * (row * pairs + pair), sizeof two);
#pragma GCC unroll 2
            for (int each = 0; each < blocks; ++each) {
                sums[row][each] = _mm256_add_epi32(sums[row][each],
                    _mm256_madd_epi16(
                        _mm256_set1_epi32(two), lanesAt(weights + (each * pairs + pair) * 2 * byteLanes)));
            }
        }
    }
#pragma GCC unroll 4
    for (int row = 0; row < rows; ++row) {
#pragma GCC unroll 2
        for (int each = 0; each < blocks; ++each)
            writer.write(sums[row][each], pixel + row, block + each);
    }
}

template <int blocks>
[[gnu::target("avx2")]] void multiplyTile(
    const ByteJob& job, const std::int16_t* windows, std::int64_t first, std::int64_t count, std::int64_t block)
{
    const ResultWriter writer(job);
    std::int64_t row = 0;
    for (; row + 4 <= count; row += 4)
        multiplyWindows<4, blocks>(job, writer, windows + 2 * row * job.pairs, first + row, block);
    for (; row < count; ++row)
        multiplyWindows<1, blocks>(job, writer, windows + 2 * row * job.pairs, first + row, block);
}

[[gnu::target("avx2")]] void convolvePixels(const ByteJob& job, std::int64_t begin, std::int64_t end)
{
    constexpr std::int64_t tile = 32;
    const auto blocks = divideUp(job.filters, byteLanes);
    const auto [width, step, length] = std::array{job.width, job.columnStride * job.channels, job.runLength};
    std::vector<std::int16_t> windows(std::min(tile, end - begin) * 2 * job.pairs + overreach);
    auto [line, column] = std::array{begin / width, begin % width};
    const auto* start = job.windowAt(line, 0);
    for (auto first = begin; first < end; first += tile) {
        const auto count = std::min(tile, end - first);
        for (std::int64_t row = 0; row < count; ++row, ++column) {
            if (column == width)
                start = job.windowAt(++line, column = 0);
            // What is written past a run is overwritten by the next, or meets a weight of 0.
            auto* target = windows.data() + 2 * row * job.pairs;
            for (const auto run : job.runs) {
                for (std::int64_t i = 0; i < length; i += 16)
                    _mm256_storeu_si256(
                        reinterpret_cast<__m256i*>(target + i), shortsAt(start + column * step + run + i));
                target += length;
            }
        }
        std::int64_t block = 0;
        for (; block + 2 <= blocks; block += 2)
            multiplyTile<2>(job, windows.data(), first, count, block);
        if (block < blocks)
            multiplyTile<1>(job, windows.data(), first, count, block);
    }
}

/// Each channel with its own filter, along some lines of the result. `knownPairs` is 0 for any number.
template <int knownPairs>
[[gnu::target("avx2")]] void convolveChannels(const ByteJob& job, std::int64_t begin, std::int64_t end)
{
    const ResultWriter writer(job);
    const auto pairs = knownPairs > 0 ? knownPairs : job.pairs;
    const auto [width, step, blocks] =
        std::array{job.width, job.columnStride * job.channels, divideUp(job.filters, byteLanes)};
    const auto* taps = job.runs.data();
    for (auto line = begin; line < end; ++line) {
        for (std::int64_t block = 0; block < blocks; block += 2) {
            const auto* x = job.windowAt(line, 0) + block * byteLanes;
            const auto* weights = job.weights + block * pairs * 2 * byteLanes;
            const bool hasSecond = block + 1 < blocks;
            for (std::int64_t column = 0; column < width; ++column, x += step) {
                auto low = _mm256_setzero_si256();
                auto high = low;
#pragma GCC unroll 5
                for (std::int64_t pair = 0; pair < pairs; ++pair) {
                    const auto a = _mm_loadu_si128(reinterpret_cast<const __m128i*>(x + taps[2 * pair]));
                    const auto b = _mm_loadu_si128(reinterpret_cast<const __m128i*>(x + taps[2 * pair + 1]));
                    low = _mm256_add_epi32(low,
                        _mm256_madd_epi16(
                            _mm256_cvtepi8_epi16(_mm_unpacklo_epi8(a, b)), lanesAt(weights + pair * 2 * byteLanes)));
                    high = _mm256_add_epi32(high,
                        _mm256_madd_epi16(_mm256_cvtepi8_epi16(_mm_unpackhi_epi8(a, b)),
                            lanesAt(weights + (pairs + pair) * 2 * byteLanes)));
                }
                writer.write(low, line * width + column, block);
                if (hasSecond)
                    writer.write(high, line * width + column, block + 1);
            }
        }
    }
}

PairedWeights pairedWeights(const Tensor& weight, std::int32_t zeroPoint, Workspace& work)
{
    const auto pack = [&] {
        const auto filters = weight.size(0);
        const auto taps = weight.size() / filters;
        const auto pairs = divideUp(taps, 2);
        const auto wide = work.dense(weight, DType::Int16, channelsLast(4));
        const auto* values = elementsOf<std::int16_t>(wide);
        PairedWeights packed{
            std::make_shared<std::vector<std::int16_t>>(divideUp(filters, 2 * byteLanes) * pairs * 4 * byteLanes),
            std::vector<std::int32_t>(filters), zeroPoint};
        for (std::int64_t filter = 0; filter < filters; ++filter) {
            auto* target = packed.values->data() + (filter / byteLanes * pairs * byteLanes + filter % byteLanes) * 2;
            for (std::int64_t tap = 0; tap < taps; ++tap) {
                const auto value = static_cast<std::int16_t>(values[filter * taps + tap] - zeroPoint);
                target[tap / 2 * 2 * byteLanes + tap % 2] = value;
                packed.totals[filter] += value;
            }
        }
        return packed;
    };
    return packedOnce<PairedWeights>(
        weight, work, [&](const PairedWeights& form) { return form.zeroPoint == zeroPoint; }, pack);
}

/// x as int8 with the channels last, within a border of its zero point.
std::shared_ptr<std::byte> paddedBytes(
    const Tensor& given, const Window& window, const ByteJob& job, std::int32_t zeroPoint, const Workspace& work)
{
    const auto x = work.dense(given, given.dtype(), channelsLast(4));
    const auto pitch = job.paddedWidth * job.channels;
    const auto lines = x.size(0) * job.paddedHeight;
    auto bytes = work.allocateBytes(static_cast<std::size_t>(lines * pitch + overreach));
    const auto border = static_cast<std::byte>(zeroPoint);
    std::fill_n(bytes.get() + lines * pitch, overreach, border);
    const std::byte sign{x.dtype() == DType::UInt8 ? std::uint8_t{0x80} : std::uint8_t{0}};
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
std::vector<LaneFactors> laneFactors(Inputs inputs, const PairedWeights& weights, std::int32_t zeroPoint)
{
    const auto filters = std::ssize(weights.totals);
    const auto reader = [&](RequantisedInput input) {
        return [values = elementsOf<std::int32_t>(inputs[input]), stride = inputs[input].strides()[0]](
                   std::int64_t filter) { return values[filter * stride]; };
    };
    const auto [bias, fraction, exponent] = std::array{reader(Biases), reader(Fractions), reader(Exponents)};
    std::vector<LaneFactors> factors(divideUp(filters, byteLanes));
    for (std::int64_t filter = 0; filter < filters; ++filter) {
        auto& own = factors[filter / byteLanes];
        const auto lane = filter % byteLanes;
        own.bias[lane] = static_cast<std::int32_t>(bias(filter) - std::int64_t{zeroPoint} * weights.totals[filter]);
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
        .height = type.shape[2],
        .width = type.shape[3],
        .filters = type.shape[1],
        .rowStride = window.strides[0],
        .columnStride = window.strides[1],
        .zeroPoint = levels[ResultZeroPoint],
        .least = levels[LeastResult],
        .most = levels[MostResult],
        .keepsSums = type.dtype == DType::Int32};
    const bool isDepthwise = groups > 1;
    constexpr std::int64_t widestBorder = 256;
    if (!hasAvx2() || (isDepthwise && (groups != job.channels || groups != job.filters))
        || std::max(job.paddedHeight - x.size(2), job.paddedWidth - x.size(3)) > widestBorder)
        return {};

    // The taps of a row lie together, unless they are dilated.
    const auto together = isDepthwise || window.dilations[1] > 1 ? 1 : window.size[1];
    for (std::int64_t row = 0; row < window.size[0]; ++row) {
        for (std::int64_t column = 0; column < window.size[1]; column += together)
            job.runs.push_back(
                (row * window.dilations[0] * job.paddedWidth + column * window.dilations[1]) * job.channels);
    }
    job.runLength = isDepthwise ? 1 : together * job.channels;
    job.pairs = divideUp(std::ssize(job.runs) * job.runLength, 2);
    const auto zeroPoint = levels[XZeroPoint] - (x.dtype() == DType::UInt8 ? 128 : 0);
    const auto padded = paddedBytes(x, window, job, zeroPoint, work);
    const auto weights = pairedWeights(inputs[RequantisedWeight], levels[WeightZeroPoint], work);
    const auto factors = laneFactors(inputs, weights, zeroPoint);
    const auto y = work.allocate(type, channelsLast(4));
    job.x = reinterpret_cast<const std::int8_t*>(padded.get());
    job.weights = weights.values->data();
    job.factors = factors.data();
    job.y = bytesOf(y);
    const auto cost = 4 * divideUp(job.filters, byteLanes) * (job.pairs + 8);
    if (isDepthwise) {
        job.runs.resize(2 * job.pairs);
        parallelFor(type.shape[0] * job.height, job.width * cost, [&](std::int64_t begin, std::int64_t end) {
            (job.pairs == 5 ? convolveChannels<5> : convolveChannels<0>)(job, begin, end);
        });
    } else {
        parallelFor(y.size() / job.filters, cost,
            [&](std::int64_t begin, std::int64_t end) { convolvePixels(job, begin, end); });
    }
    return y;
}

} // namespace tensorscope::cpu
// NOLINTEND(portability-simd-intrinsics)

#else

tensorscope::Tensor tensorscope::cpu::convolveBytes(const primitive::Conv&, Inputs, const TensorType&, Workspace&)
{
    return {};
}

#endif
