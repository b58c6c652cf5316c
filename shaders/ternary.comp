#version 460
#extension GL_GOOGLE_include_directive : require
// Ternary.
#include "include/value.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
    uint op;
};

// TernaryOp, in its order.
const uint Select = 0, MultiplyAdd = 1, Clamp = 2, Gate = 3;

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
    const Value y = op == MultiplyAdd ? a * b + c : op == Clamp ? minimum(maximum(a, b), c) : b <= c ? Value(0) : a;
    store(resultType, result, int(threadIndex()), y);
}
