// result[batch, row, column] = bias[batch, row] + the sum over terms of first[batch, row, term] * second[batch, term,
// column]. This is MatMul, Conv, ConvTranspose and ConvWeightGradient; gpu/kernels/Contraction.h explains how.
#include "value.glsl"

// The spatial axes, counted from the last, along which a window may leave the second operand: 0, 2 or 3. Without a
// window, a term is one number.
layout(constant_id = 3) const uint windowAxes = 0;
const bool windowed = windowAxes > 0;
// Whether float32 operands and whole sums are rounded to float16.
layout(constant_id = 4) const bool halved = false;
// The first operand's is inputType. They differ for BYTES, where each has zero points and there is no bias, and for
// float32 times a weight in float16.
layout(constant_id = 5) const uint secondType = 0;

layout(push_constant) uniform Parameters
{
    OPERANDS;
    Address secondZeroPoints; // by column; the first operand's are where the bias would be
    uint rows;
    uint columns;
    uint batches; // phases included
    uint phases;
    uint batchRank;
    uint chunkSize; // each chunk of the terms has a whole result of its own
    uint chunks;
    uint resultSize;
    int rowStride;
    int resultRowStride;
    int biasStride;
    uint lanes;
    int secondZeroPointStride;
};
#include "epilogue.glsl"

// Where each part of the geometry begins. Columns and terms have a plain digit and three spatial ones.
const uint columnDigits = 0; // size, step in the second operand, stride of the result, size of the result
const uint termDigits = 4; // size, step in the second operand, stride of the first
const uint spatialAxes = 8; // size of the second operand, its stride, the origin
const uint phaseAxes = 11; // phases, the distance between one phase's taps, dilation, shift
const uint batchAxes = 14;

// What selectBatch() finds.
int firstOffset, secondOffset, resultOffset, biasRow;
ivec3 origin, phaseCount, phaseStart, tapCount, tapStrides;
uint termCount;

ivec3 spatial(uint row, uint column)
{
    return ivec3(axes[row][column], axes[row + 1][column], axes[row + 2][column]);
}

// A phase of a transposed convolution is the results whose places are alike modulo the stride. All of them meet the
// same taps, so no product is spent on the gaps between inputs.
void selectPhase(uint phase)
{
    [[unroll]] for (int axis = 2; axis >= 0; --axis) {
        const uvec4 along = uvec4(axes[phaseAxes + axis]);
        const uint own = phase % along.x;
        phase /= along.x;
        const uint firstTap = own % along.y;
        // Where stride and dilation share a factor, some phases lie between all taps.
        const uint between = own / along.y;
        const uint reach = firstTap * along.z + between + along.w;
        phaseCount[axis] = int(along.x);
        phaseStart[axis] = int(reach % along.x);
        origin[axis] -= int(reach / along.x);
        tapCount[axis] = between == 0 ? int((uint(tapCount[axis]) + along.y - 1 - firstTap) / along.y) : 0;
        firstOffset += int(firstTap) * tapStrides[axis];
        tapStrides[axis] *= int(along.y);
    }
}

void selectBatch(uint batch)
{
    const ivec3 offsets = locate(batch / phases, batchAxes, batchRank);
    firstOffset = offsets.x;
    secondOffset = offsets.y;
    resultOffset = offsets.z;
    biasRow = int(batch / phases * rows);
    origin = spatial(spatialAxes, 2);
    phaseCount = ivec3(1);
    phaseStart = ivec3(0);
    tapCount = spatial(termDigits + 1, 0);
    tapStrides = spatial(termDigits + 1, 2);
    if (windowed && phases > 1) selectPhase(batch % phases);
    termCount = uint(axes[termDigits].x * tapCount.x * tapCount.y * tapCount.z);
}

// A column's or a term's share of a place in the second operand (xyz) and of its offset (w).
#define Place ivec4

int offsetOf(ivec3 digits, ivec3 strides)
{
    return digits.x * strides.x + digits.y * strides.y + digits.z * strides.z;
}

// Splits off the spatial digits, and leaves the plain one in `index`.
ivec3 takeDigits(inout uint index, ivec3 size)
{
    ivec3 digits = ivec3(0);
    [[unroll]] for (int axis = 2; axis >= 0; --axis) {
        if (size[axis] > 1) {
            const uint outer = index / uint(size[axis]);
            digits[axis] = int(index - outer * uint(size[axis]));
            index = outer;
        }
    }
    return digits;
}

// `inResult` is the column's offset there, or -1 if its phase ends before it.
Place placeOfColumn(uint column, out int inResult)
{
    const ivec3 digits = takeDigits(column, spatial(columnDigits + 1, 0));
    const ivec3 written = digits * phaseCount + phaseStart;
    inResult = resultOffset + int(column) * axes[columnDigits].z + offsetOf(written, spatial(columnDigits + 1, 2));
    if (any(greaterThanEqual(written, spatial(columnDigits + 1, 3)))) inResult = -1;
    const ivec3 place = origin + digits * spatial(columnDigits + 1, 1);
    return Place(place, secondOffset + int(column) * axes[columnDigits].y + offsetOf(place, spatial(spatialAxes, 1)));
}

// `inFirst` is the term's offset there.
Place placeOfDigits(int plain, ivec3 digits, out int inFirst)
{
    inFirst = plain * axes[termDigits].z + offsetOf(digits, tapStrides);
    const ivec3 place = digits * spatial(termDigits + 1, 1);
    return Place(place, plain * axes[termDigits].y + offsetOf(place, spatial(spatialAxes, 1)));
}

Place placeOfTerm(uint term, out int inFirst)
{
    const ivec3 digits = windowed ? takeDigits(term, tapCount) : ivec3(0);
    return placeOfDigits(int(term), digits, inFirst);
}

bool isInside(Place place)
{
    const bvec3 inside = lessThan(uvec3(place.xyz), uvec3(spatial(spatialAxes, 0)));
    return !windowed || all(bvec3(windowAxes < 3 || inside.x, inside.yz));
}

Value inPrecision(Value value)
{
#ifdef FLOAT32
    if (halved) return roundedToHalf(value);
#endif
    return value;
}

#ifdef BYTES
// What a place outside the second operand holds.
Value padding;

Value firstZeroPoint(uint row)
{
    return load(inputType, third, (biasRow + int(row)) * biasStride);
}

Value secondZeroPoint(uint column)
{
    return load(secondType, secondZeroPoints, int(column) * secondZeroPointStride);
}

Value biasOf(uint row, uint chunk)
{
    return zero;
}
#else
const Value padding = zero;

Value firstZeroPoint(uint row)
{
    return zero;
}

Value secondZeroPoint(uint column)
{
    return zero;
}

Value biasOf(uint row, uint chunk)
{
    if (third == Address(0) || chunk > 0) return zero;
    return inPrecision(load(inputType, third, (biasRow + int(row)) * biasStride));
}
#endif

// Where a sum belongs. One that is not wanted, as its column is -1 or its row past the last, has the first place.
Element elementOfSum(uint row, int columnInResult, uint chunk)
{
    const bool wanted = columnInResult >= 0 && row < rows;
    return elementAt(wanted ? int(chunk * resultSize) + int(row) * resultRowStride + columnInResult : 0);
}

void storeSum(Element element, Value sum)
{
    finish(element, chunks > 1 ? sum : inPrecision(sum));
}
