#version 460
#extension GL_GOOGLE_include_directive : require
// Turns Scatter's indices into row-major int32 positions, with -1 for one that is out of range.
#include "include/launch.glsl"
#include "include/memory.glsl"
#include "include/indices.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
    int axisSize;
};

void main()
{
    if (threadIndex() >= count) return;
    const int position = checkedIndex(first, locate(threadIndex(), 0, rank).x, axisSize, fault);
    storeBits(Int32, result, int(threadIndex()), uvec2(position, 0));
}
