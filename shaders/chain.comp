#version 460
#extension GL_GOOGLE_include_directive : require
// A Chain on its own.
#include "include/value.glsl"
#include "include/chain.glsl"

layout(constant_id = 3) const uint share = 1; // a thread's elements

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
};

void main()
{
    if (groupIndex() >= groupCount) return;
    const uint start = groupIndex() * share * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    Element elements[share];
    [[unroll]] for (uint i = 0; i < share; ++i)
        elements[i] = elementAt(int(min(start + i * gl_WorkGroupSize.x, count - 1)));
    [[unroll]] for (uint i = 0; i < share; ++i) {
        if (start + i * gl_WorkGroupSize.x < count) finish(elements[i], 0);
    }
}
