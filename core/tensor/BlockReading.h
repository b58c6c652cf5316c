#pragma once

#include "core/tensor/Blocks.h"

#include <utility>

/// Reads blocks, with the type known to the compiler so that the loops become vector instructions.
namespace tensorscope::blocks {

using Byte = std::uint8_t;

inline unsigned wordAt(const Byte* bytes)
{
    return bytes[0] | unsigned{bytes[1]} << 8U;
}

template <typename Half = Float16>
float halfAt(const Byte* bytes)
{
    return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(wordAt(bytes))));
}

/// Where in its block a group's bits lie: a byte for each value, from these on.
struct Place {
    float scale = 1;
    float offset = 0;
    unsigned low = 0;
    unsigned lowShift = 0;
    unsigned high = 0;
    unsigned highShift = 0;
};

/// Q4_K and Q5_K have eight scales and eight minima of six bits in twelve bytes.
inline std::pair<float, float> sixBitScales(const Byte* block, unsigned pair)
{
    const auto* packed = block + 4;
    const auto sixBits = [&](unsigned first, unsigned shift) {
        return static_cast<float>(pair < 4
                ? packed[first + pair] & 63U
                : (packed[pair + 4] >> shift & 15U) | (packed[first + pair - 4] >> 6U << 4U));
    };
    return {halfAt(block) * sixBits(0, 0), -halfAt(block + 2) * sixBits(4, 4)};
}

template <BlockType type>
Place placeOf(const Byte* block, unsigned group)
{
    using enum BlockType;
    const auto [pair, half] = std::pair(group / 2, group % 2 * groupValues);
    const auto times = [&](unsigned at, int factor) { return halfAt(block + at) * static_cast<float>(factor); };
    if constexpr (type >= Bits2) {
        return {};
    } else if constexpr (type == Q4_0 || type == IQ4_NL) {
        return {halfAt(block), 0, 2, 4 * group};
    } else if constexpr (type == Q4_1) {
        return {halfAt(block), halfAt(block + 2), 4, 4 * group};
    } else if constexpr (type == Q5_0) {
        return {halfAt(block), 0, 6, 4 * group, 2 + 2 * group};
    } else if constexpr (type == Q5_1) {
        return {halfAt(block), halfAt(block + 2), 8, 4 * group, 4 + 2 * group};
    } else if constexpr (type == Q8_0) {
        return {halfAt(block), 0, 2 + half};
    } else if constexpr (type == Q2_K) {
        return {times(80, block[group] % 16), -times(82, block[group] / 16), 16 + pair / 4 * 32 + half, pair % 4 * 2};
    } else if constexpr (type == Q3_K) {
        const auto scale =
            (block[96 + group % 8] >> group / 8 * 4 & 15U) | (block[104 + group % 4] >> group / 4 * 2 & 3U) << 4U;
        return {times(108, static_cast<int>(scale) - 32), 0, 32 + pair / 4 * 32 + half, pair % 4 * 2, half, pair};
    } else if constexpr (type == Q4_K || type == Q5_K) {
        const auto [scale, offset] = sixBitScales(block, pair);
        return {scale, offset, (type == Q4_K ? 16 : 48) + pair / 2 * 32 + half, pair % 2 * 4, 16 + half, pair};
    } else if constexpr (type == Q6_K) {
        return {times(208, std::bit_cast<std::int8_t>(block[192 + group])), 0, pair / 4 * 64 + pair % 2 * 32 + half,
            pair % 4 / 2 * 4, 128 + pair / 4 * 32 + half, pair % 4 * 2};
    } else {
        const auto scale = (block[4 + pair / 2] >> pair % 2 * 4 & 15U) | (wordAt(block + 2) >> 2 * pair & 3U) << 4U;
        return {times(0, static_cast<int>(scale) - 32), 0, 8 + pair * groupValues, group % 2 * 4};
    }
}

/// What the four bits of IQ4_NL and IQ4_XS stand for.
constexpr std::array<std::int8_t, 16> unevenLevels{
    -127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};

template <BlockType type>
int integerAt(const Byte* low, const Byte* high, const Place& place, int i)
{
    using enum BlockType;
    constexpr auto layout = layoutOf(type);
    constexpr auto lowBits = static_cast<unsigned>(layout.lowBits);
    constexpr int perByte = type >= Bits2 ? 8 / layout.lowBits : 1;
    auto bits = unsigned{low[i / perByte]} >> (place.lowShift + i % perByte * lowBits) & ((1U << lowBits) - 1);
    if constexpr (type == Q5_0 || type == Q5_1)
        bits |= (wordAt(high) >> static_cast<unsigned>(i) & 1U) << lowBits;
    else if constexpr (layout.highBits > 0)
        bits |= (unsigned{high[i]} >> place.highShift & (layout.highBits == 1 ? 1U : 3U)) << lowBits;
    if constexpr (type == Q8_0)
        return static_cast<int>(bits ^ 128U) - 128;
    else if constexpr (type == IQ4_NL || type == IQ4_XS)
        return unevenLevels[bits];
    else
        return static_cast<int>(bits) - layout.zero;
}

/// Writes the values of so many blocks.
template <BlockType type>
void unpack(const Byte* __restrict blocks, std::int64_t count, float* __restrict values)
{
    constexpr auto layout = layoutOf(type);
    if constexpr (type == BlockType::BF16) {
        for (std::int64_t i = 0; i < count * groupValues; ++i)
            values[i] = halfAt<BFloat16>(blocks + 2 * i);
    } else if constexpr (type == BlockType::F16) {
        for (std::int64_t i = 0; i < count * groupValues; ++i)
            values[i] = halfAt(blocks + 2 * i);
    } else {
        for (const auto* block = blocks; block != blocks + count * layout.bytes; block += layout.bytes) {
            for (unsigned group = 0; group < layout.values / groupValues; ++group, values += groupValues) {
                const auto place = placeOf<type>(block, group);
                const auto* low = block + place.low;
                const auto* high = block + place.high;
                for (int i = 0; i < groupValues; ++i)
                    values[i] = place.scale * static_cast<float>(integerAt<type>(low, high, place, i)) + place.offset;
            }
        }
    }
}

/// Calls `function.template operator()<type>()`.
template <std::size_t candidate = 0, typename Function>
auto withType(BlockType type, const Function& function)
{
    constexpr auto known = static_cast<BlockType>(candidate);
    if constexpr (known == BlockType::Bits8)
        return function.template operator()<known>();
    else
        return type == known ? function.template operator()<known>() : withType<candidate + 1>(type, function);
}

} // namespace tensorscope::blocks
