#version 460
#extension GL_GOOGLE_include_directive : require
// A contraction in square tiles, one to a group. Operands pass through shared memory a few terms at a time, and the
// next terms are fetched into registers while those are multiplied.
#include "include/contraction.glsl"

layout(constant_id = 4) const uint tile = 64;
layout(constant_id = 5) const uint depth = 16; // terms in shared memory
layout(constant_id = 6) const uint blocks = 1; // a thread sums blocks × blocks squares of 4 × 4 results
// Whether neighbouring threads fetch neighbouring terms, because those lie closer in memory than rows or columns.
layout(constant_id = 7) const bool firstAlongTerms = true;
layout(constant_id = 8) const bool secondAlongTerms = false;

// A quad is four rows or columns, a quarter of a tile apart, so that neighbouring quads are neighbours in memory.
const uint threads = gl_WorkGroupSize.x;
const uint quads = tile / 4;
const uint pitch = quads + 1; // spreads one quad's terms over the banks
const uint termsAtOnce = threads / quads;
const uint fetches = depth / termsAtOnce;
const uint threadsAcross = quads / blocks;

shared Value4 firstTile[depth * pitch];
shared Value4 secondTile[depth * pitch];
// Places take divisions, so each is found by one thread.
shared Place columnPlaces[tile];
shared int columnsInResult[tile];
shared Place termPlaces[threads];
shared int termsInFirst[threads];

uint termsBegin, termsEnd;
// This thread's quad (x) and first term (y) of each operand.
uvec2 firstShare, secondShare;
ivec4 rowOffsets;
Place places[4];
Value4 firstFetched[fetches], secondFetched[fetches];

uvec2 shareOf(bool alongTerms)
{
    const uint thread = gl_LocalInvocationIndex;
    return alongTerms ? uvec2(thread / termsAtOnce, thread % termsAtOnce) : uvec2(thread % quads, thread / quads);
}

void tabulateTerms(uint from)
{
    int inFirst;
    termPlaces[gl_LocalInvocationIndex] = placeOfTerm(from + gl_LocalInvocationIndex, inFirst);
    termsInFirst[gl_LocalInvocationIndex] = inFirst;
}

Place lookUpTerm(uint term, out int inFirst)
{
    if (!windowed) return placeOfTerm(term, inFirst);
    inFirst = termsInFirst[(term - termsBegin) % threads];
    return termPlaces[(term - termsBegin) % threads];
}

void fetch(uint from)
{
    [[unroll]] for (uint i = 0; i < fetches; ++i) {
        int inFirst;
        uint term = from + firstShare.y + i * termsAtOnce;
        lookUpTerm(term, inFirst);
        firstFetched[i] = Value4(0);
        if (term < termsEnd) {
            const ivec4 offsets = rowOffsets + inFirst;
            [[unroll]] for (uint j = 0; j < 4; ++j)
                firstFetched[i][j] = load(inputType, first, offsets[j]);
        }
        term = from + secondShare.y + i * termsAtOnce;
        const Place termPlace = lookUpTerm(term, inFirst);
        secondFetched[i] = Value4(0);
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            const Place place = places[j] + termPlace;
            const bool inside = isInside(place);
            if (term < termsEnd && inside) secondFetched[i][j] = load(inputType, second, place.w);
        }
    }
}

void main()
{
    uint group = groupIndex();
    if (group >= groupCount) return;
    const uint thread = gl_LocalInvocationIndex;
    const uvec2 tiles = (uvec2(columns, rows) + tile - 1) / tile;
    const uint firstColumn = group % tiles.x * tile;
    group /= tiles.x;
    const uint firstRow = group % tiles.y * tile;
    group /= tiles.y;
    const uint chunk = group % chunks;
    selectBatch(group / chunks);
    termsBegin = chunk * chunkSize;
    termsEnd = min(termsBegin + chunkSize, termCount);

    // Rows and columns past the end repeat the last, and are not stored.
    if (thread < tile) {
        int inResult;
        columnPlaces[thread] = placeOfColumn(min(firstColumn + thread, columns - 1), inResult);
        columnsInResult[thread] = firstColumn + thread < columns ? inResult : -1;
    }
    if (windowed) tabulateTerms(termsBegin);
    barrier();
    firstShare = shareOf(firstAlongTerms);
    secondShare = shareOf(secondAlongTerms);
    [[unroll]] for (uint j = 0; j < 4; ++j) {
        rowOffsets[j] = firstOffset + int(min(firstRow + firstShare.x + j * quads, rows - 1)) * rowStride;
        places[j] = columnPlaces[secondShare.x + j * quads];
    }

    const uint rowQuad = thread / threadsAcross;
    const uint columnQuad = thread % threadsAcross;
    Value4 sums[blocks * 4][blocks];
    [[unroll]] for (uint r = 0; r < blocks * 4; ++r) {
        [[unroll]] for (uint c = 0; c < blocks; ++c)
            sums[r][c] = Value4(0);
    }

    fetch(termsBegin);
    for (uint next = termsBegin + depth; next < termsEnd + depth; next += depth) {
        [[unroll]] for (uint i = 0; i < fetches; ++i) {
            firstTile[(firstShare.y + i * termsAtOnce) * pitch + firstShare.x] = firstFetched[i];
            secondTile[(secondShare.y + i * termsAtOnce) * pitch + secondShare.x] = secondFetched[i];
        }
        if (windowed && (next - termsBegin) % threads == 0) tabulateTerms(next);
        barrier();
        fetch(next);
        [[unroll]] for (uint term = 0; term < depth; ++term) {
            [[unroll]] for (uint r = 0; r < blocks; ++r) {
                const Value4 left = firstTile[term * pitch + rowQuad + r * threadsAcross];
                [[unroll]] for (uint c = 0; c < blocks; ++c) {
                    const Value4 right = secondTile[term * pitch + columnQuad + c * threadsAcross];
                    [[unroll]] for (uint j = 0; j < 4; ++j)
                        sums[r * 4 + j][c] += left[j] * right;
                }
            }
        }
        barrier();
    }

    // Every bias is loaded before anything is stored, which a compiler could not know to be safe.
    uint ownRows[blocks * 4];
    Value biases[blocks * 4];
    [[unroll]] for (uint r = 0; r < blocks * 4; ++r) {
        ownRows[r] = firstRow + rowQuad + r / 4 * threadsAcross + r % 4 * quads;
        biases[r] = biasOf(min(ownRows[r], rows - 1), chunk);
    }
    [[unroll]] for (uint c = 0; c < blocks * 4; ++c) {
        const int inResult = columnsInResult[columnQuad + c / 4 * threadsAcross + c % 4 * quads];
        [[unroll]] for (uint r = 0; r < blocks * 4; ++r) {
            if (inResult >= 0 && ownRows[r] < rows) {
                storeSum(ownRows[r], inResult, chunk, sums[r][c / 4][c % 4] + biases[r]);
            }
        }
    }
}
