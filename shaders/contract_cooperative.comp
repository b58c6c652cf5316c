#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_cooperative_matrix : require
// A contraction in tiles, one to a group, with cooperative matrices of float16 that are summed in float32. A subgroup,
// which has 32 threads, sums a few squares of 16 × 16 results.
#include "include/tiles.glsl"

layout(constant_id = 12) const uint squaresDown = 1;
layout(constant_id = 13) const uint squaresAcross = 1;

#define Factors fcoopmatNV<16, gl_ScopeSubgroup, 16, 16>
#define Sums fcoopmatNV<32, gl_ScopeSubgroup, 16, 16>

const uint subgroupsAcross = tileColumns / 16 / squaresAcross;
const uint pitch = runs + 2; // spreads the lines over the banks, and keeps them aligned
const uint stageSize = (tileRows + tileColumns) * pitch;
// The runs of each line, as halves. At the end, a square of sums for each subgroup.
shared uvec2 staged[stages * stageSize];

Sums sums[squaresDown][squaresAcross];
uint ownRow, ownColumn;

// The devices that have the extension round this conversion to even, and keep subnormal numbers.
uvec2 halvesOf(vec4 run)
{
    return uvec2(packHalf2x16(run.xy), packHalf2x16(run.zw));
}

void stashFirst(uint stage, uint fetch, uvec2 share, vec4 run)
{
    staged[stage * stageSize + share.x * pitch + share.y] = halvesOf(run);
}

void stashSecond(uint stage, uint fetch, uvec2 share, vec4 run)
{
    staged[stage * stageSize + (tileRows + share.x) * pitch + share.y] = halvesOf(run);
}

void multiply(uint stage)
{
    [[unroll]] for (uint run = 0; run < runs; run += 4) {
        const uint start = stage * stageSize + run;
        Factors right[squaresAcross];
        [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
            coopMatLoadNV(right[c], staged, start + (tileRows + ownColumn + 16 * c) * pitch, pitch, true);
        [[unroll]] for (uint r = 0; r < squaresDown; ++r) {
            Factors left;
            coopMatLoadNV(left, staged, start + (ownRow + 16 * r) * pitch, pitch, false);
            [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
                sums[r][c] = coopMatMulAddNV(left, right[c], sums[r][c]);
        }
    }
}

// Which thread holds which sum is the device's secret, so they pass through shared memory.
void storeSquares(uint r)
{
    const uint start = gl_SubgroupID * 128;
    const uint across = gl_SubgroupInvocationID % 16;
    const uint down = gl_SubgroupInvocationID / 16;
    [[unroll]] for (uint c = 0; c < squaresAcross; ++c) {
        coopMatStoreNV(sums[r][c], staged, start, 8, false);
        subgroupBarrier();
        const int inResult = columnsInResult[ownColumn + 16 * c + across];
        [[unroll]] for (uint i = 0; i < 8; ++i) {
            const float sum = uintBitsToFloat(staged[start + (down + 2 * i) * 8 + across / 2][across % 2]);
            const uint row = ownRow + 16 * r + down + 2 * i;
            if (inResult >= 0 && firstRow + row < rows) storeSum(firstRow + row, inResult, chunk, sum + biases[row]);
        }
        subgroupBarrier();
    }
}

void main()
{
    if (groupIndex() >= groupCount) return;
    selectTile();
    ownRow = gl_SubgroupID / subgroupsAcross * squaresDown * 16;
    ownColumn = gl_SubgroupID % subgroupsAcross * squaresAcross * 16;
    [[unroll]] for (uint r = 0; r < squaresDown; ++r) {
        [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
            sums[r][c] = Sums(0.0);
    }
    multiplyAllTerms();
    [[unroll]] for (uint r = 0; r < squaresDown; ++r)
        storeSquares(r);
}
