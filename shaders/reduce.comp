#version 460
#extension GL_GOOGLE_include_directive : require
// Reduce. A team combines one chunk of one line; the result is [chunks, lines].
#include "include/value.glsl"
#include "include/arithmetic.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint rank;
    uint lineSize;
    uint lineRank;
    uint lanes;
    uint chunkSize;
    uint chunks;
    uint op;
    uint divisor; // of a Mean
};
#include "include/epilogue.glsl"

// ReduceOp, in its order.
const uint Sum = 0, Mean = 1, Product = 2, Largest = 3, Smallest = 4;

#define Partial Value
Partial combine(Partial a, Partial b)
{
    return op <= Mean ? a + b : op == Product ? a * b : op == Largest ? maximum(a, b) : minimum(a, b);
}
#include "include/team.glsl"

void main()
{
    const uint team = teamIndex(lanes);
    const uint chunk = team / lines;
    const int start = locate(team % lines, 0, rank).x;
    const uint end = chunk < chunks ? min((chunk + 1) * chunkSize, lineSize) : 0;
    const Value neutral = op <= Mean ? zero : op == Product ? one : op == Largest ? lowest(inputType) : highest();
    Value total = neutral;
    // Four elements a turn, so that their loads overlap.
    for (uint from = chunk * chunkSize + laneIndex(lanes); from < end; from += 4 * lanes) {
        Value4 values = Value4(neutral);
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            const uint i = from + j * lanes;
            if (i < end) values[j] = load(inputType, first, start + locate(i, rank, lineRank).x);
        }
        total = combine(total, combine(combine(values.x, values.y), combine(values.z, values.w)));
    }
    total = teamTotal(total, lanes);
    if (op == Mean) total = divide(total, Value(divisor));
    if (chunk < chunks && laneIndex(lanes) == 0) finish(elementAt(int(team)), total);
}
