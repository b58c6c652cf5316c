#version 460
#extension GL_GOOGLE_include_directive : require
// Softmax, with a team to each line.
#include "include/value.glsl"
#include "include/arithmetic.glsl"
#include "include/exponential.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint rank;
    uint lineSize;
    int stride;
    int resultStride;
    uint lanes;
    bool logarithmic;
};
#include "include/epilogue.glsl"

bool summing;

#define Partial float
Partial combine(Partial a, Partial b)
{
    return summing ? a + b : maximum(a, b);
}
#include "include/team.glsl"

// A lane loads four elements before it waits for any.
ivec3 offsets;
uint end;

vec4 elementsFrom(uint i)
{
    vec4 x;
    [[unroll]] for (uint j = 0; j < 4; ++j)
        x[j] = i + j * lanes < end ? load(inputType, first, offsets.x + int(i + j * lanes) * stride) : -infinity;
    return x;
}

void main()
{
    offsets = locate(teamIndex(lanes), 0, rank);
    end = teamIndex(lanes) < lines ? lineSize : 0;

    summing = false;
    float largest = -infinity;
    for (uint i = laneIndex(lanes); i < end; i += 4 * lanes) {
        const vec4 x = elementsFrom(i);
        largest = maximum(largest, maximum(maximum(x.x, x.y), maximum(x.z, x.w)));
    }
    largest = teamTotal(largest, lanes);

    summing = true;
    float sum = 0;
    for (uint i = laneIndex(lanes); i < end; i += 4 * lanes) {
        const vec4 x = elementsFrom(i);
        [[unroll]] for (uint j = 0; j < 4; ++j)
            sum += i + j * lanes < end ? exponential(x[j] - largest) : 0;
    }
    sum = teamTotal(sum, lanes);

    const float logarithmOfSum = logarithm(sum);
    for (uint i = laneIndex(lanes); i < end; i += 4 * lanes) {
        precise vec4 shifted = elementsFrom(i) - largest;
        Element elements[4];
        [[unroll]] for (uint j = 0; j < 4; ++j)
            elements[j] = elementAt(offsets.y + int(min(i + j * lanes, end - 1)) * resultStride);
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            if (i + j * lanes < end)
                finish(elements[j], logarithmic ? shifted[j] - logarithmOfSum : divide(exponential(shifted[j]), sum));
        }
    }
}
