#version 460
#extension GL_GOOGLE_include_directive : require
// A contraction with few rows and many columns, such as a depthwise convolution or the gradient of a picture. A thread
// takes every row of one column and walks the window, so that a term costs no division and is loaded once.
#include "include/contraction.glsl"

layout(constant_id = 6) const uint rowCount = 1;
// Whether a term's plain digit has one value, as in a depthwise convolution.
layout(constant_id = 7) const bool singleChannel = false;

Value sums[rowCount];
Place columnPlace;

// Adds the terms at four neighbouring taps, or at four channels of one, so that their loads overlap.
void addTerms(ivec3 tap, int channel)
{
    Value4 left[rowCount];
    Value4 right = Value4(0);
    [[unroll]] for (int j = 0; j < 4; ++j) {
        const ivec3 digits = tap + ivec3(0, 0, singleChannel ? j : 0);
        const int plain = singleChannel ? 0 : channel + j;
        int inFirst;
        const Place place = columnPlace + placeOfDigits(plain, digits, inFirst);
        const bool exists = singleChannel ? digits.z < tapCount.z : plain < axes[termDigits].x;
        const bool inside = isInside(place);
        [[unroll]] for (int row = 0; row < rowCount; ++row)
            left[row][j] = zero;
        if (exists && inside) {
            right[j] = load(inputType, second, place.w);
            [[unroll]] for (int row = 0; row < rowCount; ++row) {
                left[row][j] = load(inputType, first, firstOffset + row * rowStride + inFirst);
            }
        }
    }
    [[unroll]] for (int row = 0; row < rowCount; ++row) {
        [[unroll]] for (int j = 0; j < 4; ++j)
            sums[row] += inPrecision(left[row][j]) * inPrecision(right[j]);
    }
}

void main()
{
    const uint batch = threadIndex() / columns;
    if (batch >= batches) return;
    selectBatch(batch);
    int inResult;
    columnPlace = placeOfColumn(threadIndex() % columns, inResult);
    if (inResult < 0) return;

    Element elements[rowCount];
    [[unroll]] for (uint row = 0; row < rowCount; ++row) {
        sums[row] = biasOf(row, 0);
        elements[row] = elementOfSum(row, inResult, 0);
    }
    for (int z = 0; z < tapCount.x; ++z) {
        for (int y = 0; y < tapCount.y; ++y) {
            for (int x = 0; x < tapCount.z; x += singleChannel ? 4 : 1) {
                const int channels = singleChannel ? 1 : axes[termDigits].x;
                for (int channel = 0; channel < channels; channel += 4) addTerms(ivec3(z, y, x), channel);
            }
        }
    }
    [[unroll]] for (uint row = 0; row < rowCount; ++row)
        storeSum(elements[row], sums[row]);
}
