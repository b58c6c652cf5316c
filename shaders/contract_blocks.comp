#version 460
#extension GL_GOOGLE_include_directive : require
// A few rows of float32 times a weight that is stored in blocks, with a team to each of the weight's rows.
#include "include/value.glsl"
#include "include/blocks.glsl"

layout(constant_id = 4) const uint rows = 1;

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint groups; // in a line
    uint lanes;
};

#define Partial Value

Partial combine(Partial a, Partial b)
{
    return a + b;
}
#include "include/team.glsl"

void main()
{
    const uint line = teamIndex(lanes);
    const uint end = line < lines ? groups : 0;
    float sums[rows];
    [[unroll]] for (uint row = 0; row < rows; ++row)
        sums[row] = 0;
    for (uint position = laneIndex(lanes); position < end; position += lanes) {
        const Group group = groupAt(second, line * groups + position);
        [[unroll]] for (uint start = 0; start < 16; start += 4) {
            const vec4 weights = valuesAt(group, start);
            [[unroll]] for (uint row = 0; row < rows; ++row) {
                const int at = int((row * groups + position) * 16 + start);
                [[unroll]] for (int i = 0; i < 4; ++i)
                    sums[row] += weights[i] * load(Float32, first, at + i);
            }
        }
    }
    [[unroll]] for (uint row = 0; row < rows; ++row) {
        const float total = teamTotal(sums[row], lanes);
        if (line < lines && laneIndex(lanes) == 0) store(Float32, result, int(row * lines + line), total);
    }
}
