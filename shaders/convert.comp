#version 460
#extension GL_GOOGLE_include_directive : require
// Copy with a change of type, by the rules of convertElement(). Only the builds with INT64 or FLOAT64 defined know
// those types, because a device may lack them.
#include "include/launch.glsl"
#include "include/memory.glsl"
#include "include/encoding.glsl"

layout(push_constant) uniform Parameters
{
    OPERANDS;
    uint count;
    uint rank;
};

#ifdef FLOAT64
spirv_execution_mode(capabilities = [4466], 4461, 64);
#define Real double
#else
#define Real float
#endif

bool isSigned(uint type)
{
    return type == Int8 || type == Int16 || type == Int32 || type == Int64;
}

// An integer's bits, extended to 64.
uvec2 widen(uvec2 bits)
{
    if (sizeOf(inputType) == 8) return bits;
    const int value = decodeInteger(inputType, bits.x);
    return uvec2(value, isSigned(inputType) ? value >> 31 : 0);
}

Real toReal(uvec2 bits)
{
#ifdef FLOAT64
    if (inputType == Float64) return packDouble2x32(bits);
#endif
    if (inputType >= Float16) return decodeFloat(inputType, bits.x);
#ifdef INT64
    if (inputType == UInt64) return Real(packUint2x32(bits));
    if (inputType == Int64) return Real(int64_t(packUint2x32(bits)));
#endif
    return inputType == UInt32 ? Real(bits.x) : Real(decodeInteger(inputType, bits.x));
}

// Truncates and saturates.
uvec2 toInteger(Real value)
{
    const int width = 8 * sizeOf(resultType) - int(isSigned(resultType));
    const uvec2 largest = width > 32 ? uvec2(~0u, ~0u >> (64 - width)) : uvec2(~0u >> (32 - width), 0);
    const Real limit = intBitsToFloat((127 + width) << 23);
    if (isnan(value)) return uvec2(0);
    if (value >= limit) return largest;
    if (value <= (isSigned(resultType) ? -limit : Real(0))) return isSigned(resultType) ? ~largest : uvec2(0);
#ifdef INT64
    if (resultType == UInt64) return unpackUint2x32(uint64_t(value));
    if (resultType == Int64) return unpackUint2x32(uint64_t(int64_t(value)));
#endif
    return uvec2(resultType == UInt32 ? uint(value) : uint(int(value)), 0);
}

uvec2 convert(uvec2 bits)
{
    if (resultType == Bool) {
        if (inputType == Float64) bits.y <<= 1;
        else if (inputType >= Float16) bits.x <<= 33 - 8 * sizeOf(inputType); // drops the sign
        return uvec2(bits != uvec2(0), 0);
    }
    if (resultType < Float16) return inputType < Float16 ? widen(bits) : toInteger(toReal(bits));
#ifdef FLOAT64
    if (resultType == Float64) return unpackDouble2x32(toReal(bits));
#endif
    return uvec2(encodeFloat(resultType, float(toReal(bits))), 0);
}

void main()
{
    if (threadIndex() >= count) return;
    const uvec2 bits = loadBits(inputType, first, locate(threadIndex(), 0, rank).x);
    storeBits(resultType, result, int(threadIndex()), convert(bits));
}
