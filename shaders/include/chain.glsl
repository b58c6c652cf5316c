// A Chain, for one element at a time. Its links are constants of the pipeline, so only their own code is left. The
// other side is gpu/kernels/Chains.cpp.

const uint mostInputs = 6, mostLinks = 10;
// The operands are the inputs, and then the result. Each of these sets has a bit for each.
layout(constant_id = 15) const uint operandSets = 0;
const uint loaded = operandSets & 127, bools = operandSets >> 7 & 127;
const uint rowMajor = operandSets >> 14 & 127, uniforms = operandSets >> 21 & 127;
layout(constant_id = 16) const uint chainRank = 1;
layout(constant_id = 17) const uint linkCount = 0;
// Four bits for each operand, then for how many they are, and then the operation.
layout(constant_id = 18) const uint link0 = 0;
layout(constant_id = 19) const uint link1 = 0;
layout(constant_id = 20) const uint link2 = 0;
layout(constant_id = 21) const uint link3 = 0;
layout(constant_id = 22) const uint link4 = 0;
layout(constant_id = 23) const uint link5 = 0;
layout(constant_id = 24) const uint link6 = 0;
layout(constant_id = 25) const uint link7 = 0;
layout(constant_id = 26) const uint link8 = 0;
layout(constant_id = 27) const uint link9 = 0;

// Mesa cannot unroll the links' loop before it has dropped the functions that have loops of their own. So the others
// are ruled out first, by the sets of the operations that the links have.
#define SET_OF(link, count) ((link >> 12 & 15) == count ? 1u << (link >> 16) : 0u)
#define OPERATIONS(count) \
    (SET_OF(link0, count) | SET_OF(link1, count) | SET_OF(link2, count) | SET_OF(link3, count) | SET_OF(link4, count) \
        | SET_OF(link5, count) | SET_OF(link6, count) | SET_OF(link7, count) | SET_OF(link8, count) \
        | SET_OF(link9, count))
const uint unaries = OPERATIONS(1), binaries = OPERATIONS(2);
#define hasUnary(op) ((unaries >> op & 1) != 0)
#define hasBinary(op) ((binaries >> op & 1) != 0)
#include "arithmetic.glsl"
#include "exponential.glsl"
#include "trigonometry.glsl"
#include "unary.glsl"
#include "binary.glsl"
#include "ternary.glsl"

// Its rows of the geometry: the operands' addresses and a zero; then for each axis the operands' strides in two rows,
// and in a third its size, and the factor and the shift that divide by that.
const uint chainAddresses = 32, chainAxes = 36;

// An array of them would be copied to memory.
uint linkAt(uint position)
{
    const uint early = position == 0 ? link0
        : position == 1              ? link1
        : position == 2              ? link2
        : position == 3              ? link3
                                     : link4;
    const uint late = position == 5 ? link5
        : position == 6             ? link6
        : position == 7             ? link7
        : position == 8             ? link8
                                    : link9;
    return position < 5 ? early : late;
}

struct Element {
    uint bits[mostInputs];
    int inResult;
};

Address addressOf(uint operand)
{
    const uvec4 two = uvec4(axes[chainAddresses + operand / 2]);
    return operand % 2 == 0 ? two.xy : two.zw;
}

// Starts the loads for a row-major position. Several can be under way before finish() waits for the first.
Element elementAt(int position)
{
    ivec4 offsets[2] = {ivec4(0), ivec4(0)};
    uint rest = uint(position);
    [[unroll]] for (uint inner = 1; inner <= chainRank; ++inner) {
        const uint row = chainAxes + 3 * (chainRank - inner);
        const uvec3 size = uvec3(axes[row + 2]);
        uint outer = 0, low;
        if (inner < chainRank) umulExtended(rest, size.y, outer, low);
        outer >>= size.z;
        offsets[0] += int(rest - outer * size.x) * axes[row];
        offsets[1] += int(rest - outer * size.x) * axes[row + 1];
        rest = outer;
    }
    Element element;
    [[unroll]] for (uint i = 0; i < mostInputs; ++i) {
        const int offset = (uniforms >> i & 1) != 0 ? 0 : (rowMajor >> i & 1) != 0 ? position : offsets[i / 4][i % 4];
        element.bits[i] = 0;
        if ((loaded >> i & 1) != 0)
            element.bits[i] = loadBits((bools >> i & 1) != 0 ? Bool : Float32, addressOf(i), offset).x;
    }
    element.inResult = (rowMajor >> mostInputs & 1) != 0 ? position : offsets[1][mostInputs % 4];
    return element;
}

// Each operand passes through a zero that the compiler cannot know. Otherwise it could merge two roundings, or share a
// product between links, and the bits would not be those of the kernels alone.
float resultOfLink(uint position, uint link, vec3 operands)
{
    const uvec3 unknownZeros = uvec3(addressOf(mostInputs + 1).x) >> 3 * position + uvec3(0, 1, 2);
    const vec3 x = uintBitsToFloat(floatBitsToUint(operands) ^ unknownZeros);
    const uint count = link >> 12 & 15, op = link >> 16;
    if (count == 1 && unaries != 0) return apply(op, x.x);
    if (count == 2 && binaries != 0) return apply(op, x.x, x.y);
    return count == 3 ? apply(op, x.x, x.y, x.z) : x.x;
}

// Runs the links and stores their result. In an epilogue, `given` is the first input.
void finish(Element element, float given)
{
    float values[mostInputs + mostLinks];
    [[unroll]] for (uint i = 0; i < mostInputs; ++i)
        values[i] = (bools >> i & 1) != 0 ? float(element.bits[i]) : uintBitsToFloat(element.bits[i]);
    if ((loaded & 1) == 0) values[0] = given;
    [[unroll]] for (uint position = 0; position < linkCount; ++position) {
        const uint link = linkAt(position);
        values[mostInputs + position] =
            resultOfLink(position, link, vec3(values[link & 15], values[link >> 4 & 15], values[link >> 8 & 15]));
    }
    const float value = values[mostInputs + linkCount - 1];
    if ((bools >> mostInputs & 1) != 0) storeBits(Bool, addressOf(mostInputs), element.inResult, uvec2(value != 0, 0));
    else store(Float32, addressOf(mostInputs), element.inResult, value);
}
