#version 460
#extension GL_GOOGLE_include_directive : require
// A Chain. Its links are parameters, so that one pipeline serves all, and no compiler merges two of their roundings.
#include "include/value.glsl"
#include "include/arithmetic.glsl"
#include "include/exponential.glsl"
#include "include/trigonometry.glsl"
#include "include/unary.glsl"
#include "include/binary.glsl"
#include "include/ternary.glsl"

const uint mostInputs = 6, mostLinks = 10;

layout(push_constant) uniform Parameters
{
    OPERANDS;
    Address more[3];
    uint count;
    uint rank; // the axes come twice: with the strides of the first three inputs, and of the others
    uint bools; // a bit for each input, and the next for the result
    uint sizes; // how many inputs, and from the fourth bit on how many links
    uint links[mostLinks]; // four bits for each operand, then for how many they are, and then the operation
};

// Registers cannot be indexed.
shared float values[mostInputs + mostLinks - 1][gl_WorkGroupSize.x];

float operand(uint link, uint position)
{
    return values[link >> 4 * position & 15][gl_LocalInvocationIndex];
}

void main()
{
    if (threadIndex() >= count) return;
    const uint inputs = sizes & 7;
    const ivec3 offsets[2] = {
        locate(threadIndex(), 0, rank), inputs > 3 ? locate(threadIndex(), rank, rank) : ivec3(0)};
    const Address addresses[mostInputs] = {first, second, third, more[0], more[1], more[2]};
    // All loads are under way before any is waited for.
    uint bits[mostInputs];
    [[unroll]] for (uint i = 0; i < mostInputs; ++i) {
        bits[i] = 0;
        if (i < inputs && (bools >> i & 1) == 0) bits[i] = loadBits(Float32, addresses[i], offsets[i / 3][i % 3]).x;
    }
    [[unroll]] for (uint i = 0; i < mostInputs; ++i) {
        if ((bools >> i & 1) != 0)
            bits[i] = floatBitsToUint(float(loadBits(Bool, addresses[i], offsets[i / 3][i % 3]).x));
        values[i][gl_LocalInvocationIndex] = uintBitsToFloat(bits[i]);
    }
    float value = 0;
    for (uint position = 0; position < sizes >> 3; ++position) {
        if (position > 0) values[mostInputs + position - 1][gl_LocalInvocationIndex] = value;
        const uint link = links[position];
        const uint op = link >> 16;
        switch (link >> 12 & 15) {
        case 1: value = apply(op, operand(link, 0)); break;
        case 2: value = apply(op, operand(link, 0), operand(link, 1)); break;
        default: value = apply(op, operand(link, 0), operand(link, 1), operand(link, 2));
        }
    }
    if ((bools >> mostInputs & 1) != 0) storeBits(Bool, result, int(threadIndex()), uvec2(value != 0, 0));
    else store(Float32, result, int(threadIndex()), value);
}
