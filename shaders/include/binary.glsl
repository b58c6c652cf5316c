// The functions of Binary. Comparisons give 0 or 1.
#ifndef hasBinary
#define hasBinary(op) true
#endif

// BinaryOp, in its order.
const uint Add = 0, Subtract = 1, Multiply = 2, Divide = 3, Modulo = 4, Remainder = 5, Power = 6, Maximum = 7,
           Minimum = 8, And = 9, Or = 10, Xor = 11, ShiftLeft = 12, ShiftRight = 13, Equal = 14, Less = 15,
           LessEqual = 16;

#ifndef FLOATING
Value power(Value base, Value exponent)
{
    if (exponent < zero && base != one && base != -one) return zero;
    if (exponent < zero) exponent &= one;
    Value product = one;
    for (; exponent != zero; exponent >>= 1) {
        if ((exponent & one) != zero) product *= base;
        base *= base;
    }
    return product;
}

// Otherwise a shift moves every bit out.
bool isWithinWidth(Value count)
{
    return count >= zero && count < Value(8 * sizeOf(inputType));
}
#endif

Value apply(uint op, Value a, Value b)
{
    switch (op) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case Divide: return divide(a, b);
    case Modulo: return hasBinary(Modulo) ? modulo(a, b) : a;
    case Remainder: return hasBinary(Remainder) ? remainder(a, b) : a;
    case Maximum: return maximum(a, b);
    case Minimum: return minimum(a, b);
    case Equal: return Value(a == b);
    case Less: return Value(a < b);
    case LessEqual: return Value(a <= b);
#ifndef FLOAT64
    case Power: return hasBinary(Power) ? power(a, b) : a;
#endif
#ifndef FLOATING
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case ShiftLeft: return isWithinWidth(b) ? a << uint(b) : zero;
    case ShiftRight: return isWithinWidth(b) ? a >> uint(b) : a < zero ? ~zero : zero;
#endif
    }
    return a;
}
