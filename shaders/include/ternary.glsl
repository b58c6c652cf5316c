// The functions of Ternary. A condition is 0 or 1.

// TernaryOp, in its order.
const uint Select = 0, MultiplyAdd = 1, Clamp = 2, Gate = 3;

Value apply(uint op, Value a, Value b, Value c)
{
    switch (op) {
    case Select: return a != zero ? b : c;
    case MultiplyAdd: return a * b + c;
    case Clamp: return minimum(maximum(a, b), c);
    }
    return b <= c ? zero : a;
}
