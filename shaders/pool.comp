#version 460
#extension GL_GOOGLE_include_directive : require
// Pool, with a thread to each result.
#include "include/value.glsl"
#include "include/window.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint op;
};

// PoolOp, in its order.
const uint Sum = 0, Maximum = 1, ArgMaximum = 2;

void main()
{
    if (threadIndex() >= count) return;
    uint plane = threadIndex();
    const ivec3 corner = takePlace(plane, smallSize) * windowStrides - windowPadding;
    const int start = locate(plane, 0, 2).x;
    const ivec3 begin = stepsToCover(-corner, windowDilations);
    const ivec3 end = min(stepsToCover(largeSize - corner, windowDilations), windowSize);

    Value total = op == Sum ? zero : lowest(inputType);
    int position = -1;
    for (int z = begin.x; z < end.x; ++z) {
        for (int y = begin.y; y < end.y; ++y) {
            Value rowSum = zero;
            for (int x = begin.z; x < end.z; ++x) {
                const ivec3 place = corner + ivec3(z, y, x) * windowDilations;
                const Value value = load(inputType, first, start + offsetOf(place, readStrides));
                rowSum += value;
                if (op != Sum && (position < 0 || value > total || (isNan(value) && !isNan(total)))) {
                    total = value;
                    position = positionOf(place);
                }
            }
            if (op == Sum) total += rowSum;
        }
    }
    if (op == ArgMaximum) storePosition(result, int(threadIndex()), position);
    else store(inputType, result, int(threadIndex()), total);
}
