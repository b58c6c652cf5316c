// float32 exponentials, logarithms and what is made of them, to a few units in the last place over the whole range.
// GLSL's own are allowed a large error for large arguments and near 1, and are undefined outside their domains.
#ifndef EXPONENTIAL
#define EXPONENTIAL

// ln 2 in two parts; the first times any exponent is exact.
const float ln2High = 0.693145751953125;
const float ln2Low = 1.42860682e-6;

// exp(x) - 1 for |x| up to ln 2 / 2.
float exponentialSeries(float x)
{
    const float tail = 1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720 + x * (1.0 / 5040)));
    return x + x * x * (0.5 + x * (1.0 / 6 + x * tail));
}

float powerOfTwo(int exponent)
{
    return intBitsToFloat((exponent + 127) << 23);
}

// exp(x + correction), for a correction that is small.
float exponential(float x, float correction)
{
    if (isnan(x)) return x;
    if (x > 89.5) return infinity;
    if (x < -104.5) return 0;
    const float doublings = roundEven((x + correction) * 1.44269504);
    precise float rest = (x - doublings * ln2High) + (correction - doublings * ln2Low);
    const int some = int(doublings) >> 1;
    precise float value = (1 + exponentialSeries(rest)) * powerOfTwo(some) * powerOfTwo(int(doublings) - some);
    return value;
}

float exponential(float x)
{
    return exponential(x, 0);
}

float exponentialMinusOne(float x)
{
    return abs(x) < 0.35 ? exponentialSeries(x) : exponential(x) - 1;
}

// The logarithm of a positive, finite number as the sum of two floats.
vec2 wideLogarithm(float x)
{
    int exponent = 0;
    if (floatBitsToInt(x) < 0x00800000) {
        x = float(floatBitsToInt(x));
        exponent = -149;
    }
    // x = m * 2^exponent with m between sqrt(1/2) and sqrt(2), and log m = 2 atanh s.
    const int shift = (floatBitsToInt(x) - 0x3f3504f3) >> 23;
    const float m = intBitsToFloat(floatBitsToInt(x) - (shift << 23));
    exponent += shift;
    precise float above = m - 1;
    precise float below = m + 1;
    precise float s = above / below;
    precise float sLow = (residual(above, s, below) - s * (m - (below - 1))) / below;
    const float square = s * s;
    const float series = 2.0 / 3 + square * (2.0 / 5 + square * (2.0 / 7 + square * (2.0 / 9 + square * (2.0 / 11))));
    precise float whole = float(exponent) * ln2High;
    precise float high = whole + 2 * s;
    precise float low =
        (2 * s - (high - whole)) + (2 * sLow * (1 + square) + float(exponent) * ln2Low) + s * square * series;
    precise float sum = high + low;
    precise float error = low - (sum - high);
    return vec2(sum, error);
}

float logarithm(float x)
{
    if (floatBitsToUint(x) << 1 == 0) return -infinity;
    if (isnan(x) || floatBitsToInt(x) < 0) return notANumber;
    return isinf(x) ? x : wideLogarithm(x).x;
}

float logarithmOfOnePlus(float x)
{
    precise float sum = 1 + x;
    precise float kept = sum - 1;
    if (kept == 0) return x;
    return x > 1e9 ? logarithm(x) : logarithm(sum) * (x / kept);
}

// As C's pow().
float power(float x, float y)
{
    if (y == 0 || x == 1) return 1;
    if (isnan(x) || isnan(y)) return notANumber;
    if (y == 2) return x * x;
    const float base = abs(x);
    if (isinf(y)) return base == 1 ? 1 : (base > 1) == (y > 0) ? infinity : 0;
    const bool whole = floor(y) == y;
    const bool odd = whole && floor(y * 0.5) != y * 0.5;
    float magnitude;
    if (base == 0 || isinf(base)) {
        magnitude = (base == 0) == (y < 0) ? infinity : 0;
    } else if (x < 0 && !whole) {
        return notANumber;
    } else if (y == 0.5) {
        magnitude = squareRoot(base);
    } else if (whole && y > 0 && y < 16 && (y < 5 || floor(base) == base)) {
        // Exact wherever the result is.
        magnitude = base;
        for (int factors = 1; factors < int(y); ++factors) magnitude *= base;
    } else {
        const vec2 wide = wideLogarithm(base);
        precise float product = y * wide.x;
        magnitude = exponential(product, y * wide.y - residual(product, y, wide.x));
    }
    // Not a choice between withSignOf() and the magnitude, which lavapipe's optimiser gets wrong.
    return uintBitsToFloat(floatBitsToUint(magnitude) | floatBitsToUint(x) & uint(odd) << 31);
}

float sigmoid(float x)
{
    // As on the CPU, it is 0 where exp(-x) overflows.
    const float small = x < -88.72284 ? 0 : exponential(-abs(x));
    return divide(x < 0 ? small : 1, 1 + small);
}

float softplus(float x)
{
    return maximum(x, 0) + logarithmOfOnePlus(exponential(-abs(x)));
}

// exp(|x|) / 2, which is finite a little further than exp(|x|).
float halfExponential(float x)
{
    const float root = exponential(0.5 * abs(x));
    precise float value = 0.5 * root * root;
    return value;
}

float hyperbolicSine(float x)
{
    const float grown = exponentialMinusOne(abs(x));
    return withSignOf(abs(x) > 20 ? halfExponential(x) : 0.5 * (grown + grown / (grown + 1)), x);
}

float hyperbolicCosine(float x)
{
    const float grown = exponential(abs(x));
    return abs(x) > 20 ? halfExponential(x) : 0.5 * (grown + divide(1, grown));
}

float hyperbolicTangent(float x)
{
    const float grown = exponentialMinusOne(2 * abs(x));
    return withSignOf(abs(x) > 10 ? 1 : divide(grown, grown + 2), x);
}

float inverseHyperbolicSine(float x)
{
    const float a = abs(x);
    if (a > 1e9) return withSignOf(logarithm(a) + 0.693147181, x);
    return withSignOf(logarithmOfOnePlus(a + a * a / (1 + sqrt(1 + a * a))), x);
}

float inverseHyperbolicCosine(float x)
{
    if (x < 1) return notANumber;
    if (x > 1e9) return logarithm(x) + 0.693147181;
    precise float excess = x - 1;
    return logarithmOfOnePlus(excess + squareRoot(excess * (excess + 2)));
}

float inverseHyperbolicTangent(float x)
{
    const float a = abs(x);
    if (a > 1) return notANumber;
    return withSignOf(a == 1 ? infinity : 0.5 * logarithmOfOnePlus(2 * a / (1 - a)), x);
}

// erf(x) for |x| up to 1. The coefficients interpolate erf(x) / x at Chebyshev points of x².
float errorFunctionNearZero(float x)
{
    const float u = x * x;
    const float tail = -0.0268542115 + u * (0.00518908724 + u * (-0.00080168643 + u * 7.87587487e-05));
    return x * (1.12837911 + u * (-0.37612626 + u * (0.112835944 + u * tail)));
}

// erfc(x) * exp(x²) for x from 1 to 10.1, interpolated likewise in t.
float scaledErrorFunctionTail(float x)
{
    const float t = 2 / (2 + x);
    const float tail = 0.0607315563 + t * (0.0828844011 + t * (-0.22661835 + t * 0.0936153308));
    return t * (0.282098293 + t * (0.282041997 + t * (0.246942401 + t * (0.178881094 + t * tail))));
}

float errorFunction(float x)
{
    if (abs(x) > 4) return withSignOf(1, x);
    if (abs(x) > 1) return withSignOf(1 - exponential(-x * x) * scaledErrorFunctionTail(abs(x)), x);
    return errorFunctionNearZero(x);
}

float gelu(float x)
{
    const float scaled = x * 0.707106781;
    if (abs(scaled) <= 1) return 0.5 * x * (1 + errorFunctionNearZero(scaled));
    precise float square = x * x;
    const float tail = 0.5 * exponential(-0.5 * square, 0.5 * residual(square, x, x))
        * scaledErrorFunctionTail(min(abs(scaled), 10.1));
    // As on the CPU, its tail ends before the subnormal numbers.
    return x * (x < -13.14625 ? 0 : x < 0 ? tail : 1 - tail);
}
#endif
