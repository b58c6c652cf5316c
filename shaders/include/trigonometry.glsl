// float32 circular functions. GLSL's own promise only eleven bits, and only between -pi and pi.

const float halfPi = 1.57079633;
// The bits of 2 / pi, after a word of zeros.
const uint twoOverPi[8] = {
    0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu};

uint bitsOfTwoOverPi(uint from)
{
    return twoOverPi[from / 32] << (from % 32) | twoOverPi[from / 32 + 1] >> 1 >> (31 - from % 32);
}

// What is left of |x| after the nearest number of quarter turns. The product with 2 / pi is taken in integers, with
// only those bits that matter modulo 4, so it is accurate for any finite x.
float reduceAngle(float x, out uint quarters)
{
    quarters = 0;
    if (abs(x) <= halfPi / 2) return abs(x);
    const uint significand = floatBitsToUint(x) & 0x7fffffu | 0x800000u;
    const uint from = clamp(floatBitsToUint(x) >> 23 & 0xffu, 126u, 254u) - 120;
    uint high, middle, carried, unused, carry;
    umulExtended(significand, bitsOfTwoOverPi(from + 64), carried, unused);
    umulExtended(significand, bitsOfTwoOverPi(from + 32), high, middle);
    middle = uaddCarry(middle, carried, carry);
    high += significand * bitsOfTwoOverPi(from) + carry;
    quarters = (high + 0x20000000u) >> 30;
    const int rest = int(high - (quarters << 30) + (middle >> 31));
    return (float(rest) + float(int(middle)) / 4294967296.0) * (halfPi / 1073741824.0);
}

// The sine and the cosine.
vec2 pointOnCircle(float x)
{
    if (isnan(x) || isinf(x)) return vec2(notANumber);
    uint quarters;
    const float angle = reduceAngle(x, quarters);
    const float u = angle * angle;
    vec2 point = vec2(angle + angle * u * (-1.0 / 6 + u * (1.0 / 120 + u * (-1.0 / 5040 + u * (1.0 / 362880)))),
        1 + u * (-0.5 + u * (1.0 / 24 + u * (-1.0 / 720 + u * (1.0 / 40320 + u * (-1.0 / 3628800))))));
    if ((quarters & 1) != 0) point = vec2(point.y, -point.x);
    if ((quarters & 2) != 0) point = -point;
    return vec2(point.x * withSignOf(1, x), point.y);
}

float arcTangent(float x)
{
    // Turns by an eighth or a quarter, to where the series converges quickly.
    const float a = abs(x);
    const float turned = a > 2.41421356 ? halfPi : a > 0.414213562 ? halfPi / 2 : 0;
    const float t = a > 2.41421356 ? divide(-1, a) : a > 0.414213562 ? divide(a - 1, a + 1) : a;
    float series = 0;
    [[unroll]] for (int term = 19; term >= 3; term -= 2)
        series = 1.0 / term - t * t * series;
    return withSignOf(turned + (t - t * t * t * series), x);
}

float arcSine(float x)
{
    precise float square = (1 - x) * (1 + x);
    return abs(x) == 1 ? x * halfPi : arcTangent(divide(x, squareRoot(square)));
}

float arcCosine(float x)
{
    if (abs(x) > 1) return notANumber;
    return x == -1 ? 2 * halfPi : 2 * arcTangent(squareRoot(divide(1 - x, 1 + x)));
}
