// Division, roots and remainders. Vulkan lets a float32 quotient be off by 2.5 units in the last place, which is
// enough to make floor(6 / 3) one.
#ifndef ARITHMETIC
#define ARITHMETIC

#ifdef FLOAT32

// The upper twelve bits of the significand. Products of such halves are exact, with or without a fused multiply-add.
float upperHalf(float x)
{
    return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u);
}

// target - a * b, for a product that is close to the target.
float residual(float target, float a, float b)
{
    precise float aLow = a - upperHalf(a);
    precise float bLow = b - upperHalf(b);
    precise float rest = target - upperHalf(a) * upperHalf(b) - upperHalf(a) * bLow - aLow * upperHalf(b) - aLow * bLow;
    return rest;
}

// Whether residual() is clear of underflow and overflow.
bool isModerate(float x)
{
    return abs(x) > 1e-25 && abs(x) < 1e38;
}

float divide(float a, float b)
{
    // The reciprocal of a larger divisor would be subnormal.
    const float scale = abs(b) > 8e37 ? 0.25 : 1.0;
    precise float quotient = a / (b * scale) * scale;
    if (isModerate(a) && isModerate(b) && isModerate(quotient)) quotient += residual(a, quotient, b) / b;
    return quotient;
}

float squareRoot(float x)
{
    if (x < 0) return notANumber;
    if (x == 0 || isinf(x)) return x;
    precise float root = sqrt(x);
    if (isModerate(x)) root += residual(x, root, root) / (2 * root);
    return root;
}

float withSignOf(float magnitude, float x)
{
    return uintBitsToFloat(floatBitsToUint(magnitude) & 0x7fffffffu | floatBitsToUint(x) & 0x80000000u);
}

#elif defined(FLOAT64)

double divide(double a, double b)
{
    return a / b;
}

double squareRoot(double x)
{
    if (x < 0) return double(notANumber);
    return x == 0 || isinf(x) ? x : sqrt(x);
}

double withSignOf(double magnitude, double x)
{
    const uvec2 bits = unpackDouble2x32(magnitude);
    return packDouble2x32(uvec2(bits.x, bits.y & 0x7fffffffu | unpackDouble2x32(x).y & 0x80000000u));
}

#else

Value divide(Value a, Value b)
{
#ifdef SIGNED_INTEGER
    if (b == Value(-1)) return -a;
#endif
    return b == zero ? zero : a / b;
}

#endif

// With the dividend's sign.
Value remainder(Value a, Value b)
{
#ifdef FLOATING
    if (isnan(a) || isnan(b) || isinf(a) || b == 0) return Value(notANumber);
    // Long division, in which every subtraction is exact.
    precise Value rest = abs(a);
    precise Value multiple = abs(b);
    while (multiple * 2 <= rest) multiple *= 2;
    for (; rest >= abs(b); multiple *= 0.5) {
        if (rest >= multiple) rest -= multiple;
    }
    return withSignOf(rest, a);
#else
    return b == zero ? zero : a - divide(a, b) * b;
#endif
}

// With the divisor's sign.
Value modulo(Value a, Value b)
{
    const Value rest = remainder(a, b);
    return rest != zero && (rest < zero) != (b < zero) ? rest + b : rest;
}
#endif
