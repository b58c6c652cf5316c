#version 460
#extension GL_GOOGLE_include_directive : require
// Gather, on bits.
#include "include/launch.glsl"
#include "include/memory.glsl"
#include "include/indices.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
    int axisSize;
    int axisStride;
};

void main()
{
    if (threadIndex() >= count) return;
    const ivec3 offsets = locate(threadIndex(), 0, rank);
    const int position = checkedIndex(second, offsets.y, axisSize, fault);
    const uvec2 bits = position < 0 ? uvec2(0) : loadBits(inputType, first, offsets.x + position * axisStride);
    storeBits(inputType, result, int(threadIndex()), bits);
}
