#version 460
#extension GL_GOOGLE_include_directive : require
// Binary. The operation is a parameter, so that one pipeline serves a whole model.
#include "include/value.glsl"
#include "include/arithmetic.glsl"
#ifdef FLOAT32
#include "include/exponential.glsl"
#endif
#include "include/binary.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
    uint op;
};

void main()
{
    if (threadIndex() >= count) return;
    const ivec3 offsets = locate(threadIndex(), 0, rank);
    const Value a = load(inputType, first, offsets.x);
    const Value b = load(inputType, second, offsets.y);
    const Value value = apply(op, a, b);
    if (op < Equal) store(inputType, result, int(threadIndex()), value);
    else storeBits(Bool, result, int(threadIndex()), uvec2(value != zero, 0));
}
