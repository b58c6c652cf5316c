#version 460
#extension GL_GOOGLE_include_directive : require
// Summarises pieces of any number of tensors, one piece to a group. `first` lists each piece's address and size; the
// result has nine Values for each, which gpu/kernels/Summaries.cpp merges in float64.
#include "include/value.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
};

// Three sums, and two values of which the largest is wanted.
struct Partial {
    Value sums[3];
    Value largest[2];
};

Partial combine(Partial a, Partial b)
{
    [[unroll]] for (int i = 0; i < 3; ++i)
        a.sums[i] += b.sums[i];
    [[unroll]] for (int i = 0; i < 2; ++i)
        a.largest[i] = max(a.largest[i], b.largest[i]);
    return a;
}

Partial exchange(Partial partial, uint mask)
{
    [[unroll]] for (int i = 0; i < 3; ++i)
        partial.sums[i] = exchange(partial.sums[i], mask);
    [[unroll]] for (int i = 0; i < 2; ++i)
        partial.largest[i] = exchange(partial.largest[i], mask);
    return partial;
}
#include "include/team.glsl"

const uint threads = gl_WorkGroupSize.x;
const uint share = 32; // elements that a thread keeps in registers between the passes

Partial nothing()
{
    return Partial(Value[](zero, zero, zero), Value[](lowest(inputType), lowest(inputType)));
}

bool isFinite(Value value)
{
    return abs(value) < highest();
}

// By its bits, because a device may take a subnormal number for 0.
bool isZero(Value value)
{
#ifdef FLOAT32
    return floatBitsToUint(value) << 1 == 0;
#else
    return (unpackDouble2x32(value).x | unpackDouble2x32(value).y << 1) == 0;
#endif
}

// A power of two that brings a magnitude near 1, so that squares neither overflow nor vanish.
Value scaleFor(Value magnitude)
{
#ifdef FLOAT32
    return uintBitsToFloat((254 - min(floatBitsToUint(magnitude) >> 23 & 0xffu, 253)) << 23);
#else
    return packDouble2x32(uvec2(0, (2046 - min(unpackDouble2x32(magnitude).y >> 20 & 0x7ffu, 2045)) << 20));
#endif
}

void main()
{
    const int piece = int(groupIndex());
    if (piece >= groupCount) return;
    const Address address = loadBits(UInt64, first, 2 * piece);
    const uint size = loadBits(UInt64, first, 2 * piece + 1).x;

    // Past the end, elements count as NaN.
    Value values[share];
    [[unroll]] for (uint j = 0; j < share; ++j) {
        const uint i = j * threads + gl_LocalInvocationIndex;
        values[j] = i < size ? load(inputType, address, int(i)) : Value(notANumber);
    }

    Partial census = nothing();
    [[unroll]] for (uint j = 0; j < share; ++j) {
        const Value value = values[j];
        census.sums[0] += Value(isFinite(value));
        census.sums[1] += Value(isinf(value));
        census.sums[2] += Value(isZero(value));
        census.largest[0] = isFinite(value) ? max(census.largest[0], -value) : census.largest[0];
        census.largest[1] = isFinite(value) ? max(census.largest[1], value) : census.largest[1];
    }
    census = teamTotal(census, threads);
    const Value scale = scaleFor(max(census.largest[0], census.largest[1]));

    // The first pass estimates the mean, and the second takes the moments about that.
    Value centre = zero;
    Partial moments;
    [[unroll]] for (int pass = 0; pass < 2; ++pass) {
        if (pass == 1) centre = moments.sums[0] / max(census.sums[0], one);
        moments = nothing();
        [[unroll]] for (uint j = 0; j < share; ++j) {
            const Value away = isFinite(values[j]) ? values[j] * scale - centre : zero;
            moments.sums[0] += away;
            moments.sums[1] += away * away;
        }
        moments = teamTotal(moments, threads);
    }

    if (gl_LocalInvocationIndex == 0) {
        const Value summary[] = {census.sums[0], census.sums[1], census.sums[2], -census.largest[0], census.largest[1],
            scale, centre, moments.sums[0], moments.sums[1]};
        [[unroll]] for (int i = 0; i < summary.length(); ++i) {
            store(resultType, result, piece * summary.length() + i, summary[i]);
        }
    }
}
