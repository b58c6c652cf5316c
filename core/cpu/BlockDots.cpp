#include "core/cpu/BlockDots.h"

#include "core/cpu/Vectorised.h"
#include "core/tensor/BlockReading.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

// Compilers widen bytes to floats in several steps where one instruction does it.
// NOLINTBEGIN(portability-simd-intrinsics)
#define WITH_AVX2 [[gnu::target("avx2,fma,f16c"), gnu::flatten]]

namespace tensorscope::cpu {
namespace {

using blocks::Byte;

WITH_AVX2 inline __m128i sixteenBytesAt(const Byte* bytes)
{
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
}

WITH_AVX2 inline __m128i eightBytesAt(const void* bytes)
{
    return _mm_loadl_epi64(static_cast<const __m128i*>(bytes));
}

WITH_AVX2 inline __m256 widened(__m128i signedBytes)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(signedBytes));
}

WITH_AVX2 inline __m256 halfInEveryLane(const Byte* bytes)
{
    return _mm256_cvtph_ps(_mm_set1_epi16(static_cast<std::int16_t>(blocks::wordAt(bytes))));
}

WITH_AVX2 inline float totalOfLanes(__m256 x)
{
    const __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    return (four[0] + four[2]) + (four[1] + four[3]);
}

/// Sixteen signed bytes times as many floats, in eight lanes.
WITH_AVX2 inline __m256 dotOfGroup(__m128i integers, const float* x)
{
    return _mm256_fmadd_ps(widened(_mm_unpackhi_epi64(integers, integers)), _mm256_loadu_ps(x + 8),
        widened(integers) * _mm256_loadu_ps(x));
}

WITH_AVX2 inline __m128i bitsOf(__m128i bytes, unsigned shift, int count)
{
    return _mm_srli_epi16(bytes, static_cast<int>(shift))
        & _mm_set1_epi8(static_cast<char>((1U << static_cast<unsigned>(count)) - 1));
}

/// As blocks::integerAt(), for a whole group.
template <BlockType type>
WITH_AVX2 inline __m128i integersOfGroup(const Byte* block, const blocks::Place& place)
{
    using enum BlockType;
    constexpr auto layout = layoutOf(type);
    if constexpr (type == Q8_0)
        return sixteenBytesAt(block + place.low);
    auto bits = bitsOf(sixteenBytesAt(block + place.low), place.lowShift, layout.lowBits);
    if constexpr (type == Q5_0 || type == Q5_1) {
        constexpr auto ownBits = static_cast<std::int64_t>(0x8040201008040201);
        const auto high = _mm_shuffle_epi8(_mm_cvtsi32_si128(static_cast<int>(blocks::wordAt(block + place.high))),
            _mm_set_epi64x(0x0101010101010101, 0));
        bits |= _mm_cmpeq_epi8(high & _mm_set1_epi64x(ownBits), _mm_set1_epi64x(ownBits)) & _mm_set1_epi8(16);
    } else if constexpr (layout.highBits > 0) {
        bits |= _mm_slli_epi16(
            bitsOf(sixteenBytesAt(block + place.high), place.highShift, layout.highBits), layout.lowBits);
    }
    if constexpr (type == IQ4_NL || type == IQ4_XS)
        return _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(blocks::unevenLevels.data())), bits);
    return _mm_sub_epi8(bits, _mm_set1_epi8(layout.zero));
}

template <BlockType type>
WITH_AVX2 float dotOfIntegers(const Byte* block, const float* x, const float* totals, std::int64_t count)
{
    using enum BlockType;
    constexpr auto layout = layoutOf(type);
    constexpr unsigned groups = layout.values / groupValues;
    constexpr bool hasOffsets = type == Q4_1 || type == Q5_1 || type == Q2_K || type == Q5_K;
    __m256 sums[2]{};
    float offsets = 0;
    for (const auto* end = x + count; x != end; block += layout.bytes, x += layout.values, totals += groups) {
        fetchAhead<layout.bytes>(block);
#pragma GCC unroll 16
        for (unsigned group = 0; group < groups; ++group) {
            const auto place = blocks::placeOf<type>(block, group);
            const auto scale = groups == 2 ? halfInEveryLane(block) : _mm256_set1_ps(place.scale);
            sums[group % 2] = _mm256_fmadd_ps(scale,
                dotOfGroup(integersOfGroup<type>(block, place), x + std::size_t{group} * groupValues), sums[group % 2]);
            if constexpr (hasOffsets)
                offsets += place.offset * totals[group];
        }
    }
    return totalOfLanes(sums[0] + sums[1]) + offsets;
}

/// Most weights of most files are of this type. Both halves of a byte come of one widening, and the upper stays where
/// it is, so that it counts 16 times.
WITH_AVX2 float dotOfQ4K(const Byte* block, const float* x, const float* totals, std::int64_t count)
{
    constexpr auto layout = layoutOf(BlockType::Q4_K);
    const auto upperScales = _mm256_setr_ps(1, 0.0625F, 1, 0.0625F, 1, 0.0625F, 1, 0.0625F);
    __m256 sums[2]{};
    __m256 offsets{};
    for (const auto* end = x + count; x != end; block += layout.bytes, totals += 16) {
        fetchAhead<layout.bytes>(block);
        const auto stored = scalesOfQ4K(block);
        alignas(32) std::array<float, 8> scales;
        _mm256_store_ps(
            scales.data(), widened(_mm_cvtsi64_si128(stored.scales)) * (halfInEveryLane(block) * upperScales));
        const auto pairs = _mm256_permute4x64_pd(
            _mm256_castps_pd(_mm256_hadd_ps(_mm256_loadu_ps(totals), _mm256_loadu_ps(totals + 8))), 0xd8);
        offsets = _mm256_fmadd_ps(
            widened(_mm_cvtsi64_si128(stored.minima)) * halfInEveryLane(block + 2), _mm256_castpd_ps(pairs), offsets);
#pragma GCC unroll 4
        for (std::size_t quarter = 0; quarter < 4; ++quarter, x += 64) {
            __m256 lower{};
            __m256 upper{};
#pragma GCC unroll 4
            for (std::size_t i = 0; i < 32; i += 8) {
                const auto bytes = _mm256_cvtepu8_epi32(eightBytesAt(block + 16 + 32 * quarter + i));
                lower =
                    _mm256_fmadd_ps(_mm256_cvtepi32_ps(bytes & _mm256_set1_epi32(0x0f)), _mm256_loadu_ps(x + i), lower);
                upper = _mm256_fmadd_ps(
                    _mm256_cvtepi32_ps(bytes & _mm256_set1_epi32(0xf0)), _mm256_loadu_ps(x + 32 + i), upper);
            }
            sums[0] = _mm256_fmadd_ps(_mm256_set1_ps(scales[2 * quarter]), lower, sums[0]);
            sums[1] = _mm256_fmadd_ps(_mm256_set1_ps(scales[2 * quarter + 1]), upper, sums[1]);
        }
    }
    return totalOfLanes(sums[0] + sums[1] - offsets);
}

/// The rest of those files. Its integers are put together 32 at a time, and widened as they are loaded again.
WITH_AVX2 float dotOfQ6K(const Byte* block, const float* x, const float* /*totals*/, std::int64_t count)
{
    constexpr auto size = layoutOf(BlockType::Q6_K).bytes;
    __m256 sums[4]{};
    for (const auto* end = x + count; x != end; block += size, x += 256) {
        fetchAhead<size>(block);
        alignas(32) std::array<std::int8_t, 256> integers;
        alignas(32) std::array<float, 16> scales;
        _mm256_store_ps(scales.data(), widened(eightBytesAt(block + 192)) * halfInEveryLane(block + 208));
        _mm256_store_ps(&scales[8], widened(eightBytesAt(block + 200)) * halfInEveryLane(block + 208));
#pragma GCC unroll 8
        for (std::size_t run = 0; run < 8; ++run) {
            const auto* lowBits = reinterpret_cast<const __m256i*>(block + run / 4 * 64 + run % 2 * 32);
            const auto* highBits = reinterpret_cast<const __m256i*>(block + 128 + run / 4 * 32);
            const auto shift = static_cast<int>(run % 4 * 2) - 4;
            const auto low = _mm256_srli_epi16(_mm256_loadu_si256(lowBits), shift < 0 ? 0 : 4);
            const auto high = shift < 0 ? _mm256_slli_epi16(_mm256_loadu_si256(highBits), -shift)
                                        : _mm256_srli_epi16(_mm256_loadu_si256(highBits), shift);
            _mm256_store_si256(reinterpret_cast<__m256i*>(&integers[32 * run]),
                _mm256_sub_epi8(
                    (low & _mm256_set1_epi8(0x0f)) | (high & _mm256_set1_epi8(0x30)), _mm256_set1_epi8(32)));
        }
        asm("" : "+m"(integers), "+m"(scales));
#pragma GCC unroll 16
        for (std::size_t group = 0; group < 16; ++group) {
            const auto at = 16 * group;
            sums[group % 4] += scales[group]
                * (widened(eightBytesAt(&integers[at])) * _mm256_loadu_ps(x + at)
                    + widened(eightBytesAt(&integers[at + 8])) * _mm256_loadu_ps(x + at + 8));
        }
    }
    return totalOfLanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

template <BlockType type>
WITH_AVX2 inline __m256 eightHalvesAt(const Byte* bytes)
{
    if constexpr (type == BlockType::F16)
        return _mm256_cvtph_ps(sixteenBytesAt(bytes));
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(sixteenBytesAt(bytes)), 16));
}

template <BlockType type>
WITH_AVX2 float dotOfHalves(const Byte* row, const float* x, const float* /*totals*/, std::int64_t count)
{
    __m256 sums[2]{};
    for (const auto* end = x + count; x != end; row += 32, x += 16) {
        fetchAhead<32>(row);
        sums[0] = _mm256_fmadd_ps(eightHalvesAt<type>(row), _mm256_loadu_ps(x), sums[0]);
        sums[1] = _mm256_fmadd_ps(eightHalvesAt<type>(row + 16), _mm256_loadu_ps(x + 8), sums[1]);
    }
    return totalOfLanes(sums[0] + sums[1]);
}

} // namespace

BlockDot blockDotFor(BlockType type)
{
    if (!hasAvx2())
        return nullptr;
    if (const auto wide = wideBlockDotFor(type))
        return wide;
    return blocks::withType(type, []<BlockType known>() -> BlockDot {
        if constexpr (known >= BlockType::Bits2)
            return nullptr;
        else if constexpr (known == BlockType::Q4_K)
            return dotOfQ4K;
        else if constexpr (known == BlockType::Q6_K)
            return dotOfQ6K;
        else if constexpr (isQuantised(known))
            return dotOfIntegers<known>;
        else
            return dotOfHalves<known>;
    });
}

} // namespace tensorscope::cpu

#undef WITH_AVX2
// NOLINTEND(portability-simd-intrinsics)
#else

tensorscope::cpu::BlockDot tensorscope::cpu::blockDotFor(BlockType /*type*/)
{
    return nullptr;
}

#endif
