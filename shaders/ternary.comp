#version 460
#extension GL_GOOGLE_include_directive : require
// Ternary.
#include "include/value.glsl"
#include "include/ternary.glsl"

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
    if (op == Select) {
        const bool condition = loadBits(Bool, first, offsets.x).x != 0;
        const uvec2 bits = loadBits(resultType, condition ? second : third, condition ? offsets.y : offsets.z);
        storeBits(resultType, result, int(threadIndex()), bits);
        return;
    }
    const Value a = load(resultType, first, offsets.x);
    const Value b = load(resultType, second, offsets.y);
    const Value c = load(resultType, third, offsets.z);
    store(resultType, result, int(threadIndex()), apply(op, a, b, c));
}
