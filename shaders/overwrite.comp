#version 460
#extension GL_GOOGLE_include_directive : require
// Copies bits into a tensor that exists, as far along one of its axes as the index in `second` says.
#include "include/launch.glsl"
#include "include/memory.glsl"
#include "include/indices.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
    int places; // at which the part can begin
    int stride;
};

void main()
{
    if (threadIndex() >= count) return;
    const ivec3 offsets = locate(threadIndex(), 0, rank);
    const uvec2 bits = loadBits(inputType, first, offsets.x);
    const int start = checkedIndex(second, 0, places, fault);
    if (start >= 0) storeBits(inputType, result, offsets.y + start * stride, bits);
}
