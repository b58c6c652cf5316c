// The two types that a Q4_K_M file is made of, with AVX-512. Eight lanes cannot keep up with memory for them.

#include "core/cpu/BlockDots.h"
#include "core/cpu/Vectorised.h"
#include "core/tensor/BlockReading.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

// NOLINTBEGIN(portability-simd-intrinsics)
#define WITH_AVX512 [[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma,f16c"), gnu::flatten]]

namespace tensorscope::cpu {
namespace {

WITH_AVX512 inline __m128i groupAt(const void* bytes)
{
    return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
}

WITH_AVX512 inline __m512 halfInAllLanes(const blocks::Byte* bytes)
{
    return _mm512_cvtph_ps(_mm256_set1_epi16(static_cast<std::int16_t>(blocks::wordAt(bytes))));
}

/// The sixteen values that four bits can stand for are a table in one register.
WITH_AVX512 float wideDotOfQ4K(const blocks::Byte* block, const float* x, const float* /*totals*/, std::int64_t count)
{
    constexpr auto size = layoutOf(BlockType::Q4_K).bytes;
    const auto levels = _mm512_setr_ps(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512 sums[4]{};
    for (const auto* end = x + count; x != end; block += size) {
        fetchAhead<size>(block);
        const auto stored = scalesOfQ4K(block);
        // Eight scales, and then eight minima.
        alignas(64) std::array<float, 16> factors;
        _mm512_store_ps(factors.data(),
            _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_set_epi64x(stored.minima, stored.scales)))
                * _mm512_mask_blend_ps(0xff00, halfInAllLanes(block), halfInAllLanes(block + 2)));
        // From memory a broadcast is free, and from a register it competes with the lookups.
        asm("" : "+m"(factors));
#pragma GCC unroll 4
        for (std::size_t quarter = 0; quarter < 4; ++quarter, x += 64) {
            const auto low = levels * factors[2 * quarter] - factors[8 + 2 * quarter];
            const auto high = levels * factors[2 * quarter + 1] - factors[9 + 2 * quarter];
#pragma GCC unroll 2
            for (std::size_t i = 0; i < 2; ++i) {
                const auto bytes = _mm512_cvtepu8_epi32(groupAt(block + 16 + 32 * quarter + 16 * i));
                sums[i] += _mm512_permutexvar_ps(bytes, low) * _mm512_loadu_ps(x + 16 * i);
                sums[2 + i] +=
                    _mm512_permutexvar_ps(_mm512_srli_epi32(bytes, 4), high) * _mm512_loadu_ps(x + 32 + 16 * i);
            }
        }
    }
    return _mm512_reduce_add_ps((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

WITH_AVX512 inline __m512i signedSixBits(__m512i low, __m512i high)
{
    return _mm512_sub_epi8((low & _mm512_set1_epi8(0x0f)) | (high & _mm512_set1_epi8(0x30)), _mm512_set1_epi8(32));
}

WITH_AVX512 float wideDotOfQ6K(const blocks::Byte* block, const float* x, const float* /*totals*/, std::int64_t count)
{
    constexpr auto size = layoutOf(BlockType::Q6_K).bytes;
    __m512 sums[4]{};
    for (const auto* end = x + count; x != end; block += size, x += 256) {
        fetchAhead<size>(block);
        alignas(64) std::array<std::int8_t, 256> integers;
        alignas(64) std::array<float, 16> scales;
        _mm512_store_ps(scales.data(),
            _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(groupAt(block + 192))) * halfInAllLanes(block + 208));
#pragma GCC unroll 2
        for (std::size_t half = 0; half < 2; ++half) {
            const auto low = _mm512_loadu_si512(block + 64 * half);
            const auto own = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(block + 128 + 32 * half));
            const auto high = _mm512_inserti64x4(_mm512_castsi256_si512(own), _mm256_srli_epi16(own, 2), 1);
            _mm512_store_si512(&integers[128 * half], signedSixBits(low, _mm512_slli_epi16(high, 4)));
            _mm512_store_si512(&integers[128 * half + 64], signedSixBits(_mm512_srli_epi16(low, 4), high));
        }
        asm("" : "+m"(integers), "+m"(scales));
#pragma GCC unroll 16
        for (std::size_t group = 0; group < 16; ++group) {
            const auto values =
                _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(groupAt(&integers[16 * group]))) * scales[group];
            sums[group % 4] += values * _mm512_loadu_ps(x + 16 * group);
        }
    }
    return _mm512_reduce_add_ps((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

} // namespace

BlockDot wideBlockDotFor(BlockType type)
{
    if (!hasAvx512())
        return nullptr;
    return type == BlockType::Q4_K ? wideDotOfQ4K : type == BlockType::Q6_K ? wideDotOfQ6K : nullptr;
}

} // namespace tensorscope::cpu

#undef WITH_AVX512
// NOLINTEND(portability-simd-intrinsics)
#endif
