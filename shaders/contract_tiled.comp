#version 460
#extension GL_GOOGLE_include_directive : require
// A contraction in tiles, one to a group, with ordinary arithmetic or with dot products of bytes. A thread sums a few
// squares of 4 × 4 results. If the group has more threads than that takes, it is cut into slices that share the terms.
#include "include/tiles.glsl"

layout(constant_id = 12) const uint squaresDown = 1;
layout(constant_id = 13) const uint squaresAcross = 1;

const uint threadsDown = tileRows / 4 / squaresDown;
const uint threadsAcross = tileColumns / 4 / squaresAcross;
const uint sliceSize = threadsDown * threadsAcross;
const uint slices = threads / sliceSize;

// A level of a stage is one Value of each line: a term, or a run of bytes.
#ifdef BYTES
const uint levels = runs;
#else
const uint levels = depth;
#endif
const uint firstQuads = tileRows / 4;
const uint pitch = firstQuads + tileColumns / 4 + 1; // the odd one spreads a line over the banks
const uint stagedQuads = stages * levels * pitch;
shared Value4 quads[stagedQuads > 4 * threads ? stagedQuads : 4 * threads];

Value4 sums[squaresDown * 4][squaresAcross];
uint slice, rowQuad, columnQuad;

#ifdef BYTES
// With all bytes made signed, Σ (a - α)(b - β) = Σ ab - β Σ a - α Σ b + n αβ. The first sum is of dot products.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [ 6018, 6019 ], id = 4450) int signedDot(
    int a, int b, spirv_literal int format);

shared int lineTotals[tileRows + tileColumns];
shared int zeroPoints[tileRows + tileColumns];
int firstTotals[firstFetches], secondTotals[secondFetches];

void stash(uint stage, uint line, uint run, uint type, uint order, Value4 bytes, inout int total)
{
    const Value4 shifted = (bytes & 0xff) << Value4(0, 8, 16, 24);
    int word = order == Packed ? bytes.x : shifted.x | shifted.y | shifted.z | shifted.w;
    if (type == UInt8) word ^= int(0x80808080u);
    total += signedDot(word, 0x01010101, 0);
    quads[(stage * levels + run) * pitch + line / 4][line % 4] = word;
}

void stashFirst(uint stage, uint fetch, uvec2 share, Value4 run)
{
    stash(stage, share.x, share.y, inputType, firstOrder, run, firstTotals[fetch]);
}

void stashSecond(uint stage, uint fetch, uvec2 share, Value4 run)
{
    stash(stage, tileRows + share.x, share.y, secondType, secondOrder, run, secondTotals[fetch]);
}

Value times(Value left, Value right)
{
    return signedDot(left, right, 0);
}

void prepareLines()
{
    for (uint line = gl_LocalInvocationIndex; line < tileRows + tileColumns; line += threads) {
        lineTotals[line] = 0;
        zeroPoints[line] = line < tileRows
            ? firstZeroPoint(min(firstRow + line, rows - 1)) - (inputType == UInt8 ? 128 : 0)
            : secondZeroPoint(min(firstColumn + line - tileRows, columns - 1)) - (secondType == UInt8 ? 128 : 0);
    }
    padding = secondZeroPoint(0);
    [[unroll]] for (uint i = 0; i < firstFetches; ++i)
        firstTotals[i] = 0;
    [[unroll]] for (uint i = 0; i < secondFetches; ++i)
        secondTotals[i] = 0;
}

void gatherLineTotals()
{
    [[unroll]] for (uint i = 0; i < firstFetches; ++i) {
        if (hasShare(tileRows)) atomicAdd(lineTotals[shareOf(firstOrder, tileRows, i).x], firstTotals[i]);
    }
    [[unroll]] for (uint i = 0; i < secondFetches; ++i) {
        const uint line = tileRows + shareOf(secondOrder, tileColumns, i).x;
        if (hasShare(tileColumns)) atomicAdd(lineTotals[line], secondTotals[i]);
    }
}

// What to add to the sum at a place in the tile.
Value addendOf(uint row, uint column)
{
    const int alpha = zeroPoints[row];
    const int beta = zeroPoints[tileRows + column];
    return int(termsEnd - termsBegin) * alpha * beta - beta * lineTotals[row] - alpha * lineTotals[tileRows + column];
}
#else
void stash(uint stage, uint line, uint run, Value4 terms)
{
    [[unroll]] for (uint j = 0; j < 4; ++j)
        quads[(stage * levels + 4 * run + j) * pitch + line / 4][line % 4] = inPrecision(terms[j]);
}

void stashFirst(uint stage, uint fetch, uvec2 share, Value4 run)
{
    stash(stage, share.x, share.y, run);
}

void stashSecond(uint stage, uint fetch, uvec2 share, Value4 run)
{
#ifdef FLOAT32
    const uvec4 halves = floatBitsToUint(run.xxyy) >> uvec4(0, 16, 0, 16) & 0xffff;
    [[unroll]] for (uint j = 0; j < (secondInHalves ? 4 : 0); ++j)
        run[j] = decodeFloat(Float16, halves[j]);
#endif
    stash(stage, tileRows + share.x, share.y, run);
}

Value times(Value left, Value right)
{
    return left * right;
}

Value addendOf(uint row, uint column)
{
    return biases[row];
}
#endif

void multiply(uint stage)
{
    const uint start = (stage * levels + slice * (levels / slices)) * pitch;
    [[unroll]] for (uint level = 0; level < levels / slices; ++level) {
        Value4 left[squaresDown], right[squaresAcross];
        [[unroll]] for (uint r = 0; r < squaresDown; ++r)
            left[r] = quads[start + rowQuad + level * pitch + r * threadsDown];
        [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
            right[c] = quads[start + columnQuad + level * pitch + firstQuads + c * threadsAcross];
        // To and fro, so that each product shares a factor with the one before.
        [[unroll]] for (uint r = 0; r < 4 * squaresDown; ++r) {
            [[unroll]] for (uint i = 0; i < 4 * squaresAcross; ++i) {
                const uint c = r % 2 == 0 ? i : 4 * squaresAcross - 1 - i;
                sums[r][c / 4][c % 4] += times(left[r / 4][r % 4], right[c / 4][c % 4]);
            }
        }
    }
}

// One square of every thread passes through shared memory, so that the slices are added up in order, and neighbouring
// threads store neighbouring results.
void storeSquares(uint r, uint c)
{
    const uint width = 4 * threadsAcross;
    const uint rowsAtOnce = threads / width;
    const uint turns = 16 / slices;
#ifdef EPILOGUE
    const uint atOnce = turns < 4 ? turns : 4; // so that the epilogue's loads overlap
#else
    const uint atOnce = 1;
#endif
    const uint across = gl_LocalInvocationIndex % width;
    const uint down = gl_LocalInvocationIndex / width;
    // Registers cannot be indexed, and around an epilogue the squares' loop is not unrolled.
    [[unroll]] for (uint square = 0; square < squaresDown * squaresAcross; ++square) {
        if (square != r * squaresAcross + c) continue;
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            quads[4 * slice * sliceSize + (4 * rowQuad + j) * threadsAcross + columnQuad] =
                sums[square / squaresAcross * 4 + j][square % squaresAcross];
        }
    }
    barrier();

    const int inResult = columnsInResult[c * width + across];
    UNROLL_WITHOUT_EPILOGUE
    for (uint done = 0; done < turns; done += atOnce) {
        Element elements[atOnce];
        [[unroll]] for (uint i = 0; i < atOnce; ++i)
            elements[i] =
                elementOfSum(firstRow + r * 4 * threadsDown + down + (done + i) * rowsAtOnce, inResult, chunk);
        [[unroll]] for (uint i = 0; i < atOnce; ++i) {
            const uint quad = (down + (done + i) * rowsAtOnce) * threadsAcross + across / 4;
            Value total = quads[quad][across % 4];
            [[unroll]] for (uint other = 1; other < slices; ++other)
                total += quads[4 * other * sliceSize + quad][across % 4];
            const uint row = r * 4 * threadsDown + down + (done + i) * rowsAtOnce;
            total += addendOf(row, c * width + across);
            if (inResult >= 0 && firstRow + row < rows) storeSum(elements[i], total);
        }
    }
    barrier();
}

void main()
{
    if (groupIndex() >= groupCount) return;
    selectTile();
#ifdef BYTES
    prepareLines();
#endif

    // A subgroup takes a block that is nearly square, and so reads the fewest quads.
    const uint blockWidth = min(threadsAcross, 8);
    const uint member = gl_LocalInvocationIndex % sliceSize;
    slice = slices > 1 ? gl_LocalInvocationIndex / sliceSize : 0;
    rowQuad = member / blockWidth % threadsDown;
    columnQuad = member % blockWidth + member / (blockWidth * threadsDown) * blockWidth;
    [[unroll]] for (uint r = 0; r < squaresDown * 4; ++r) {
        [[unroll]] for (uint c = 0; c < squaresAcross; ++c)
            sums[r][c] = Value4(0);
    }

    multiplyAllTerms();
#ifdef BYTES
    gatherLineTotals();
#endif
    UNROLL_WITHOUT_EPILOGUE
    for (uint square = 0; square < squaresDown * squaresAcross; ++square)
        storeSquares(square / squaresAcross, square % squaresAcross);
}
