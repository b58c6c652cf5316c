// A contraction in tiles, one to a group, with cooperative matrices of float16 that are summed in float32. A subgroup
// sums a few matrices, of each of which a thread has eight results. Define first the types Left, Right and Sums,
// loadMatrix(), storeMatrix() and multiplyAddMatrices() as an extension has them, and halvesOf().
#include "tiles.glsl"

layout(constant_id = 12) const uint squaresDown = 1;
layout(constant_id = 13) const uint squaresAcross = 1;

const uint subgroupsAcross = tileColumns / matrixColumns / squaresAcross;
const uint pitch = runs + 2; // spreads the lines over the banks, and keeps them aligned
const uint stageSize = (tileRows + tileColumns) * pitch;
// The runs of each line, as halves. At the end, a matrix of sums for each subgroup.
shared uvec2 staged[stages * stageSize];

Sums sums[squaresDown][squaresAcross];
uint ownRow, ownColumn;

void stashFirst(uint stage, uint fetch, uvec2 share, vec4 run)
{
    staged[stage * stageSize + share.x * pitch + share.y] = halvesOf(run);
}

void stashSecond(uint stage, uint fetch, uvec2 share, vec4 run)
{
    staged[stage * stageSize + (tileRows + share.x) * pitch + share.y] =
        secondInHalves ? floatBitsToUint(run.xy) : halvesOf(run);
}

void multiply(uint stage)
{
    [[unroll]] for (uint run = 0; run < runs; run += matrixDepth / 4) {
        const uint start = stage * stageSize + run;
        Right right[squaresAcross];
        [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
            loadMatrix(right[c], staged, start + (tileRows + ownColumn + matrixColumns * c) * pitch, pitch, true);
        [[unroll]] for (uint r = 0; r < squaresDown; ++r) {
            Left left;
            loadMatrix(left, staged, start + (ownRow + matrixRows * r) * pitch, pitch, false);
            [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
                sums[r][c] = multiplyAddMatrices(left, right[c], sums[r][c]);
        }
    }
}

// Which thread holds which sum is the device's secret, so they pass through shared memory.
void storeSquare(uint r, uint c)
{
    const uint start = gl_SubgroupID * matrixRows * matrixColumns / 2;
    const uint across = gl_SubgroupInvocationID % matrixColumns;
    const uint down = gl_SubgroupInvocationID / matrixColumns;
    const uint top = ownRow + matrixRows * r;
    const int inResult = columnsInResult[ownColumn + matrixColumns * c + across];
    Element elements[8];
    [[unroll]] for (uint i = 0; i < 8; ++i)
        elements[i] = elementOfSum(firstRow + top + down + matrixRows / 8 * i, inResult, chunk);
    // Registers cannot be indexed, and around an epilogue the squares' loop is not unrolled.
    [[unroll]] for (uint square = 0; square < squaresDown * squaresAcross; ++square) {
        if (square == r * squaresAcross + c)
            storeMatrix(sums[square / squaresAcross][square % squaresAcross], staged, start, matrixColumns / 2);
    }
    subgroupBarrier();
    [[unroll]] for (uint i = 0; i < 8; ++i) {
        const uint row = down + matrixRows / 8 * i;
        const float sum = uintBitsToFloat(staged[start + (row * matrixColumns + across) / 2][across % 2]);
        if (inResult >= 0 && firstRow + top + row < rows) storeSum(elements[i], sum + biases[top + row]);
    }
    subgroupBarrier();
}

void main()
{
    if (groupIndex() >= groupCount) return;
    selectTile();
    ownRow = gl_SubgroupID / subgroupsAcross * squaresDown * matrixRows;
    ownColumn = gl_SubgroupID % subgroupsAcross * squaresAcross * matrixColumns;
    [[unroll]] for (uint r = 0; r < squaresDown; ++r) {
        [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
            sums[r][c] = Sums(0.0);
    }
    multiplyAllTerms();
    UNROLL_WITHOUT_EPILOGUE
    for (uint square = 0; square < squaresDown * squaresAcross; ++square)
        storeSquare(square / squaresAcross, square % squaresAcross);
}
