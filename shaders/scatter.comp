#version 460
#extension GL_GOOGLE_include_directive : require
// Applies the updates in `third` to a result in place. `first` has their places and `second` the stable order that
// sorts those. The thread at the start of a run of equal places applies all of that run, so no atomics are needed and
// the bits are always the same. A dispatch takes the part of each sorted line from begin to end.
#include "include/value.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint rank;
    uint op;
    int begin;
    int end;
    int resultStride;
    int placeStride;
    int updateStride;
    uint axisSize;
};

// ScatterOp, in its order.
const uint Replace = 0, Add = 1, Multiply = 2, Maximum = 3, Minimum = 4;
// Updates that are loaded in one turn, so that a long run does not wait for each.
const int ahead = 8;

ivec3 offsets;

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

int sourceAt(int i)
{
    return loadPosition(second, offsets.y + i * placeStride);
}

int placeOf(int source)
{
    return int(loadBits(Int32, first, offsets.y + source * placeStride).x);
}

void main()
{
    if (threadIndex() / lines >= uint(end - begin)) return;
    int i = begin + int(threadIndex() / lines);
    offsets = locate(threadIndex() % lines, 0, rank);
    const int place = placeOf(sourceAt(i));
    if (uint(place) >= axisSize || (i > begin && placeOf(sourceAt(i - 1)) == place)) return;

    const int target = offsets.x + place * resultStride;
    Value total = load(resultType, result, target);
    for (bool inRun = true; inRun; i += ahead) {
        int places[ahead];
        Value updates[ahead];
        [[unroll]] for (int j = 0; j < ahead; ++j) {
            const int source = sourceAt(i + min(j, end - 1 - i));
            places[j] = placeOf(source);
            updates[j] = load(inputType, third, offsets.z + source * updateStride);
        }
        [[unroll]] for (int j = 0; j < ahead; ++j) {
            inRun = j < end - i && places[j] == place;
            if (inRun) total = apply(total, updates[j]);
        }
    }
    store(resultType, result, target, total);
}
