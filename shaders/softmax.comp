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

bool summing;

#define Partial float
Partial combine(Partial a, Partial b)
{
    return summing ? a + b : maximum(a, b);
}
#include "include/team.glsl"

ivec3 offsets;

float element(uint i)
{
    return load(inputType, first, offsets.x + int(i) * stride);
}

void main()
{
    offsets = locate(teamIndex(lanes), 0, rank);
    const uint end = teamIndex(lanes) < lines ? lineSize : 0;

    summing = false;
    float largest = -infinity;
    for (uint i = laneIndex(lanes); i < end; i += lanes) largest = maximum(largest, element(i));
    largest = teamTotal(largest, lanes);

    summing = true;
    float sum = 0;
    for (uint i = laneIndex(lanes); i < end; i += lanes) sum += exponential(element(i) - largest);
    sum = teamTotal(sum, lanes);

    const float logarithmOfSum = logarithm(sum);
    for (uint i = laneIndex(lanes); i < end; i += lanes) {
        precise float shifted = element(i) - largest;
        const float value = logarithmic ? shifted - logarithmOfSum : divide(exponential(shifted), sum);
        store(inputType, result, offsets.y + int(i) * resultStride, value);
    }
}
