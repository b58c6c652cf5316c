// The Tensor class.

/// An array of numbers with any number of axes. new Tensor(2, 3) is full of zeros.
class Tensor {
    constructor(...sizes) {
        this._handle = sizes[0] === adopted ? sizes[1] : create([0], shapeOf(sizes));
    }

    /// Tensor.zeros(2, 3) is a tensor of zeros.
    static zeros(...sizes) {
        return zeros(shapeOf(sizes));
    }

    /// Tensor.ones(2, 3) is a tensor of ones.
    static ones(...sizes) {
        return ones(shapeOf(sizes));
    }

    /// Tensor.fromArray(nested) is a tensor of nested lists.
    static fromArray(nested) {
        return tensor(nested);
    }

    /// The size along each axis.
    get shape() {
        return factsOf(this).shape.slice();
    }

    /// The number of axes.
    get rank() {
        return factsOf(this).shape.length;
    }

    /// The type of the elements, such as "float32".
    get dtype() {
        return factsOf(this).dtype;
    }

    /// Where it lies: "cpu" or "vulkan".
    get backend() {
        return factsOf(this).backend;
    }

    /// Whether it requires a gradient, or is made of a tensor that does.
    get needsGradient() {
        return factsOf(this).needsGradient;
    }

    /// The number of elements.
    get nElements() {
        return countOf(factsOf(this).shape);
    }

    /// The values as nested lists, or as a number for a scalar.
    get value() {
        return this.toArray();
    }

    /// The shape, as Candle.js calls it.
    get D() {
        return this.shape;
    }

    set D(shape) {
        cellsOf(this);
        factsOf(this).shape = Array.from(shape);
        this._changed = true;
    }

    /// The values as one flat list, which can be changed or replaced, as in Candle.js.
    get T() {
        this._lent = true;
        return cellsOf(this);
    }

    set T(cells) {
        expect(isList(cells), "T is a flat list of numbers");
        factsOf(this);
        this._cells = cells;
        this._changed = this._lent = true;
    }

    /// The size along an axis or, without one, the shape.
    size(axis) {
        return axis === undefined ? this.shape : factsOf(this).shape[axisOf(this, axis)];
    }

    /// One element, as a number.
    get(...indices) {
        return cellsOf(this)[positionOf(this, indices)];
    }

    /// Changes one element, and gives this tensor.
    set(value, ...indices) {
        cellsOf(this)[positionOf(this, indices)] = value;
        this._changed = true;
        return this;
    }

    /// Sets every element to a number, or to what a function of its position gives.
    fill(value) {
        const cells = cellsOf(this);
        for (let i = 0; i < cells.length; i++)
            cells[i] = typeof value === "function" ? value(i) : value;
        this._changed = true;
        return this;
    }

    /// Takes another tensor's values in place, without their history.
    assign(other) {
        const values = asTensor(other);
        expect(shapeText(values.shape) === shapeText(this.shape), `cannot assign ${shapeText(values.shape)} to ${shapeText(this.shape)}`);
        return become(this, tensors.renew(this._handle, handleOf(values)));
    }

    /// The only element, as a number.
    item() {
        expect(this.nElements === 1, `item() needs one element, and this tensor is ${shapeText(this.shape)}`);
        return cellsOf(this)[0];
    }

    /// The values as nested lists, or as a number for a scalar.
    toArray() {
        const cells = cellsOf(this);
        const shape = this.shape;
        let next = 0;
        const nest = axis => axis === shape.length ? cells[next++] : Array.from({length: shape[axis]}, () => nest(axis + 1));
        return nest(0);
    }

    get grad() {
        throw new Error("a tensor holds no gradient: write y.backward().wrt(x), or grad(x) after backward()");
    }

    toJSON() {
        return this.toArray();
    }

    toString() {
        const head = `${this.dtype} ${shapeText(this.shape)}`;
        if (this.nElements > 2 ** 22)
            return head;
        const cells = cellsText(cellsOf(this), this.shape, 0, "");
        return this.rank === 0 ? cells : head + (this.rank > 1 ? "\n" : " ") + cells;
    }

    // `a * b` would otherwise give NaN without a word.
    [Symbol.toPrimitive](hint) {
        if (hint === "number")
            throw new Error("JavaScript has no operators for tensors: write a.mul(b), a.sub(b) or a.item(), or use a formula");
        return hint === "string" ? this.toString() : `Tensor(${this.toString()})`;
    }

    /// The same values in a tensor that can be changed by itself.
    copy() {
        return apply("Identity", [this]);
    }

    /// The same values in another type.
    cast(dtype) {
        const code = [, "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", , "bool", "float16", "float64", "uint32", "uint64", , , "bfloat16"].indexOf(dtype);
        expect(code > 0, `there is no type ${dtype}; there are ${typeOrder.join(", ")}`);
        return dtype === this.dtype ? this : apply("Cast", [this], {to: code});
    }

    /// The same values on "cpu", "vulkan" or "vulkan:N".
    to(backend) {
        return wrap(tensors.to(handleOf(this), backend));
    }

    /// Makes this tensor a leaf whose gradient can be asked for, and gives it. Any history ends here.
    requiresGrad() {
        return become(this, autodiff.require(handleOf(this), here()));
    }

    /// The same values, through which no gradient passes.
    detach() {
        return wrap(autodiff.detach(handleOf(this), here()));
    }

    /// The gradients of the sum of the elements; read them with wrt().
    backward() {
        const pass = new Gradients(autodiff.backward(handleOf(this), state.hidden === 0));
        if (state.hidden === 0)
            state.lastPass = pass;
        return pass;
    }

    /// The sum with a number or a tensor, which broadcasts.
    add(other) {
        return binary("Add", this, other);
    }

    /// The difference.
    sub(other) {
        return binary("Sub", this, other);
    }

    /// The product, element by element.
    mul(other) {
        return binary("Mul", this, other);
    }

    /// The quotient.
    div(other) {
        return binary("Div", this, other);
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
        return apply("MatMul", alike([this, asTensor(other)], false));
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

    /// The sum of everything, or along one axis or a list of them.
    sum(axes, keepAxes = false) {
        return reduce("ReduceSum", this, axes, keepAxes);
    }

    /// The mean of everything, or along axes.
    mean(axes, keepAxes = false) {
        return reduce("ReduceMean", this, axes, keepAxes);
    }

    /// The product of everything, or along axes.
    prod(axes, keepAxes = false) {
        return reduce("ReduceProd", this, axes, keepAxes);
    }

    /// The greatest element, or the greatest along axes.
    max(axes, keepAxes = false) {
        return reduce("ReduceMax", this, axes, keepAxes);
    }

    /// The least element, or the least along axes.
    min(axes, keepAxes = false) {
        return reduce("ReduceMin", this, axes, keepAxes);
    }

    /// The Euclidean length of everything, or along axes.
    norm(axes, keepAxes = false) {
        return reduce("ReduceL2", floating(this), axes, keepAxes);
    }

    /// The variance, which divides by n - 1.
    variance(axes, keepAxes = false) {
        return grouped("variance", () => {
            const squares = this.sub(this.mean(axes, true)).square().sum(axes, keepAxes);
            return squares.div(this.nElements / squares.nElements - 1);
        });
    }

    /// The standard deviation, which divides by n - 1.
    std(axes, keepAxes = false) {
        return grouped("std", () => this.variance(axes, keepAxes).sqrt());
    }

    /// The position of the greatest element along an axis or, without one, of all.
    argmax(axis) {
        return apply("ArgMax", [axis === undefined ? this.flatten() : this], {axis: axis ?? 0, keepdims: false});
    }

    /// The position of the least element along an axis or, without one, of all.
    argmin(axis) {
        return apply("ArgMin", [axis === undefined ? this.flatten() : this], {axis: axis ?? 0, keepdims: false});
    }

    /// The running sum along an axis.
    cumsum(axis = -1) {
        return apply("CumSum", [widened(this), [axis]]);
    }

    /// {values, indices} of the k greatest elements along an axis.
    topk(k, axis = -1) {
        const [values, indices] = applyAll("TopK", [this, [k]], {axis}, 2);
        return {values, indices};
    }

    /// The same elements under another shape, in which one size may be -1.
    reshape(...sizes) {
        const shape = shapeOf(sizes);
        return apply("Reshape", [this, shape], shape.includes(0) ? {allowzero: true} : undefined);
    }

    /// The axes from `start` to `end`, joined into one.
    flatten(start = 0, end = -1) {
        const shape = this.shape;
        const [first, last] = this.rank === 0 ? [0, 0] : [axisOf(this, start), axisOf(this, end) + 1];
        return this.reshape(shape.slice(0, first).concat(countOf(shape.slice(first, last)), shape.slice(last)));
    }

    /// Two axes swapped; by default the last two.
    transpose(first = -2, second = -1) {
        const order = this.shape.map((_, axis) => axis);
        order[axisOf(this, first)] = axisOf(this, second);
        order[axisOf(this, second)] = axisOf(this, first);
        return this.permute(order);
    }

    /// The axes in another order.
    permute(...order) {
        return apply("Transpose", [this], {perm: shapeOf(order).map(axis => axisOf(this, axis))});
    }

    /// With a new axis of size 1.
    unsqueeze(axis) {
        return apply("Unsqueeze", [this, [axisOf(this, axis, 1)]]);
    }

    /// Without one axis of size 1, or without all such.
    squeeze(axis) {
        return apply("Squeeze", axis === undefined ? [this] : [this, [axis]]);
    }

    /// Repeated to a shape, in which -1 keeps a size.
    expand(...sizes) {
        return apply("Expand", [this, shapeOf(sizes).map(size => size === -1 ? 1 : size)]);
    }

    /// A part, written as in NumPy: x.slice("0, 1:3, ::2").
    slice(ranges) {
        expect(arguments.length === 1, "slice() takes one text, such as \"0, 1:3\"; see also narrow()");
        return sliced(this, String(ranges));
    }

    /// So many elements along an axis, from a start.
    narrow(axis, start, length) {
        expect(start >= 0 && length >= 0 && start + length <= this.size(axis), `axis ${axis} of ${shapeText(this.shape)} has no ${length} elements from ${start} on`);
        return apply("Slice", [this, [start], [start + length], [axis]]);
    }

    /// The rows, or other slices along an axis, that the indices name.
    gather(indices, axis = 0) {
        return apply("Gather", [this, indicesOf(indices)], {axis});
    }

    /// With a border: one amount for the last two axes, or [before, after] for each of the last axes.
    pad(amounts, value = 0) {
        const pairs = isList(amounts) ? amounts.map(pair) : this.shape.slice(-2).map(() => pair(amounts));
        const all = this.shape.slice(pairs.length).map(() => [0, 0]).concat(pairs);
        return apply("Pad", [this, all.map(each => each[0]).concat(all.map(each => each[1])), value]);
    }

    /// A convolution with out×in×height×width weights; options: bias, stride, padding, dilation, groups.
    conv2d(weight, options = {}) {
        return convolve("Conv", this, weight, options);
    }

    /// Its adjoint, with in×out×height×width weights; options as for conv2d, and outputPadding.
    convTranspose2d(weight, options = {}) {
        return convolve("ConvTranspose", this, weight, options);
    }

    /// The greatest of each window; options: stride, padding, dilation.
    maxPool2d(size, options = {}) {
        return pool("MaxPool", this, size, options, {});
    }

    /// The mean of each window, in which padding counts as zeros; options: stride, padding.
    avgPool2d(size, options = {}) {
        return pool("AveragePool", this, size, options, {count_include_pad: true});
    }

    /// Mean 0 and variance 1 along the last axis; options: weight, bias, epsilon.
    layerNorm(options = {}) {
        expectOptions("layerNorm", options, "epsilon weight bias");
        const x = floating(this);
        const operands = [x, options.weight ?? filledWeight(x, x.size(-1), 1)].concat(options.bias ? [options.bias] : []);
        return apply("LayerNormalization", alike(operands, true), {epsilon: options.epsilon ?? 1e-5});
    }

    /// Each channel (axis 1) normalised by the batch's statistics; options: mean, variance, weight, bias, epsilon.
    batchNorm(options = {}) {
        return batchNormalised(floating(this), options).result;
    }

    /// x / (bias + alpha Σ x²)^beta over nearby channels, which are last; options: depthRadius, bias, alpha, beta.
    lrn(options = {}) {
        expectOptions("lrn", options, "depthRadius bias alpha beta");
        const radius = options.depthRadius ?? 5;
        expect(Number.isInteger(radius) && radius >= 0, "depthRadius is a whole number that is not negative");
        const size = 2 * radius + 1;
        const attributes = {size, bias: options.bias ?? 1, alpha: (options.alpha ?? 1) * size, beta: options.beta ?? 0.5};
        return grouped("lrn", () => apply("LRN", [floating(this).reshape(-1, this.size(-1), 1, 1)], attributes).reshape(this.shape));
    }
}
