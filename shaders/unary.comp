#version 460
#extension GL_GOOGLE_include_directive : require
// Unary. The operation is a parameter, so that one pipeline serves a whole model.
#include "include/value.glsl"
#include "include/arithmetic.glsl"
#ifdef FLOAT32
#include "include/exponential.glsl"
#include "include/trigonometry.glsl"
#endif
#include "include/unary.glsl"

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
    const Value value = apply(op, load(inputType, first, locate(threadIndex(), 0, rank).x));
    if (op == IsNan || op == IsInf) storeBits(Bool, result, int(threadIndex()), uvec2(value != zero, 0));
    else store(inputType, result, int(threadIndex()), value);
}
