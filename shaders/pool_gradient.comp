#version 460
#extension GL_GOOGLE_include_directive : require
// PoolGradient. A thread collects from every window that has its element as a tap, so no atomics are needed.
#include "include/value.glsl"
#include "include/window.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
};

void main()
{
    if (threadIndex() >= count) return;
    uint plane = threadIndex();
    const ivec3 place = takePlace(plane, largeSize);
    const ivec3 starts = locate(plane, 0, 2);
    const ivec3 padded = place + windowPadding;
    const ivec3 begin = stepsToCover(padded - (windowSize - 1) * windowDilations, windowStrides);
    const ivec3 end = min(stepsToCover(padded + 1, windowStrides), smallSize);

    Value sum = zero;
    for (int z = begin.x; z < end.x; ++z) {
        for (int y = begin.y; y < end.y; ++y) {
            for (int x = begin.z; x < end.z; ++x) {
                const ivec3 window = ivec3(z, y, x);
                const bool reached = second == Address(0)
                    ? uvec3(padded - window * windowStrides) % uvec3(windowDilations) == uvec3(0)
                    : loadPosition(second, starts.y + offsetOf(window, positionStrides)) == positionOf(place);
                if (reached) sum += load(inputType, first, starts.x + offsetOf(window, readStrides));
            }
        }
    }
    store(inputType, result, int(threadIndex()), sum);
}
