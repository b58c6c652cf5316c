#pragma once

#include "core/tensor/Data.h"
#include "core/tensor/Elements.h"

#include <array>

namespace tensorscope {

/// How the float32 values of a weight are stored, where they are stored in fewer bits. The layouts are GGUF's, but
/// for the last three: those are bare integers, lowest bits first, whose scales lie apart, as in MatMulNBits. The other
/// side is shaders/include/blocks.glsl.
// NOLINTBEGIN(readability-identifier-naming): the format's names
enum class BlockType : std::uint8_t {
    F16,
    BF16,
    Q4_0,
    Q4_1,
    Q5_0,
    Q5_1,
    Q8_0,
    Q2_K,
    Q3_K,
    Q4_K,
    Q5_K,
    Q6_K,
    IQ4_NL,
    IQ4_XS,
    Bits2,
    Bits4,
    Bits8
};
// NOLINTEND(readability-identifier-naming)

/// A block of any type is made of groups of so many values, which share a scale and an offset.
constexpr int groupValues = 16;

struct BlockLayout {
    std::string_view name;
    int values = groupValues;
    int bytes = 0;
    int lowBits = 0; ///< of an integer; its high bits lie elsewhere in the block
    int highBits = 0;
    int zero = 0; ///< the stored integer that stands for 0
};

constexpr BlockLayout layoutOf(BlockType type)
{
    constexpr std::array<BlockLayout, 17> layouts{
        {{"F16", 16, 32}, {"BF16", 16, 32}, {"Q4_0", 32, 18, 4, 0, 8}, {"Q4_1", 32, 20, 4}, {"Q5_0", 32, 22, 4, 1, 16},
            {"Q5_1", 32, 24, 4, 1}, {"Q8_0", 32, 34, 8}, {"Q2_K", 256, 84, 2}, {"Q3_K", 256, 110, 2, 1, 4},
            {"Q4_K", 256, 144, 4}, {"Q5_K", 256, 176, 4, 1}, {"Q6_K", 256, 210, 4, 2, 32}, {"IQ4_NL", 32, 18, 4},
            {"IQ4_XS", 256, 136, 4}, {"2 bits", 16, 4, 2}, {"4 bits", 16, 8, 4}, {"8 bits", 16, 16, 8}}};
    return layouts[static_cast<std::size_t>(type)];
}

/// Whether it holds scaled integers, and not floats of 16 bits.
constexpr bool isQuantised(BlockType type)
{
    return type > BlockType::BF16;
}

/// The bytes that so many values take, which must fill whole blocks.
constexpr std::int64_t bytesFor(BlockType type, std::int64_t values)
{
    return values / layoutOf(type).values * layoutOf(type).bytes;
}

/// Each value is scale × integer + offset.
struct BlockGroup {
    float scale = 1;
    float offset = 0;
    std::array<std::int8_t, groupValues> integers{};
};

/// The group at a position among all those of a quantised array.
BlockGroup groupAt(BlockType type, const Data& bytes, std::int64_t position);
/// The float32 values of rows of blocks, which are uint8.
Data unpackBlocks(BlockType type, const Data& rows);
/// Multiplies equal runs of values each by a scale, and adds an offset; those come in pairs.
void applyScales(std::span<const float> pairs, std::span<float> values);
/// For each of their groups, how far apart the values lie that it can hold.
Data stepsOfGroups(BlockType type, const Data& rows);

} // namespace tensorscope
