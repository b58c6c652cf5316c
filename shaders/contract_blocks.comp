#version 460
#extension GL_GOOGLE_include_directive : require
// A few rows of float32 times a weight that is stored in blocks. A team takes a few of the weight's lines, which so
// share the loads of those rows.
#include "include/value.glsl"
#include "include/blocks.glsl"

layout(constant_id = 5) const uint rows = 1;
layout(constant_id = 6) const uint linesOfTeam = 1;
layout(constant_id = 7) const bool halved = false;

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint lines;
    uint turns; // in a line
    uint lanes;
    uint groupsOfPair;
};
#include "include/epilogue.glsl"

// A row's sums, by line.
#define Partial vec4

Partial combine(Partial a, Partial b)
{
    return a + b;
}

Partial exchange(Partial partial, uint mask)
{
    [[unroll]] for (uint line = 0; line < linesOfTeam; ++line)
        partial[line] = exchange(partial[line], mask);
    return partial;
}
#include "include/team.glsl"

void main()
{
    const uint firstLine = teamIndex(lanes) * linesOfTeam;
    const uint end = firstLine < lines ? turns : 0;
    vec4 sums[rows];
    [[unroll]] for (uint row = 0; row < rows; ++row)
        sums[row] = vec4(0);
    for (uint position = laneIndex(lanes); position < end; position += lanes) {
        Turn read[linesOfTeam];
        [[unroll]] for (uint line = 0; line < linesOfTeam; ++line)
            read[line] = turnAt(second, min(firstLine + line, lines - 1) * turns + position, third, groupsOfPair);
        [[unroll]] for (uint which = 0; which < groupsInTurn; ++which) {
            [[unroll]] for (uint row = 0; row < rows; ++row) {
                const Address group = advance(first, int(row * turns * groupsInTurn + groupOf(position, which)), 64);
                vec4 products = vec4(0);
                vec4 total = vec4(0);
                [[unroll]] for (uint quad = 0; quad < 4; ++quad) {
                    vec4 x = uintBitsToFloat(Bits128(advance(group, int(quad), 16)).bits);
                    [[unroll]] for (uint i = 0; i < (halved ? 4 : 0); ++i)
                        x[i] = roundedToHalf(x[i]);
                    total += x;
                    [[unroll]] for (uint line = 0; line < linesOfTeam; ++line) {
                        const vec4 weights = unscaledAt(read[line], which, quad);
                        [[unroll]] for (uint i = 0; i < 4; ++i)
                            products[line] += weights[i] * x[i];
                    }
                }
                [[unroll]] for (uint line = 0; line < linesOfTeam; ++line) {
                    sums[row][line] += scaleOf(read[line], which) * products[line];
                    if (hasOffsets)
                        sums[row][line] += read[line].offsets[which] * ((total.x + total.y) + (total.z + total.w));
                }
            }
        }
    }
    [[unroll]] for (uint row = 0; row < rows; ++row) {
        const vec4 totals = teamTotal(sums[row], lanes);
        // Every lane has all the totals, and takes its own.
        for (uint line = laneIndex(lanes); line < linesOfTeam && firstLine + line < lines; line += lanes) {
            const float total = line == 0 ? totals.x : line == 1 ? totals.y : line == 2 ? totals.z : totals.w;
            finish(elementAt(int(row * lines + firstLine + line)), halved ? roundedToHalf(total) : total);
        }
    }
}
