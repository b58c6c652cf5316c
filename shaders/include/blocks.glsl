// Reads weights that are stored in blocks, as core/tensor/BlockReading.h does. Every block begins at an even address.
// In one turn a thread reads the groups of 16 values that share their bytes: two, or for the plainest types one.

// BlockType, in its order.
const uint F16 = 0, BF16 = 1, Q4_0 = 2, Q4_1 = 3, Q5_0 = 4, Q5_1 = 5, Q8_0 = 6, Q2_K = 7, Q3_K = 8, Q4_K = 9, Q5_K = 10,
           Q6_K = 11, IQ4_NL = 12, IQ4_XS = 13, Bare2 = 14, Bare4 = 15, Bare8 = 16;
layout(constant_id = 3) const uint blockType = 0;
// Whether the device's own conversions of float16 round to even, and keep subnormal numbers.
layout(constant_id = 4) const bool exactHalves = false;

const uint groupsInTurn = blockType <= BF16 || blockType >= Bare2 ? 1 : 2;
const bool isLarge = (blockType >= Q2_K && blockType <= Q6_K) || blockType == IQ4_XS;
const bool hasOffsets = blockType == Q4_1 || blockType == Q5_1 || blockType == Q2_K || blockType == Q4_K
    || blockType == Q5_K || blockType >= Bare2;
const uint lowBits = 0x01010101;

// Each value is scale × (byte - zero) + offset.
struct Turn {
    uvec4 bytes[2]; // by group; for floats of 16 bits, both are the one group's
    vec2 scales;
    vec2 offsets;
};

int blockBytes()
{
    const int sizes[] = {32, 32, 18, 20, 22, 24, 34, 84, 110, 144, 176, 210, 18, 136, 4, 8, 16};
    return sizes[blockType];
}

float zeroOfBytes()
{
    const float zeros[] = {0, 0, 8, 0, 16, 0, 128, 0, 4, 0, 0, 32, 128, 128, 0, 0, 0};
    return zeros[blockType];
}

// The position of one of a turn's groups among all the groups.
uint groupOf(uint turn, uint which)
{
    if (blockType == Q6_K) return turn / 4 * 8 + turn % 4 + 4 * which;
    if (blockType >= Q2_K && blockType <= Q5_K) return turn / 2 * 4 + turn % 2 + 2 * which;
    return turn * groupsInTurn + which;
}

uint wordAt(Address block, uint at)
{
    return uint(Bits16(advance(block, int(at), 1)).bits);
}

uint byteAt(Address block, uint at)
{
    return uint(Bits8(advance(block, int(at), 1)).bits);
}

float halfOf(uint bits)
{
    return exactHalves ? unpackHalf2x16(bits).x : decodeFloat(Float16, bits & 0xffff);
}

// Sixteen bytes, in the widest loads that their address allows. Those may reach two bytes further, but never past a
// multiple of four, and so not out of a buffer.
uvec4 bytesAt(Address block, uint at)
{
    Address start = advance(block, int(at), 1);
    if (blockBytes() % 16 == 0) return Bits128(start).bits;
    const uint skew = blockBytes() % 4 == 0 ? 0 : start.x & 2;
    start.x -= skew;
    uvec4 words;
    [[unroll]] for (int i = 0; i < 4; ++i)
        words[i] = loadBits(UInt32, start, i).x;
    if (blockBytes() % 4 == 0) return words;
    const uint last = loadBits(UInt32, start, 3 + int(skew / 2)).x;
    return skew == 0 ? words : words >> 16 | uvec4(words.yzw, last) << 16;
}

uvec4 bitsOf(uvec4 bytes, uint shift, uint count)
{
    return bytes >> shift & lowBits * ((1u << count) - 1);
}

// Sixteen bits, as the lowest of as many bytes.
uvec4 spreadBits(uint bits)
{
    return (uvec4(bits) >> uvec4(0, 4, 8, 12) & 15) * 0x204081 & lowBits;
}

uint unevenLevelsOf(uint bytes)
{
    // Each with 128 added.
    const uint levels[] = {1, 24, 45, 63, 79, 93, 106, 118, 129, 141, 153, 166, 181, 197, 217, 241};
    return levels[bytes & 15] | levels[bytes >> 8 & 15] << 8 | levels[bytes >> 16 & 15] << 16
        | levels[bytes >> 24] << 24;
}

Turn bareTurnAt(Address b, Address pairs, uint pair)
{
    uvec4 bytes;
    if (blockType == Bare8) bytes = Bits128(b).bits;
    if (blockType == Bare4) {
        bytes = Bits64(b).bits.xxyy >> uvec4(0, 16, 0, 16) & 0xffff;
        bytes = (bytes | bytes << 8) & 0x00ff00ff;
        bytes = (bytes | bytes << 4) & lowBits * 15;
    }
    if (blockType == Bare2) {
        bytes = uvec4(Bits32(b).bits) >> uvec4(0, 8, 16, 24) & 0xff;
        bytes = (bytes | bytes << 6 | bytes << 12 | bytes << 18) & lowBits * 3;
    }
    const vec2 both = uintBitsToFloat(loadBits(UInt64, pairs, int(pair)));
    return Turn(uvec4[](bytes, bytes), both.xx, both.yy);
}

Turn smallTurnAt(Address b)
{
    const uint high = hasOffsets ? 4 : 2;
    const bool hasFifthBits = blockType == Q5_0 || blockType == Q5_1;
    const uvec4 low = bytesAt(b, high + (hasFifthBits ? 4 : 0));
    Turn turn = Turn(uvec4[](bitsOf(low, 0, 4), bitsOf(low, 4, 4)), vec2(halfOf(wordAt(b, 0))),
        vec2(hasOffsets ? halfOf(wordAt(b, 2)) : 0));
    if (blockType == Q8_0) turn.bytes = uvec4[](low ^ lowBits * 128, bytesAt(b, 18) ^ lowBits * 128);
    [[unroll]] for (uint i = 0; i < (hasFifthBits ? 2 : 0); ++i)
        turn.bytes[i] |= spreadBits(wordAt(b, high + 2 * i)) << 4;
    return turn;
}

// `own` counts the turns in the block.
Turn largeTurnAt(Address b, uint own)
{
    const uvec2 groups = uvec2(groupOf(own, 0), groupOf(own, 1));
    const uvec2 pairs = groups / 2;
    const uint side = own % 2 * 16;
    Turn turn;
    turn.offsets = vec2(0);
    if (blockType == Q4_K || blockType == Q5_K) {
        // Eight scales and eight minima of six bits lie in twelve bytes.
        const uvec4 head = bytesAt(b, 0);
        const uvec4 low = bytesAt(b, (blockType == Q4_K ? 16 : 48) + own * 16);
        const uvec2 words = own < 4 ? head.yz & lowBits * 63
                                    : (uvec2(head.w, head.w >> 4) & lowBits * 15) | (head.yz >> 2 & lowBits * 48);
        turn.bytes = uvec4[](bitsOf(low, 0, 4), bitsOf(low, 4, 4));
        turn.scales = halfOf(head.x) * vec2(words.xx >> pairs % 4 * 8 & 63);
        turn.offsets = -halfOf(head.x >> 16) * vec2(words.yy >> pairs % 4 * 8 & 63);
        [[unroll]] for (uint i = 0; i < (blockType == Q5_K ? 2 : 0); ++i)
            turn.bytes[i] |= bitsOf(bytesAt(b, 16 + side), pairs[i], 1) << 4;
    } else if (blockType == Q6_K) {
        const uvec4 low = bytesAt(b, own * 16);
        const uvec4 high = bytesAt(b, 128 + own / 4 * 32 + side) >> own % 4 / 2 * 2;
        turn.bytes = uvec4[](bitsOf(low, 0, 4) | (high << 4 & lowBits * 48), bitsOf(low, 4, 4) | (high & lowBits * 48));
        turn.scales =
            halfOf(wordAt(b, 208)) * (vec2(uvec2(byteAt(b, 192 + groups.x), byteAt(b, 192 + groups.y)) ^ 128) - 128);
    } else if (blockType == IQ4_XS) {
        const uvec4 low = bytesAt(b, 8 + own * 16);
        const uint scale = (byteAt(b, 4 + own / 2) >> own % 2 * 4 & 15) | (wordAt(b, 2) >> 2 * own & 3) << 4;
        turn.bytes = uvec4[](bitsOf(low, 0, 4), bitsOf(low, 4, 4));
        turn.scales = vec2(halfOf(wordAt(b, 0)) * (float(scale) - 32));
    } else {
        const uvec4 low = bytesAt(b, (blockType == Q2_K ? 16 : 32) + own / 4 * 32 + side);
        [[unroll]] for (uint i = 0; i < 2; ++i) {
            const uint group = groups[i];
            turn.bytes[i] = bitsOf(low, pairs[i] % 4 * 2, 2);
            if (blockType == Q2_K) {
                turn.scales[i] = halfOf(wordAt(b, 80)) * float(byteAt(b, group) & 15);
                turn.offsets[i] = -halfOf(wordAt(b, 82)) * float(byteAt(b, group) >> 4);
            } else {
                const uint scale = (byteAt(b, 96 + group % 8) >> group / 8 * 4 & 15)
                    | (byteAt(b, 104 + group % 4) >> group / 4 * 2 & 3) << 4;
                turn.bytes[i] |= bitsOf(bytesAt(b, side), pairs[i], 1) << 2;
                turn.scales[i] = halfOf(wordAt(b, 108)) * (float(scale) - 32);
            }
        }
    }
    return turn;
}

// By its position among all the turns. Bare integers have a scale and an offset in `pairs` for every so many groups.
Turn turnAt(Address blocks, uint position, Address pairs, uint groupsOfPair)
{
    const Address b = advance(blocks, int(isLarge ? position / 8 : position), blockBytes());
    if (blockType <= BF16) return Turn(uvec4[](bytesAt(b, 0), bytesAt(b, 16)), vec2(1), vec2(0));
    if (blockType >= Bare2) return bareTurnAt(b, pairs, position / groupsOfPair);
    Turn turn = isLarge ? largeTurnAt(b, position % 8) : smallTurnAt(b);
    [[unroll]] for (uint i = 0; i < (blockType >= IQ4_NL ? 8 : 0); ++i)
        turn.bytes[i / 4][i % 4] = unevenLevelsOf(turn.bytes[i / 4][i % 4]);
    return turn;
}

// Quicker still, a byte can be read as a subnormal float16. Its scale is then larger by so much.
const bool readsSubnormals = exactHalves && hasOffsets;
#define scaleOf(turn, which) (turn.scales[which] * (readsSubnormals ? 16777216.0 : 1.0))

// Four of a group's values, before scaleOf() and its offset.
vec4 unscaledAt(Turn turn, uint which, uint quad)
{
    if (blockType <= BF16) {
        const uvec4 words = turn.bytes[quad / 2];
        const uvec4 bits = (quad % 2 == 0 ? words.xxyy : words.zzww) >> uvec4(0, 16, 0, 16) & 0xffff;
        if (blockType == BF16) return uintBitsToFloat(bits << 16);
        if (exactHalves) return vec4(unpackHalf2x16(words[quad % 2 * 2]), unpackHalf2x16(words[quad % 2 * 2 + 1]));
        return vec4(halfOf(bits.x), halfOf(bits.y), halfOf(bits.z), halfOf(bits.w));
    }
    // A conversion takes a GPU several times as long as this, which puts each byte into a float's significand.
    const uint word = turn.bytes[which][quad];
    if (readsSubnormals) return vec4(unpackHalf2x16(word & 0x00ff00ff), unpackHalf2x16(word >> 8 & 0x00ff00ff)).xzyw;
    const vec4 bases = vec2(1 << 23, 1 << 15).xyxy;
    precise vec4 integers =
        uintBitsToFloat(uvec2(word, word >> 16).xxyy & uvec2(0xff, 0xff00).xyxy | floatBitsToUint(bases))
        - (bases + zeroOfBytes());
    return integers;
}
