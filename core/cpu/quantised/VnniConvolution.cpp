// AVX-512 VNNI multiplies unsigned bytes by signed ones, and adds each four products to an int32, exactly.

#include "core/cpu/Packings.h"
#include "core/cpu/Parallel.h"
#include "core/cpu/quantised/ByteJob.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#include <algorithm>
#include <cstring>

// NOLINTBEGIN(portability-simd-intrinsics)
#define WITH_VNNI gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512vnni")

namespace tensorscope::cpu {
namespace {

constexpr auto lanes = LaneFactors::lanes;
/// The pixels whose sums are in registers at once.
constexpr int tileRows = 6;

/// A vector with something for each of sixteen filters.
template <typename T>
struct alignas(64) Lanes {
    std::array<T, 64 / sizeof(T)> values;
};

/// Signed bytes by sixteen filters, and in those by four taps. Each run is filled up to whole fours with zeros.
struct QuadWeights {
    std::shared_ptr<std::vector<Lanes<std::int8_t>>> quads;
    std::int64_t runLength;
};

/// Depthwise weights less their zero point, by sixteen filters, and in those by taps.
struct TapWeights {
    std::shared_ptr<std::vector<Lanes<std::int32_t>>> taps;
    std::int32_t zeroPoint;
};

/// What is taken off a weight to make it a signed byte.
std::int32_t middleOf(const Tensor& weight)
{
    return weight.dtype() == DType::UInt8 ? 128 : 0;
}

QuadWeights quadWeights(const ByteJob& job, const Tensor& weight, Workspace& work)
{
    const auto pack = [&] {
        const auto runs = std::ssize(job.runs);
        const auto quads = divideUp(job.runLength, 4);
        const auto wide = work.dense(weight, DType::Int16, channelsLast(4));
        const auto* value = elementsOf<std::int16_t>(wide);
        const auto middle = middleOf(weight);
        std::vector<Lanes<std::int8_t>> packed(divideUp(job.filters, lanes) * runs * quads);
        for (std::int64_t filter = 0; filter < job.filters; ++filter) {
            for (std::int64_t run = 0; run < runs; ++run) {
                auto* target = &packed[(filter / lanes * runs + run) * quads];
                for (std::int64_t tap = 0; tap < job.runLength; ++tap)
                    target[tap / 4].values[filter % lanes * 4 + tap % 4] = static_cast<std::int8_t>(*value++ - middle);
            }
        }
        return QuadWeights{std::make_shared<decltype(packed)>(std::move(packed)), job.runLength};
    };
    return packedOnce<QuadWeights>(
        weight, work, [&](const QuadWeights& form) { return form.runLength == job.runLength; }, pack);
}

TapWeights tapWeights(const ByteJob& job, const Tensor& weight, Workspace& work)
{
    const auto pack = [&] {
        const auto taps = std::ssize(job.runs);
        const auto wide = work.dense(weight, DType::Int16, channelsLast(4));
        const auto* value = elementsOf<std::int16_t>(wide);
        std::vector<Lanes<std::int32_t>> packed(divideUp(job.filters, lanes) * taps);
        for (std::int64_t filter = 0; filter < job.filters; ++filter) {
            for (std::int64_t tap = 0; tap < taps; ++tap)
                packed[filter / lanes * taps + tap].values[filter % lanes] = *value++ - job.weightZeroPoint;
        }
        return TapWeights{std::make_shared<decltype(packed)>(std::move(packed)), job.weightZeroPoint};
    };
    return packedOnce<TapWeights>(
        weight, work, [&](const TapWeights& form) { return form.zeroPoint == job.weightZeroPoint; }, pack);
}

/// Writes one block of filters' results, from copies that no store can change.
struct BlockWriter {
    [[WITH_VNNI, gnu::always_inline]] BlockWriter(const ByteJob& job, std::int64_t block)
        : bias(_mm512_load_si512(&job.factors[block].bias)), fraction(_mm512_load_si512(&job.factors[block].fraction)),
          left(_mm512_load_si512(&job.factors[block].left)), right(_mm512_load_si512(&job.factors[block].right)),
          half(_mm512_load_si512(&job.factors[block].half)), zeroPoint(_mm512_set1_epi32(job.zeroPoint)),
          least(_mm512_set1_epi32(job.least)), most(_mm512_set1_epi32(job.most)), filters(job.filters),
          first(block * lanes), y(job.y), used(0xFFFFU >> std::max<std::int64_t>(first + lanes - filters, 0)),
          keepsSums(job.keepsSums)
    {
    }

    [[WITH_VNNI, gnu::always_inline]] void write(__m512i sums, std::int64_t pixel) const
    {
        const auto place = pixel * filters + first;
        auto x = _mm512_add_epi32(sums, bias);
        if (keepsSums) {
            _mm512_mask_storeu_epi32(y + 4 * place, used, x);
            return;
        }
        x = _mm512_sllv_epi32(x, left);
        const auto nudge = _mm512_set1_epi64(1 << 30);
        const auto even = _mm512_add_epi64(_mm512_mul_epi32(x, fraction), nudge);
        const auto odd =
            _mm512_add_epi64(_mm512_mul_epi32(_mm512_srli_epi64(x, 32), _mm512_srli_epi64(fraction, 32)), nudge);
        x = _mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(even, 31), _mm512_add_epi64(odd, odd));
        const auto size = _mm512_srlv_epi32(_mm512_add_epi32(_mm512_abs_epi32(x), half), right);
        x = _mm512_mask_sub_epi32(_mm512_add_epi32(zeroPoint, size), _mm512_movepi32_mask(x), zeroPoint, size);
        _mm_mask_storeu_epi8(y + place, used, _mm512_cvtepi32_epi8(_mm512_min_epi32(_mm512_max_epi32(x, least), most)));
    }

    __m512i bias, fraction, left, right, half, zeroPoint, least, most;
    std::int64_t filters, first;
    std::byte* y;
    __mmask16 used;
    bool keepsSums;
};

/// A pixel's window, and what its sums start from.
struct PixelWindow {
    const std::uint8_t* bytes;
    std::int32_t start;
};

[[WITH_VNNI]] std::int64_t sumOfWindow(const ByteJob& job, const std::uint8_t* window)
{
    auto sums = _mm512_setzero_si512();
    for (const auto run : job.runs) {
        for (std::int64_t i = 0; i < job.runLength; i += 64) {
            const auto used = ~__mmask64{0} >> std::max<std::int64_t>(i + 64 - job.runLength, 0);
            sums = _mm512_add_epi64(
                sums, _mm512_sad_epu8(_mm512_maskz_loadu_epi8(used, window + run + i), _mm512_setzero_si512()));
        }
    }
    return _mm512_reduce_add_epi64(sums);
}

/// So many pixels' windows times so many blocks of filters.
template <int rows, int blocks>
[[WITH_VNNI]] void multiplyWindows(const ByteJob& job, const Lanes<std::int8_t>* weights, const PixelWindow* windows,
    std::int64_t pixel, std::int64_t block)
{
    const auto perBlock = std::ssize(job.runs) * divideUp(job.runLength, 4);
    weights += block * perBlock;
    __m512i sums[blocks][rows];
#pragma GCC unroll 4
    for (int each = 0; each < blocks; ++each) {
#pragma GCC unroll 6
        for (int row = 0; row < rows; ++row)
            sums[each][row] = _mm512_set1_epi32(windows[row].start);
    }
    for (const auto run : job.runs) {
        for (auto tap = run; tap < run + job.runLength; tap += 4, ++weights) {
#pragma GCC unroll 6
            for (int row = 0; row < rows; ++row) {
                std::int32_t four = 0;
                std::memcpy(&four, windows[row].bytes + tap, sizeof four);
#pragma GCC unroll 4
                for (int each = 0; each < blocks; ++each) {
                    sums[each][row] = _mm512_dpbusd_epi32(
                        sums[each][row], _mm512_set1_epi32(four), _mm512_load_si512(weights + each * perBlock));
                }
            }
        }
    }
#pragma GCC unroll 4
    for (int each = 0; each < blocks; ++each) {
        const BlockWriter writer(job, block + each);
#pragma GCC unroll 6
        for (int row = 0; row < rows; ++row)
            writer.write(sums[each][row], pixel + row);
    }
}

template <int blocks>
void multiplyTile(const ByteJob& job, const Lanes<std::int8_t>* weights, std::span<const PixelWindow> windows,
    std::int64_t first, std::int64_t block)
{
    std::int64_t row = 0;
    for (; row + tileRows <= std::ssize(windows); row += tileRows)
        multiplyWindows<tileRows, blocks>(job, weights, &windows[row], first + row, block);
    for (; row < std::ssize(windows); ++row)
        multiplyWindows<1, blocks>(job, weights, &windows[row], first + row, block);
}

/// `offset` is what every packed weight lacks, which is made up for by that many times the window's sum.
void convolvePixels(
    const ByteJob& job, const Lanes<std::int8_t>* weights, std::int32_t offset, std::int64_t begin, std::int64_t end)
{
    constexpr std::array byBlocks{multiplyTile<1>, multiplyTile<2>, multiplyTile<3>, multiplyTile<4>};
    const auto blocks = divideUp(job.filters, lanes);
    std::array<PixelWindow, std::size_t{10} * tileRows> room{};
    auto [line, column] = std::array{begin / job.width, begin % job.width};
    const auto* start = job.windowAt(line, 0);
    for (auto first = begin; first < end; first += std::ssize(room)) {
        const auto windows = std::span(room).first(std::min(std::ssize(room), end - first));
        for (auto& window : windows) {
            if (column == job.width)
                start = job.windowAt(++line, column = 0);
            window.bytes = start + column++ * job.columnStride * job.channels;
            window.start = offset == 0 ? 0 : static_cast<std::int32_t>(offset * sumOfWindow(job, window.bytes));
        }
        for (std::int64_t block = 0; block < blocks; block += std::ssize(byBlocks))
            byBlocks[std::min(blocks - block, std::ssize(byBlocks)) - 1](job, weights, windows, first, block);
    }
}

/// So many neighbouring pixels of one block of channels, each with its own filter.
template <int columns>
[[WITH_VNNI, gnu::always_inline]] inline void filterChannels(const ByteJob& job, const BlockWriter& writer,
    const Lanes<std::int32_t>* weights, const std::uint8_t* x, std::int64_t pixel)
{
    const auto step = job.columnStride * job.channels;
    __m512i sums[columns]{};
    for (const auto run : job.runs) {
        const auto weight = _mm512_load_si512(weights++);
#pragma GCC unroll 7
        for (int column = 0; column < columns; ++column) {
            // A byte's upper int16 is 0, so only the lower one of a weight counts.
            const auto bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(x + run + column * step));
            sums[column] = _mm512_dpwssd_epi32(sums[column], _mm512_cvtepu8_epi32(bytes), weight);
        }
    }
#pragma GCC unroll 7
    for (int column = 0; column < columns; ++column)
        writer.write(sums[column], pixel + column);
}

/// Some lines of a depthwise convolution's result.
[[WITH_VNNI]] void convolveChannels(
    const ByteJob& job, const Lanes<std::int32_t>* weights, std::int64_t begin, std::int64_t end)
{
    constexpr int atOnce = 7;
    const auto [width, step] = std::array{job.width, job.columnStride * job.channels};
    for (auto line = begin; line < end; ++line) {
        const auto* start = job.windowAt(line, 0);
        for (std::int64_t block = 0; block * lanes < job.filters; ++block) {
            const BlockWriter writer(job, block);
            const auto* taps = weights + block * std::ssize(job.runs);
            const auto* x = start + block * lanes;
            std::int64_t column = 0;
            for (; column + atOnce <= width; column += atOnce)
                filterChannels<atOnce>(job, writer, taps, x + column * step, line * width + column);
            for (; column < width; ++column)
                filterChannels<1>(job, writer, taps, x + column * step, line * width + column);
        }
    }
}

} // namespace

void convolveWithVnni(const ByteJob& job, const Tensor& weight, Workspace& work)
{
    const auto lines = job.batch * job.height;
    const auto cost = 4 * divideUp(job.filters, lanes) * (std::ssize(job.runs) * divideUp(job.runLength, 4) + 8);
    if (job.isDepthwise) {
        const auto weights = tapWeights(job, weight, work).taps;
        parallelFor(lines, job.width * cost,
            [&](std::int64_t begin, std::int64_t end) { convolveChannels(job, weights->data(), begin, end); });
        return;
    }
    const auto weights = quadWeights(job, weight, work).quads;
    parallelFor(lines * job.width, cost, [&](std::int64_t begin, std::int64_t end) {
        convolvePixels(job, weights->data(), middleOf(weight) - job.weightZeroPoint, begin, end);
    });
}

} // namespace tensorscope::cpu

#undef WITH_VNNI
// NOLINTEND(portability-simd-intrinsics)
#endif
