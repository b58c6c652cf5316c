// Between the bits of the types of at most 32 bits and the numbers that they stand for.
// GLSL leaves the rounding and the subnormals of its own float16 conversions to the device.

#define infinity uintBitsToFloat(0x7f800000u)
#define notANumber uintBitsToFloat(0x7fc00000u)

float decodeFloat(uint type, uint bits)
{
    if (type == Float32) return uintBitsToFloat(bits);
    if (type == BFloat16) return uintBitsToFloat(bits << 16);
    const uint magnitude = bits & 0x7fffu;
    uint wide = (magnitude << 13) + (magnitude >= 0x7c00u ? 0x70000000u : 0x38000000u);
    if (magnitude < 0x400u) wide = floatBitsToUint(float(magnitude) / 16777216.0);
    return uintBitsToFloat(wide | (bits & 0x8000u) << 16);
}

// Drops low bits, rounding to the nearest and halves to even.
uint roundOff(uint bits, uint count)
{
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1u)) >> count;
}

uint encodeFloat(uint type, float value)
{
    const uint bits = floatBitsToUint(value);
    if (type == Float32) return bits;
    const uint magnitude = bits & 0x7fffffffu;
    const uint signBit = bits >> 16 & 0x8000u;
    if (type == BFloat16) return signBit | (magnitude > 0x7f800000u ? 0x7fc0u : roundOff(magnitude, 16));
    if (magnitude > 0x7f800000u) return signBit | 0x7e00u;
    if (magnitude < 0x38800000u) return signBit | uint(roundEven(abs(value) * 16777216.0));
    return signBit | min(roundOff(magnitude - 0x38000000u, 13), 0x7c00u);
}

// The nearest float16, as a float32.
float roundedToHalf(float value)
{
    const uint bits = floatBitsToUint(value);
    const uint magnitude = bits & 0x7fffffffu;
    uint rounded = magnitude >= 0x477ff000u ? max(magnitude, 0x7f800000u) : roundOff(magnitude, 13) << 13;
    if (magnitude < 0x38800000u) rounded = floatBitsToUint(roundEven(abs(value) * 16777216.0) * (1.0 / 16777216.0));
    return uintBitsToFloat(rounded | bits & 0x80000000u);
}

int decodeInteger(uint type, uint bits)
{
    if (type == Int8) return int(bits << 24) >> 24;
    if (type == Int16) return int(bits << 16) >> 16;
    return int(bits);
}
