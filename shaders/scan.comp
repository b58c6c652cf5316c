#version 460
#extension GL_GOOGLE_include_directive : require
// Scan. A thread walks one chunk of one line. A long line takes two passes: the first gives the chunks' totals as
// [chunks, lines], and the second starts each chunk from the scan of those, which is in `second`.
#include "include/value.glsl"

layout(constant_id = 3) const uint totalType = 0;

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint rank;
    uint lineSize;
    int stride;
    int resultStride;
    uint chunkSize;
    uint chunks;
    bool product;
    bool totalsOnly;
};

void main()
{
    const uint chunk = threadIndex() / lines;
    if (chunk >= chunks) return;
    const ivec3 offsets = locate(threadIndex() % lines, 0, rank);
    Value total = product ? one : zero;
    if (!totalsOnly && chunk > 0) total = load(totalType, second, int(threadIndex() - lines));
    for (uint i = chunk * chunkSize; i < min((chunk + 1) * chunkSize, lineSize); ++i) {
        const Value value = load(inputType, first, offsets.x + int(i) * stride);
        total = product ? total * value : total + value;
        if (!totalsOnly) store(inputType, result, offsets.y + int(i) * resultStride, total);
    }
    if (totalsOnly) store(totalType, result, int(threadIndex()), total);
}
