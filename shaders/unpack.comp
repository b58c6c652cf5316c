#version 460
#extension GL_GOOGLE_include_directive : require
// The float32 values of blocks, four to a thread.
#include "include/value.glsl"
#include "include/blocks.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
};

void main()
{
    const uint quad = threadIndex();
    if (quad >= count) return;
    const vec4 values = valuesAt(groupAt(first, quad / 4), quad % 4 * 4);
    [[unroll]] for (int i = 0; i < 4; ++i)
        store(Float32, result, int(quad) * 4 + i, values[i]);
}
