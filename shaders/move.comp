#version 460
#extension GL_GOOGLE_include_directive : require
// Copies bits from one strided view to another.
#include "include/launch.glsl"
#include "include/memory.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
};

void main()
{
    if (threadIndex() >= count) return;
    const ivec3 offsets = locate(threadIndex(), 0, rank);
    storeBits(inputType, result, offsets.y, loadBits(inputType, first, offsets.x));
}
