#version 460
#extension GL_GOOGLE_include_directive : require
// Normalize, with a team to each line. The variance is taken about a first estimate of the mean, which the same pass
// corrects, so a mean that is far larger than the deviation costs no accuracy.
#include "include/value.glsl"
#include "include/arithmetic.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint rank;
    uint lineSize;
    int stride;
    uint lanes;
    bool centred;
    uint epsilonLow; // the bits of a Value
    uint epsilonHigh;
};
#include "include/epilogue.glsl"

struct Partial {
    Value sum;
    Value squares;
};

Partial combine(Partial a, Partial b)
{
    return Partial(a.sum + b.sum, a.squares + b.squares);
}

Partial exchange(Partial partial, uint mask)
{
    return Partial(exchange(partial.sum, mask), exchange(partial.squares, mask));
}
#include "include/team.glsl"

// A lane loads so many elements before it waits for any. If those are all its share, it loads them only once.
layout(constant_id = 3) const uint atOnce = 4;
int start;
uint end;
Value x[atOnce];

void loadFrom(uint i)
{
    [[unroll]] for (uint j = 0; j < atOnce; ++j)
        x[j] = i + j * lanes < end ? load(inputType, first, start + int(i + j * lanes) * stride) : zero;
}

// The means of the elements' distances from a centre, and of their squares.
Partial momentsAbout(Value centre)
{
    Partial partial = Partial(zero, zero);
    for (uint i = laneIndex(lanes); i < end; i += atOnce * lanes) {
        if (lineSize > atOnce * lanes) loadFrom(i);
        [[unroll]] for (uint j = 0; j < atOnce; ++j) {
            precise Value away = i + j * lanes < end ? x[j] - centre : zero;
            partial = combine(partial, Partial(away, away * away));
        }
    }
    partial = teamTotal(partial, lanes);
    return Partial(divide(partial.sum, Value(lineSize)), divide(partial.squares, Value(lineSize)));
}

void main()
{
    const uint line = teamIndex(lanes);
    start = locate(line, 0, rank).x;
    end = line < lines ? lineSize : 0;

    Element elements[atOnce];
    loadFrom(laneIndex(lanes));
    [[unroll]] for (uint j = 0; j < atOnce; ++j)
        elements[j] = elementAt(end > 0 ? int(line * lineSize + min(laneIndex(lanes) + j * lanes, end - 1)) : 0);

    Value estimate = zero;
    if (centred) estimate = momentsAbout(zero).sum;
    const Partial moments = momentsAbout(estimate);
    const Value correction = centred ? moments.sum : zero;
    const Value variance = maximum(moments.squares - correction * correction, zero);
    const uvec2 epsilon = uvec2(epsilonLow, epsilonHigh);
    const Value scale = divide(one, squareRoot(variance + DECODE(Float32, epsilon)));

    for (uint i = laneIndex(lanes); i < end; i += atOnce * lanes) {
        if (lineSize > atOnce * lanes) {
            loadFrom(i);
            [[unroll]] for (uint j = 0; j < atOnce; ++j)
                elements[j] = elementAt(int(line * lineSize + min(i + j * lanes, end - 1)));
        }
        [[unroll]] for (uint j = 0; j < atOnce; ++j) {
            precise Value away = x[j] - estimate - correction;
            if (i + j * lanes < end) finish(elements[j], away * scale);
        }
    }
}
