#version 460
#extension GL_GOOGLE_include_directive : require
// Adds up, in order, the sums that a contraction made of each chunk of its terms.
#include "include/value.glsl"

layout(constant_id = 3) const bool halved = false;

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint chunks;
};
#include "include/epilogue.glsl"

void main()
{
    if (threadIndex() >= count) return;
    const Element element = elementAt(int(threadIndex()));
    Value total = zero;
    // Eight chunks a turn, so that their loads overlap.
    for (uint from = 0; from < chunks; from += 8) {
        Value parts[8];
        [[unroll]] for (uint j = 0; j < 8; ++j)
            parts[j] = from + j < chunks ? load(inputType, first, int((from + j) * count + threadIndex())) : zero;
        total += ((parts[0] + parts[1]) + (parts[2] + parts[3])) + ((parts[4] + parts[5]) + (parts[6] + parts[7]));
    }
#ifdef FLOAT32
    if (halved) total = roundedToHalf(total);
#endif
    finish(element, total);
}
