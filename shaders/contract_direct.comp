#version 460
#extension GL_GOOGLE_include_directive : require
// A contraction with a team to each result, for when there are too few rows or columns to fill a tile: a matrix
// times a vector, or the gradient of a depthwise convolution's weight.
#include "include/contraction.glsl"

#define Partial Value
Partial combine(Partial a, Partial b)
{
    return a + b;
}
#include "include/team.glsl"

void main()
{
    uint team = teamIndex(lanes);
    const uint column = team % columns;
    team /= columns;
    const uint row = team % rows;
    team /= rows;
    const uint chunk = team / batches;
    selectBatch(team % batches);

    int inResult;
    const Place columnPlace = placeOfColumn(column, inResult);
    const bool wanted = chunk < chunks && inResult >= 0;
    const uint end = wanted ? min((chunk + 1) * chunkSize, termCount) : 0;
    const int rowOffset = firstOffset + int(row) * rowStride;
    const Value leftZero = wanted ? firstZeroPoint(row) : zero;
    const Value rightZero = secondZeroPoint(column);
    const Element element = elementOfSum(row, wanted ? inResult : -1, chunk);
    Value sum = zero;
    // Four terms a turn, so that their loads overlap.
    for (uint from = chunk * chunkSize + laneIndex(lanes); from < end; from += 4 * lanes) {
        Value4 left = Value4(leftZero), right = Value4(rightZero);
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            int inFirst;
            const Place place = columnPlace + placeOfTerm(from + j * lanes, inFirst);
            const bool inside = isInside(place);
            if (from + j * lanes < end && inside) {
                left[j] = load(inputType, first, rowOffset + inFirst);
                right[j] = load(secondType, second, place.w);
            }
        }
        [[unroll]] for (uint j = 0; j < 4; ++j)
            sum += inPrecision(left[j] - leftZero) * inPrecision(right[j] - rightZero);
    }
    sum = teamTotal(sum, lanes);
    if (wanted && laneIndex(lanes) == 0) storeSum(element, sum + biasOf(row, chunk));
}
