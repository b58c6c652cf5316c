#version 460
#extension GL_GOOGLE_include_directive : require
// Copies bits from one strided view to another, or hands a part of a Concat to its epilogue.
#ifdef EPILOGUE
#include "include/value.glsl"
#include "include/chain.glsl"
#else
#include "include/launch.glsl"
#include "include/memory.glsl"
#endif

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
    int start; // in the result
};

void main()
{
    if (threadIndex() >= count) return;
    const ivec3 offsets = locate(threadIndex(), 0, rank);
    const uvec2 bits = loadBits(inputType, first, offsets.x);
#ifdef EPILOGUE
    finish(elementAt(start + offsets.y), uintBitsToFloat(bits.x));
#else
    storeBits(inputType, result, start + offsets.y, bits);
#endif
}
