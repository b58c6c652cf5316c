#version 460
#extension GL_GOOGLE_include_directive : require
// Adds the finite elements of `first` to uint32 counts. `second` holds the lowest Value of each bin.
#include "include/value.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint bins;
    uint pieceSize; // elements to a group
};

// Bins past these are counted straight in the result.
const uint sharedBins = 2048;
shared uint counts[sharedBins];

void addToResult(uint bin, uint amount)
{
    atomicAdd(Bits32(advance(result, int(bin), 4)).bits, amount);
}

uint binOf(Value value)
{
    uint low = 0;
    uint high = bins - 1;
    while (low < high) {
        const uint middle = (low + high + 1) / 2;
        if (value >= load(resultType, second, int(middle))) low = middle;
        else high = middle - 1;
    }
    return low;
}

void main()
{
    if (groupIndex() >= groupCount) return;
    const uint thread = gl_LocalInvocationIndex;
    for (uint bin = thread; bin < sharedBins; bin += gl_WorkGroupSize.x) counts[bin] = 0;
    barrier();
    const uint end = min((groupIndex() + 1) * pieceSize, count);
    for (uint i = groupIndex() * pieceSize + thread; i < end; i += gl_WorkGroupSize.x) {
        const Value value = load(inputType, first, int(i));
        if (isnan(value) || isinf(value)) continue;
        const uint bin = binOf(value);
        if (bin < sharedBins) atomicAdd(counts[bin], 1);
        else addToResult(bin, 1);
    }
    barrier();
    for (uint bin = thread; bin < sharedBins; bin += gl_WorkGroupSize.x) {
        if (counts[bin] != 0) addToResult(bin, counts[bin]);
    }
}
