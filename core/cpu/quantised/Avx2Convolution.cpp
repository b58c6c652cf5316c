// Bytes are widened to int16, whose pairs AVX2 multiplies and adds exactly; its products of bytes would saturate.

#include "core/cpu/Packings.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/quantised/ByteJob.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#include <algorithm>
#include <cstring>

// NOLINTBEGIN(portability-simd-intrinsics)
namespace tensorscope::cpu {
namespace {

/// The filters in a vector.
constexpr std::int64_t byteLanes = 8;

/// Weights less their zero point as int16, by eight filters, and in those by pairs of taps.
struct PairedWeights {
    std::shared_ptr<std::vector<std::int16_t>> values;
    std::int32_t zeroPoint;
};

struct PairedJob : ByteJob {
    std::int64_t pairs;
    const std::int16_t* weights;
};

[[gnu::target("avx2"), gnu::always_inline]] inline __m256i lanesAt(const void* place)
{
    return _mm256_loadu_si256(static_cast<const __m256i*>(place));
}

[[gnu::target("avx2"), gnu::always_inline]] inline __m256i shortsAt(const std::uint8_t* place)
{
    return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(place)));
}

/// The parts of a job that writing needs, where no store can change them.
struct ResultWriter {
    [[gnu::target("avx2")]] explicit ResultWriter(const PairedJob& job)
        : zeroPoint(_mm256_set1_epi32(job.zeroPoint)), least(_mm256_set1_epi32(job.least)),
          most(_mm256_set1_epi32(job.most)), factors(job.factors), filters(job.filters), y(job.y),
          keepsSums(job.keepsSums)
    {
    }

    [[gnu::target("avx2"), gnu::always_inline]] void write(__m256i sums, std::int64_t pixel, std::int64_t block) const
    {
        const auto& own = factors[block >> 1];
        const auto lane = (block & 1) * byteLanes;
        const auto place = pixel * filters + block * byteLanes;
        const auto count = static_cast<std::size_t>(std::min(byteLanes, filters - block * byteLanes));
        auto x = _mm256_add_epi32(sums, lanesAt(&own.bias[lane]));
        if (keepsSums) {
            const auto copy = x;
            std::memcpy(y + 4 * place, &copy, 4 * count);
            return;
        }
        x = _mm256_sllv_epi32(x, lanesAt(&own.left[lane]));
        const auto fraction = lanesAt(&own.fraction[lane]);
        const auto nudge = _mm256_set1_epi64x(1 << 30);
        const auto even = _mm256_add_epi64(_mm256_mul_epi32(x, fraction), nudge);
        const auto odd =
            _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(x, 32), _mm256_srli_epi64(fraction, 32)), nudge);
        x = _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0xAA);
        x = _mm256_sign_epi32(_mm256_srlv_epi32(_mm256_add_epi32(_mm256_abs_epi32(x), lanesAt(&own.half[lane])),
                                  lanesAt(&own.right[lane])),
            x);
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
[[gnu::target("avx2"), gnu::always_inline]] inline void multiplyWindows(const PairedJob& job,
    const ResultWriter& writer, const std::int16_t* windows, std::int64_t pixel, std::int64_t block)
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
    const PairedJob& job, const std::int16_t* windows, std::int64_t first, std::int64_t count, std::int64_t block)
{
    const ResultWriter writer(job);
    std::int64_t row = 0;
    for (; row + 4 <= count; row += 4)
        multiplyWindows<4, blocks>(job, writer, windows + 2 * row * job.pairs, first + row, block);
    for (; row < count; ++row)
        multiplyWindows<1, blocks>(job, writer, windows + 2 * row * job.pairs, first + row, block);
}

[[gnu::target("avx2")]] void convolvePixels(const PairedJob& job, std::int64_t begin, std::int64_t end)
{
    constexpr std::int64_t tile = 32;
    const auto blocks = divideUp(job.filters, byteLanes);
    const auto [width, step, length] = std::array{job.width, job.columnStride * job.channels, job.runLength};
    std::vector<std::int16_t> windows(std::min(tile, end - begin) * 2 * job.pairs + ByteJob::overreach);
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
[[gnu::target("avx2")]] void convolveChannels(const PairedJob& job, std::int64_t begin, std::int64_t end)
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
                            _mm256_cvtepu8_epi16(_mm_unpacklo_epi8(a, b)), lanesAt(weights + pair * 2 * byteLanes)));
                    high = _mm256_add_epi32(high,
                        _mm256_madd_epi16(_mm256_cvtepu8_epi16(_mm_unpackhi_epi8(a, b)),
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
            zeroPoint};
        for (std::int64_t filter = 0; filter < filters; ++filter) {
            auto* target = packed.values->data() + (filter / byteLanes * pairs * byteLanes + filter % byteLanes) * 2;
            for (std::int64_t tap = 0; tap < taps; ++tap)
                target[tap / 2 * 2 * byteLanes + tap % 2] =
                    static_cast<std::int16_t>(values[filter * taps + tap] - zeroPoint);
        }
        return packed;
    };
    return packedOnce<PairedWeights>(
        weight, work, [&](const PairedWeights& form) { return form.zeroPoint == zeroPoint; }, pack);
}

} // namespace

void convolveWithAvx2(const ByteJob& given, const Tensor& weight, Workspace& work)
{
    const auto weights = pairedWeights(weight, given.weightZeroPoint, work);
    PairedJob job{given, divideUp(std::ssize(given.runs) * given.runLength, 2), weights.values->data()};
    const auto lines = job.batch * job.height;
    const auto cost = 4 * divideUp(job.filters, byteLanes) * (job.pairs + 8);
    if (job.isDepthwise) {
        job.runs.resize(2 * job.pairs);
        parallelFor(lines, job.width * cost, [&](std::int64_t begin, std::int64_t end) {
            (job.pairs == 5 ? convolveChannels<5> : convolveChannels<0>)(job, begin, end);
        });
    } else {
        parallelFor(
            lines * job.width, cost, [&](std::int64_t begin, std::int64_t end) { convolvePixels(job, begin, end); });
    }
}

} // namespace tensorscope::cpu
// NOLINTEND(portability-simd-intrinsics)
#endif
