#version 460
#extension GL_GOOGLE_include_directive : require
// The values of blocks as float32 or float16, with a thread to each turn.
#include "include/value.glsl"
#include "include/blocks.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint groupsOfPair;
};

uint halvesOf(vec2 two)
{
    return exactHalves ? packHalf2x16(two) : encodeFloat(Float16, two.x) | encodeFloat(Float16, two.y) << 16;
}

void main()
{
    if (threadIndex() >= count) return;
    const Turn turn = turnAt(first, threadIndex(), second, groupsOfPair);
    [[unroll]] for (uint which = 0; which < groupsInTurn; ++which) {
        vec4 quads[4];
        [[unroll]] for (uint quad = 0; quad < 4; ++quad) {
            quads[quad] = unscaledAt(turn, which, quad);
            if (blockType > BF16) quads[quad] = scaleOf(turn, which) * quads[quad] + turn.offsets[which];
        }
        const Address group = advance(result, int(groupOf(threadIndex(), which)), 16 * sizeOf(resultType));
        [[unroll]] for (int i = 0; i < sizeOf(resultType); ++i) {
            const vec4 a = quads[2 * i % 4], b = quads[2 * i % 4 + 1];
            Bits128(advance(group, i, 16)).bits = resultType == Float32
                ? floatBitsToUint(quads[i])
                : uvec4(halvesOf(a.xy), halvesOf(a.zw), halvesOf(b.xy), halvesOf(b.zw));
        }
    }
}
