#version 460
#extension GL_GOOGLE_include_directive : require
// Applies updates to a result in place. Each place has one owner among its line's threads, which takes that place's
// updates in order, so no atomics are needed and every run gives the same bits.
#include "include/value.glsl"
#include "include/indices.glsl"

layout(push_constant) uniform Parameters {
    OPERANDS;
    uint lines;
    uint rank;
    uint owners; // a power of two
    uint op;
    int begin;
    int end;
    int axisSize;
    int resultStride;
    int indexStride;
    int updateStride;
};

// ScatterOp, in its order.
const uint Replace = 0, Add = 1, Multiply = 2, Maximum = 3, Minimum = 4;

Value apply(Value old, Value update)
{
    switch (op) {
    case Add: return old + update;
    case Multiply: return old * update;
    case Maximum: return maximum(old, update);
    case Minimum: return minimum(old, update);
    }
    return update;
}

void main()
{
    const uint owner = threadIndex() / lines;
    if (owner >= owners) return;
    const ivec3 offsets = locate(threadIndex() % lines, 0, rank);
    for (int i = begin; i < end; ++i) {
        const int position = checkedIndex(first, offsets.y + i * indexStride, axisSize, fault);
        if (position < 0 || (uint(position) & (owners - 1)) != owner) continue;
        const int target = offsets.x + position * resultStride;
        const Value update = load(inputType, second, offsets.z + i * updateStride);
        store(resultType, result, target, apply(load(resultType, result, target), update));
    }
}
