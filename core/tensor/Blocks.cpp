#include "core/tensor/Blocks.h"

#include "core/tensor/BlockReading.h"
#include "core/tensor/Error.h"

namespace tensorscope {

BlockGroup groupAt(BlockType type, const Data& bytes, std::int64_t position)
{
    const auto layout = layoutOf(type);
    const auto groups = layout.values / groupValues;
    if (!isQuantised(type) || position < 0 || position / groups >= bytes.size() / layout.bytes)
        fail("there is no group {} of integers in these blocks of {}", position, layout.name);
    const auto* block = bytes.values<blocks::Byte>().data() + position / groups * layout.bytes;
    return blocks::withType(type, [&]<BlockType known>() {
        BlockGroup group;
        if constexpr (isQuantised(known)) {
            const auto place = blocks::placeOf<known>(block, static_cast<unsigned>(position % groups));
            group = {place.scale, place.offset};
            for (int i = 0; i < groupValues; ++i)
                group.integers[i] =
                    static_cast<std::int8_t>(blocks::integerAt<known>(block + place.low, block + place.high, place, i));
        }
        return group;
    });
}

Data unpackBlocks(BlockType type, const Data& rows)
{
    const auto layout = layoutOf(type);
    auto shape = rows.shape();
    shape.back() = shape.back() / layout.bytes * layout.values;
    Data values(DType::Float32, shape);
    blocks::withType(type, [&]<BlockType known>() {
        blocks::unpack<known>(
            rows.values<blocks::Byte>().data(), rows.size() / layout.bytes, values.writableValues<float>().data());
    });
    return values;
}

void applyScales(std::span<const float> pairs, std::span<float> values)
{
    const auto length = 2 * values.size() / pairs.size();
    for (std::size_t pair = 0; pair < pairs.size(); pair += 2) {
        for (auto& value : values.subspan(pair / 2 * length, length))
            value = pairs[pair] * value + pairs[pair + 1];
    }
}

Data stepsOfGroups(BlockType type, const Data& rows)
{
    const auto layout = layoutOf(type);
    auto shape = rows.shape();
    shape.back() = shape.back() / layout.bytes * layout.values / groupValues;
    Data steps(DType::Float32, shape);
    // Uneven levels lie this far apart on average.
    const float spacing = type == BlockType::IQ4_NL || type == BlockType::IQ4_XS ? 16 : 1;
    for (std::int64_t position = 0; auto& step : steps.writableValues<float>())
        step = std::abs(groupAt(type, rows, position++).scale) * spacing;
    return steps;
}

} // namespace tensorscope
