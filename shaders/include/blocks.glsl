// Reads weights that are stored in blocks, as core/tensor/BlockReading.h does. Every block begins at an even address.

// BlockType, in its order.
const uint F16 = 0, BF16 = 1, Q4_0 = 2, Q4_1 = 3, Q5_0 = 4, Q5_1 = 5, Q8_0 = 6, Q2_K = 7, Q3_K = 8, Q4_K = 9, Q5_K = 10,
           Q6_K = 11, IQ4_NL = 12, IQ4_XS = 13;
layout(constant_id = 3) const uint blockType = 0;

// A group of 16 values: its scale and offset, and where in its block a byte with each value's bits lies.
struct Group {
    Address block;
    float scale;
    float offset;
    uint low;
    uint lowShift;
    uint high;
    uint highShift;
};

uint wordAt(Address block, uint at)
{
    return uint(Bits16(advance(block, int(at), 1)).bits);
}

uint byteAt(Address block, uint at)
{
    return wordAt(block, at & ~1u) >> (at & 1) * 8 & 255;
}

uvec4 bytesAt(Address block, uint at)
{
    return uvec2(wordAt(block, at), wordAt(block, at + 2)).xxyy >> uvec4(0, 8, 0, 8) & 255;
}

float halfAt(Address block, uint at)
{
    return decodeFloat(Float16, wordAt(block, at));
}

uint sixBitsAt(Address block, uint pair, uint start, uint shift)
{
    if (pair < 4) return byteAt(block, 4 + start + pair) & 63;
    return (byteAt(block, 8 + pair) >> shift & 15) | byteAt(block, start + pair) >> 6 << 4;
}

// By its position among all the groups.
Group groupAt(Address blocks, uint position)
{
    const int sizes[] = {32, 32, 18, 20, 22, 24, 34, 84, 110, 144, 176, 210, 18, 136};
    const uint groups = blockType <= BF16 ? 1 : blockType <= Q8_0 || blockType == IQ4_NL ? 2 : 16;
    const Address b = advance(blocks, int(position / groups), sizes[blockType]);
    const uint group = position % groups;
    const uint pair = group / 2;
    const uint side = group % 2 * 16;
    if (blockType == Q4_0 || blockType == IQ4_NL) return Group(b, halfAt(b, 0), 0, 2, 4 * group, 0, 0);
    if (blockType == Q4_1) return Group(b, halfAt(b, 0), halfAt(b, 2), 4, 4 * group, 0, 0);
    if (blockType == Q5_0) return Group(b, halfAt(b, 0), 0, 6, 4 * group, 2 + 2 * group, 0);
    if (blockType == Q5_1) return Group(b, halfAt(b, 0), halfAt(b, 2), 8, 4 * group, 4 + 2 * group, 0);
    if (blockType == Q8_0) return Group(b, halfAt(b, 0), 0, 2 + side, 0, 0, 0);
    if (blockType == Q2_K) {
        const uint both = byteAt(b, group);
        return Group(b, halfAt(b, 80) * float(both & 15), -halfAt(b, 82) * float(both >> 4), 16 + pair / 4 * 32 + side,
            pair % 4 * 2, 0, 0);
    }
    if (blockType == Q3_K) {
        const uint scale =
            (byteAt(b, 96 + group % 8) >> group / 8 * 4 & 15) | (byteAt(b, 104 + group % 4) >> group / 4 * 2 & 3) << 4;
        return Group(
            b, halfAt(b, 108) * float(int(scale) - 32), 0, 32 + pair / 4 * 32 + side, pair % 4 * 2, side, pair);
    }
    if (blockType == Q4_K || blockType == Q5_K) {
        return Group(b, halfAt(b, 0) * float(sixBitsAt(b, pair, 0, 0)), -halfAt(b, 2) * float(sixBitsAt(b, pair, 4, 4)),
            (blockType == Q4_K ? 16 : 48) + pair / 2 * 32 + side, pair % 2 * 4, 16 + side, pair);
    }
    if (blockType == Q6_K) {
        return Group(b, halfAt(b, 208) * float(int(byteAt(b, 192 + group) ^ 128) - 128), 0,
            pair / 4 * 64 + pair % 2 * 32 + side, pair % 4 / 2 * 4, 128 + pair / 4 * 32 + side, pair % 4 * 2);
    }
    if (blockType == IQ4_XS) {
        const uint scale = (byteAt(b, 4 + pair / 2) >> pair % 2 * 4 & 15) | (wordAt(b, 2) >> 2 * pair & 3) << 4;
        return Group(b, halfAt(b, 0) * float(int(scale) - 32), 0, 8 + pair * 16, group % 2 * 4, 0, 0);
    }
    return Group(b, 1, 0, 0, 0, 0, 0);
}

ivec4 integersAt(Group group, uint start)
{
    const int levels[] = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
    const uvec4 bytes = bytesAt(group.block, group.low + start);
    if (blockType == Q8_0) return ivec4(bytes ^ 128) - 128;
    const uint lowBits = blockType == Q2_K || blockType == Q3_K ? 2 : 4;
    uvec4 bits = bytes >> group.lowShift & (1u << lowBits) - 1;
    if (blockType >= IQ4_NL) return ivec4(levels[bits.x], levels[bits.y], levels[bits.z], levels[bits.w]);
    if (blockType == Q5_0 || blockType == Q5_1)
        bits |= (uvec4(wordAt(group.block, group.high)) >> start + uvec4(0, 1, 2, 3) & 1) << lowBits;
    if (blockType == Q3_K || blockType == Q5_K || blockType == Q6_K)
        bits |= (bytesAt(group.block, group.high + start) >> group.highShift & (blockType == Q6_K ? 3 : 1)) << lowBits;
    return ivec4(bits)
        - (blockType == Q4_0        ? 8
                : blockType == Q5_0 ? 16
                : blockType == Q3_K ? 4
                : blockType == Q6_K ? 32
                                    : 0);
}

// Four of a group's values, from a multiple of four on.
vec4 valuesAt(Group group, uint start)
{
    if (blockType > BF16) return group.scale * vec4(integersAt(group, start)) + group.offset;
    vec4 values;
    [[unroll]] for (uint i = 0; i < 4; ++i)
        values[i] = decodeFloat(blockType == F16 ? Float16 : BFloat16, wordAt(group.block, 2 * (start + i)));
    return values;
}
