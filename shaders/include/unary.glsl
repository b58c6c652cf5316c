// The functions of Unary. IsNan and IsInf give 0 or 1.
#ifndef hasUnary
#define hasUnary(op) true
#endif

// UnaryOp, in its order.
const uint Negate = 0, Abs = 1, Sign = 2, Relu = 3, Not = 4, IsNan = 5, IsInf = 6, Floor = 7, Ceil = 8, Round = 9,
           Reciprocal = 10, Sqrt = 11, Exp = 12, Log = 13, Erf = 14, Sigmoid = 15, Softplus = 16, Gelu = 17, Sin = 18,
           Cos = 19, Tan = 20, Asin = 21, Acos = 22, Atan = 23, Sinh = 24, Cosh = 25, Tanh = 26, Asinh = 27, Acosh = 28,
           Atanh = 29;

#ifdef FLOATING
// On some processors, lavapipe's roundEven() takes a double's halves towards zero.
Value rounded(Value x)
{
    const Value below = floor(x);
    const Value twice = (x - below) + (x - below);
    const Value two = one + one;
    const bool isOdd = floor(below / two) * two != below;
    return withSignOf(twice > one || (twice == one && isOdd) ? below + one : below, x);
}
#endif

Value apply(uint op, Value x)
{
    switch (op) {
    case Sign: return x > zero ? one : x < zero ? -one : isNan(x) ? x : zero;
    case Relu: return x < zero ? zero : x;
#ifdef FLOATING
    case Negate: return withSignOf(x, -withSignOf(one, x));
    case Abs: return withSignOf(x, one);
    case IsNan: return Value(isnan(x));
    case IsInf: return Value(isinf(x));
    case Floor: return floor(x);
    case Ceil: return ceil(x);
    case Round: return rounded(x);
    case Reciprocal: return divide(one, x);
    case Sqrt: return squareRoot(x);
#else
    case Negate: return -x;
    case Abs: return x < zero ? -x : x;
    case Not: return inputType == Bool ? one - x : ~x;
#endif
#ifdef FLOAT32
    case Exp: return hasUnary(Exp) ? exponential(x) : x;
    case Log: return hasUnary(Log) ? logarithm(x) : x;
    case Erf: return hasUnary(Erf) ? errorFunction(x) : x;
    case Sigmoid: return hasUnary(Sigmoid) ? sigmoid(x) : x;
    case Softplus: return hasUnary(Softplus) ? softplus(x) : x;
    case Gelu: return hasUnary(Gelu) ? gelu(x) : x;
    case Sin:
    case Cos:
    case Tan: {
        if (!hasUnary(Sin) && !hasUnary(Cos) && !hasUnary(Tan)) break;
        const vec2 point = pointOnCircle(x);
        return op == Sin ? point.x : op == Cos ? point.y : divide(point.x, point.y);
    }
    case Asin: return hasUnary(Asin) ? arcSine(x) : x;
    case Acos: return hasUnary(Acos) ? arcCosine(x) : x;
    case Atan: return hasUnary(Atan) ? arcTangent(x) : x;
    case Sinh: return hasUnary(Sinh) ? hyperbolicSine(x) : x;
    case Cosh: return hasUnary(Cosh) ? hyperbolicCosine(x) : x;
    case Tanh: return hasUnary(Tanh) ? hyperbolicTangent(x) : x;
    case Asinh: return hasUnary(Asinh) ? inverseHyperbolicSine(x) : x;
    case Acosh: return hasUnary(Acosh) ? inverseHyperbolicCosine(x) : x;
    case Atanh: return hasUnary(Atanh) ? inverseHyperbolicTangent(x) : x;
#endif
    }
    return x;
}
