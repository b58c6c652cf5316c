// How a group walks the terms of one tile of a contraction. They pass through shared memory a stage at a time, and the
// next are fetched into registers while those are multiplied. A line is a row of the first operand or a column of the
// second, and a run is four neighbouring terms of a line. The other side is gpu/kernels/Tiles.h.
#include "contraction.glsl"

layout(constant_id = 6) const uint tileRows = 64;
layout(constant_id = 7) const uint tileColumns = 64;
layout(constant_id = 8) const uint depth = 16; // terms in a stage
layout(constant_id = 9) const uint stages = 2; // a second one saves a barrier in each turn
layout(constant_id = 10) const uint firstOrder = 0;
layout(constant_id = 11) const uint secondOrder = 0;

// Neighbouring threads fetch neighbouring lines, or neighbouring runs, or runs that each take one load.
const uint AcrossLines = 0, AlongTerms = 1, Packed = 2;

const uint threads = gl_WorkGroupSize.x;
const uint runs = depth / 4;
const uint firstFetches = (tileRows * runs + threads - 1) / threads;
const uint secondFetches = (tileColumns * runs + threads - 1) / threads;
const bool secondInHalves = secondOrder == Packed && secondType == Float16;
const bool wholeRuns = firstOrder == Packed || secondOrder == Packed;

// Places take divisions, so each is found by one thread.
shared Place columnPlaces[tileColumns];
shared int columnsInResult[tileColumns];
shared Value biases[tileRows];
shared Place termPlaces[windowed ? threads : 1];
shared int termsInFirst[windowed ? threads : 1];

uint firstRow, firstColumn, chunk, termsBegin, termsEnd;
Value ownBias;
int rowOffsets[firstFetches];
Place places[secondFetches];
Value4 firstFetched[firstFetches], secondFetched[secondFetches];

// The shader defines these. The first two put a thread's run into a stage.
void stashFirst(uint stage, uint fetch, uvec2 lineAndRun, Value4 run);
void stashSecond(uint stage, uint fetch, uvec2 lineAndRun, Value4 run);
void multiply(uint stage);

// The line (x) and the run (y) of one of this thread's fetches.
uvec2 shareOf(uint order, uint lines, uint fetch)
{
    const uint thread = gl_LocalInvocationIndex;
    if (order == AcrossLines) return uvec2(thread % lines, thread / lines + fetch * (threads / lines));
    return uvec2(thread / runs + fetch * (threads / runs), thread % runs);
}

// Whether this thread fetches anything of an operand, whose stage may have fewer runs than there are threads.
bool hasShare(uint lines)
{
    return lines * runs >= threads || gl_LocalInvocationIndex < lines * runs;
}

void tabulateTerms(uint from)
{
    int inFirst;
    termPlaces[gl_LocalInvocationIndex] = placeOfTerm(from + gl_LocalInvocationIndex, inFirst);
    if (firstOrder != Packed) termsInFirst[gl_LocalInvocationIndex] = inFirst;
}

Place lookUpTerm(uint run, uint j, out int inFirst)
{
    if (!windowed) return placeOfTerm(run + j, inFirst);
    inFirst = termsInFirst[(run - termsBegin) % threads + j];
    return termPlaces[(run - termsBegin) % threads + j];
}

// Bytes stay together, in the first component, and halves in the first two.
Value4 loadPacked(uint type, Address address, int index)
{
#ifdef BYTES
    return Value4(Bits32(advance(address, index, 1)).bits, 0, 0, 0);
#elif defined(FLOAT32)
    if (type == Float16) return uintBitsToFloat(uvec4(Bits64(advance(address, index, 2)).bits, 0, 0));
    return uintBitsToFloat(Bits128(advance(address, index, 4)).bits);
#else
    return Value4(0);
#endif
}

// What stands for a term past the end: 0, or for unsigned bytes what becomes 0 when they are made signed.
Value4 absentRun(uint type, uint order)
{
#ifdef BYTES
    if (type == UInt8) return Value4(order == Packed ? int(0x80808080u) : 0x80);
#endif
    return Value4(0);
}

void fetchRuns(uint from)
{
    int inFirst;
    [[unroll]] for (uint i = 0; i < firstFetches; ++i) {
        const uint run = from + 4 * shareOf(firstOrder, tileRows, i).y;
        firstFetched[i] = absentRun(inputType, firstOrder);
        if (run < termsEnd && hasShare(tileRows)) {
            if (firstOrder == Packed) firstFetched[i] = loadPacked(inputType, first, rowOffsets[i] + int(run));
            [[unroll]] for (uint j = 0; j < (firstOrder == Packed ? 0 : 4); ++j) {
                lookUpTerm(run, j, inFirst);
                if (wholeRuns || run + j < termsEnd)
                    firstFetched[i][j] = load(inputType, first, rowOffsets[i] + inFirst);
            }
        }
    }
    [[unroll]] for (uint i = 0; i < secondFetches; ++i) {
        const uint run = from + 4 * shareOf(secondOrder, tileColumns, i).y;
        secondFetched[i] = absentRun(secondType, secondOrder);
        if (run < termsEnd && hasShare(tileColumns)) {
            if (secondOrder == Packed) secondFetched[i] = loadPacked(secondType, second, places[i].w + int(run));
            [[unroll]] for (uint j = 0; j < (secondOrder == Packed ? 0 : 4); ++j) {
                const Place place = places[i] + lookUpTerm(run, j, inFirst);
                const bool exists = wholeRuns || run + j < termsEnd;
                const bool inside = isInside(place);
                if (exists) secondFetched[i][j] = padding;
                if (exists && inside) secondFetched[i][j] = load(secondType, second, place.w);
            }
        }
    }
}

// Finds the group's tile and its chunk of the terms. Lines past the end repeat the last, and are not stored.
void selectTile()
{
    uint group = groupIndex();
    const uint thread = gl_LocalInvocationIndex;
    const uvec2 tiles = (uvec2(columns, rows) + uvec2(tileColumns, tileRows) - 1) / uvec2(tileColumns, tileRows);
    firstColumn = group % tiles.x * tileColumns;
    group /= tiles.x;
    firstRow = group % tiles.y * tileRows;
    group /= tiles.y;
    chunk = group % chunks;
    selectBatch(group / chunks);
    termsBegin = chunk * chunkSize;
    termsEnd = min(termsBegin + chunkSize, termCount);

    // At the end, where it is needed, nothing would hide the wait for it.
    ownBias = thread < tileRows ? biasOf(min(firstRow + thread, rows - 1), chunk) : zero;
    if (thread < tileColumns) {
        int inResult;
        columnPlaces[thread] = placeOfColumn(min(firstColumn + thread, columns - 1), inResult);
        columnsInResult[thread] = firstColumn + thread < columns ? inResult : -1;
    }
    if (windowed) tabulateTerms(termsBegin);
    barrier();
    [[unroll]] for (uint i = 0; i < firstFetches; ++i)
        rowOffsets[i] = firstOffset + int(min(firstRow + shareOf(firstOrder, tileRows, i).x, rows - 1)) * rowStride;
    [[unroll]] for (uint i = 0; i < secondFetches; ++i)
        places[i] = columnPlaces[shareOf(secondOrder, tileColumns, i).x % tileColumns];
}

// Afterwards the stages' memory is free for other uses.
void multiplyAllTerms()
{
    fetchRuns(termsBegin);
    if (gl_LocalInvocationIndex < tileRows) biases[gl_LocalInvocationIndex] = ownBias;
    uint stage = 0;
    for (uint next = termsBegin + depth; next < termsEnd + depth; next += depth) {
        [[unroll]] for (uint i = 0; i < firstFetches; ++i) {
            if (hasShare(tileRows)) stashFirst(stage, i, shareOf(firstOrder, tileRows, i), firstFetched[i]);
        }
        [[unroll]] for (uint i = 0; i < secondFetches; ++i) {
            if (hasShare(tileColumns)) stashSecond(stage, i, shareOf(secondOrder, tileColumns, i), secondFetched[i]);
        }
        if (windowed && (next - termsBegin) % threads == 0) {
            barrier();
            tabulateTerms(next);
        }
        barrier();
        fetchRuns(next);
        multiply(stage);
        if (stages == 1) barrier();
        stage = stages - 1 - stage;
    }
    barrier();
}
