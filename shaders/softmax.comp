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

// A lane loads so many elements before it waits for any. If those are all its share, it loads them only once.
layout(constant_id = 3) const uint atOnce = 4;
ivec3 offsets;
uint end;
float x[atOnce];

void loadFrom(uint i)
{
    [[unroll]] for (uint j = 0; j < atOnce; ++j)
        x[j] = i + j * lanes < end ? load(inputType, first, offsets.x + int(i + j * lanes) * stride) : -infinity;
}

void main()
{
    offsets = locate(teamIndex(lanes), 0, rank);
    end = teamIndex(lanes) < lines ? lineSize : 0;
    const bool isLong = lineSize > atOnce * lanes;

    summing = false;
    float largest = -infinity;
    for (uint i = laneIndex(lanes); i < end; i += atOnce * lanes) {
        loadFrom(i);
        [[unroll]] for (uint j = 0; j < atOnce; ++j)
            largest = maximum(largest, x[j]);
    }
    largest = teamTotal(largest, lanes);

    summing = true;
    float sum = 0;
    float powers[atOnce];
    for (uint i = laneIndex(lanes); i < end; i += atOnce * lanes) {
        if (isLong) loadFrom(i);
        [[unroll]] for (uint j = 0; j < atOnce; ++j) {
            precise float total = sum + (powers[j] = exponential(x[j] - largest));
            sum = total;
        }
    }
    sum = teamTotal(sum, lanes);

    const float factor = logarithmic ? logarithm(sum) : divide(1, sum);
    for (uint i = laneIndex(lanes); i < end; i += atOnce * lanes) {
        Element elements[atOnce];
        [[unroll]] for (uint j = 0; j < atOnce; ++j)
            elements[j] = elementAt(offsets.y + int(min(i + j * lanes, end - 1)) * resultStride);
        if (isLong) {
            loadFrom(i);
            [[unroll]] for (uint j = 0; j < atOnce; ++j)
                powers[j] = exponential(x[j] - largest);
        }
        [[unroll]] for (uint j = 0; j < atOnce; ++j) {
            precise float value = logarithmic ? x[j] - largest - factor : powers[j] * factor;
            if (i + j * lanes < end) finish(elements[j], value);
        }
    }
}
