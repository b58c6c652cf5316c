#version 460
#extension GL_GOOGLE_include_directive : require
// The float32 values of blocks, with a thread to each turn.
#include "include/value.glsl"
#include "include/blocks.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint groupsOfPair;
};

void main()
{
    if (threadIndex() >= count) return;
    const Turn turn = turnAt(first, threadIndex(), second, groupsOfPair);
    [[unroll]] for (uint which = 0; which < groupsInTurn; ++which) {
        [[unroll]] for (uint quad = 0; quad < 4; ++quad) {
            vec4 values = unscaledAt(turn, which, quad);
            if (blockType > BF16) values = turn.scales[which] * values + turn.offsets[which];
            Bits128(advance(result, int(groupOf(threadIndex(), which) * 4 + quad), 16)).bits = floatBitsToUint(values);
        }
    }
}
