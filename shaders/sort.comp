#version 460
#extension GL_GOOGLE_include_directive : require
// One pass of a merge sort of positions. Each element finds its place by a binary search of the neighbouring run.
// `second` holds positions that are sorted in runs of runSize; without it, they are 0, 1, 2, ….
#include "include/value.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint rank;
    uint lineSize;
    int stride;
    int resultStride;
    uint runSize; // a power of two
    bool descending;
};

ivec3 offsets;

int positionAt(uint i)
{
    return second == Address(0) ? int(i) : loadPosition(second, offsets.y + int(i) * resultStride);
}

bool isLess(Value a, Value b)
{
    return a < b || (isNan(b) && !isNan(a));
}

bool precedes(Value a, Value b)
{
    return descending ? isLess(b, a) : isLess(a, b);
}

void main()
{
    const uint line = threadIndex() / lineSize;
    if (line >= lines) return;
    offsets = locate(line, 0, rank);
    const uint i = threadIndex() % lineSize;
    const int position = positionAt(i);
    const Value value = load(inputType, first, offsets.x + position * stride);

    const bool inEarlierRun = (i & runSize) == 0;
    const uint otherRun = min((i ^ runSize) & ~(runSize - 1), lineSize);
    uint low = otherRun;
    uint high = min(otherRun + runSize, lineSize);
    while (low < high) {
        const uint middle = (low + high) / 2;
        const Value other = load(inputType, first, offsets.x + positionAt(middle) * stride);
        // Among equals, the earlier run goes first.
        if (inEarlierRun ? precedes(other, value) : !precedes(value, other)) low = middle + 1;
        else high = middle;
    }
    storePosition(result, offsets.y + int((i & ~runSize) + low - otherRun) * resultStride, position);
}
