// A tensor's arithmetic, comparisons and activations.

function binary(name, a, b) {
    return apply(name, alike([a, b], name === "Div"));
}

// Candle.js names the axis that is to broadcast, which it does here in any case.
function broadcasting(name, a, b, dim) {
    const other = dim === undefined ? b : asTensor(b);
    expect(dim === undefined || (other.rank === a.rank && (other.size(dim) === 1 || a.size(dim) === 1)),
        "a second argument names an axis of size 1, as in Candle.js; to scale the operand, multiply it first");
    return binary(name, a, other);
}

addToTensor(class {
    /// The sum with a number or a tensor, which broadcasts.
    add(other, dim) {
        expect(!(other instanceof Tensor && other.dtype === "bool" && this.dtype === "bool"),
            "PyTorch adds two booleans as “or”: write a.maximum(b) for that, and cast one of them to count");
        return broadcasting("Add", this, other, dim);
    }

    /// The difference.
    sub(other, dim) {
        return broadcasting("Sub", this, other, dim);
    }

    /// The product, element by element.
    mul(other, dim) {
        return broadcasting("Mul", this, other, dim);
    }

    /// The quotient.
    div(other, dim) {
        return broadcasting("Div", this, other, dim);
    }

    /// Each element to a power.
    pow(exponent) {
        return binary("Pow", typeof exponent === "number" && exponent < 0 ? floating(this) : this, exponent);
    }

    /// The greater of two, element by element.
    maximum(other) {
        return binary("Max", this, other);
    }

    /// The lesser of two, element by element.
    minimum(other) {
        return binary("Min", this, other);
    }

    /// Where it equals another, as booleans.
    eq(other) {
        return binary("Equal", this, other);
    }

    /// Where it is less than another.
    lt(other) {
        return binary("Less", this, other);
    }

    /// Where it is at most another.
    le(other) {
        return binary("LessOrEqual", this, other);
    }

    /// Where it is greater than another.
    gt(other) {
        return binary("Greater", this, other);
    }

    /// Where it is at least another.
    ge(other) {
        return binary("GreaterOrEqual", this, other);
    }

    /// The matrix product; leading axes broadcast, and a vector counts as a row or a column.
    matmul(other) {
        return apply("MatMul", alike([this, other], false));
    }

    /// Each element with its sign changed.
    neg() {
        return apply("Neg", [this]);
    }

    /// The magnitudes.
    abs() {
        return apply("Abs", [this]);
    }

    /// -1, 0 or 1.
    sign() {
        return apply("Sign", [this]);
    }

    /// Rounded down.
    floor() {
        return apply("Floor", [floating(this)]);
    }

    /// Rounded to the nearest whole number; halves go to the even one.
    round() {
        return apply("Round", [floating(this)]);
    }

    /// The squares.
    square() {
        return this.pow(2);
    }

    /// The square roots.
    sqrt() {
        return apply("Sqrt", [floating(this)]);
    }

    /// e to the power of each element.
    exp() {
        return apply("Exp", [floating(this)]);
    }

    /// The natural logarithms.
    log() {
        return apply("Log", [floating(this)]);
    }

    /// The sines.
    sin() {
        return apply("Sin", [floating(this)]);
    }

    /// The cosines.
    cos() {
        return apply("Cos", [floating(this)]);
    }

    /// The tangents.
    tan() {
        return apply("Tan", [floating(this)]);
    }

    /// Each element, held between two bounds.
    clip(low, high) {
        return apply("Clip", alike([this, low, high], false));
    }

    /// Each element where it is positive, else 0.
    relu() {
        return apply("Relu", [this]);
    }

    /// Each element where it is positive, else that times a slope.
    leakyRelu(slope = 0.01) {
        return apply("LeakyRelu", [floating(this)], {alpha: slope});
    }

    /// Each element where it is positive, else alpha (exp(x) - 1).
    elu(alpha = 1) {
        return apply("Elu", [floating(this)], {alpha});
    }

    /// x times the normal distribution function of x.
    gelu() {
        return apply("Gelu", [floating(this)]);
    }

    /// x times the sigmoid of x.
    silu() {
        return grouped("silu", () => this.mul(this.sigmoid()));
    }

    /// 1 / (1 + exp(-x)).
    sigmoid() {
        return apply("Sigmoid", [floating(this)]);
    }

    /// The hyperbolic tangents.
    tanh() {
        return apply("Tanh", [floating(this)]);
    }

    /// log(1 + exp(x)).
    softplus() {
        return apply("Softplus", [floating(this)]);
    }

    /// Shares that add up to 1 along an axis.
    softmax(axis = -1) {
        return apply("Softmax", [floating(this)], {axis});
    }

    /// The logarithm of the softmax, computed safely.
    logSoftmax(axis = -1) {
        return apply("LogSoftmax", [floating(this)], {axis});
    }
});
