// The Tensor class. Each operation is an ONNX operator, so that a trace is an ordinary graph.

const adopted = {};
const typeOrder = ["bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "bfloat16", "float32", "float64"];

function wrap(handle) {
    return new Tensor(adopted, handle);
}

function shapeOf(sizes) {
    return sizes.length === 1 && isList(sizes[0]) ? Array.from(sizes[0]) : sizes;
}

function countOf(shape) {
    return shape.reduce((a, b) => a * b, 1);
}

function flatten(nested) {
    const shape = [];
    for (let level = nested; isList(level); level = level[0]) {
        shape.push(level.length);
        expect(shape.length <= 16, "a tensor has at most 16 axes");
    }
    expectRoom(countOf(shape));
    const cells = [];
    const visit = (level, axis) => {
        if (axis === shape.length) {
            const cell = level instanceof Tensor ? level.item() : level;
            expect(typeof cell === "number" || typeof cell === "boolean", "a tensor is made of numbers, in rows of equal length");
            cells.push(Number(cell));
            return;
        }
        expect(isList(level) && level.length === shape[axis], `the rows along axis ${axis} must all have ${shape[axis]} items`);
        for (let i = 0; i < level.length; i++)
            visit(level[i], axis + 1);
    };
    visit(nested, 0);
    return {shape, cells};
}

function create(cells, shape, dtype) {
    return tensors.create(new Float64Array(cells).buffer, shape, dtype ?? "float32", here());
}

function factsOf(x) {
    if (x._facts === undefined) {
        const facts = tensors.describe(x._handle);
        x._facts = {dtype: facts[0], backend: facts[1], needsGradient: facts[2], shape: facts.slice(3)};
    }
    return x._facts;
}

// A tensor's values can be changed in JavaScript. They go back to the engine when it is next used.
function cellsOf(x) {
    if (x._cells === undefined) {
        const seen = new Float64Array(tensors.values(x._handle));
        const cells = x._cells = [];
        for (let i = 0; i < seen.length; i++)
            cells.push(seen[i]);
        x._seen = seen;
    }
    return x._cells;
}

function hasChanged(x) {
    const cells = x._cells;
    const seen = x._seen;
    if (x._changed || cells.length !== seen.length)
        return true;
    for (let i = 0; x._lent && i < seen.length; i++) {
        if (cells[i] !== seen[i] && !Object.is(cells[i], seen[i]))
            return true;
    }
    return false;
}

function handleOf(x) {
    expect(x instanceof Tensor, x instanceof Gradients ? "a tensor was expected; use wrt() to take one gradient" : "a tensor was expected here");
    if (x._cells !== undefined && hasChanged(x)) {
        const {shape, dtype} = factsOf(x);
        expect(x._cells.length === countOf(shape), `T has ${x._cells.length} values, but a tensor of ${shapeText(shape)} has ${countOf(shape)}`);
        x._seen = new Float64Array(x._cells);
        x._before = x._handle;
        x._handle = tensors.renew(x._handle, tensors.create(x._seen.buffer, shape, dtype, ""));
        x._changed = false;
    }
    return x._handle;
}

function become(x, handle) {
    x._before = x._handle;
    x._handle = handle;
    x._facts = x._cells = x._seen = undefined;
    x._changed = x._lent = false;
    return x;
}

function operandOf(input) {
    if (!(input instanceof Tensor))
        return input;
    const handle = handleOf(input);
    return state.withoutGradients > 0 && input.needsGradient ? autodiff.detach(handle, "") : handle;
}

function applyAll(name, inputs, attributes, outputs, version) {
    return tensors.apply(name, inputs.map(operandOf), attributes, outputs, version ?? 0, here()).map(wrap);
}

function apply(name, inputs, attributes) {
    return wrap(tensors.apply(name, inputs.map(operandOf), attributes, 1, 0, here())[0]);
}

function grouped(name, work) {
    tensors.enter(name);
    try {
        return work();
    } finally {
        tensors.leave();
    }
}

function isFloating(dtype) {
    return dtype.includes("float");
}

function floating(x) {
    return isFloating(x.dtype) ? x : x.cast("float32");
}

// So that a sum of bytes does not wrap round.
function widened(x) {
    return isFloating(x.dtype) ? x : x.cast(x.dtype === "bool" ? "float32" : "int64");
}

function asTensor(value) {
    return value instanceof Tensor ? value : tensor(value);
}

// ONNX wants the operands of one type. Numbers and gaps stay as they are.
function alike(operands, needsFloat) {
    const list = operands.map(each => isList(each) ? tensor(each) : each);
    let dtype = "bool";
    for (const each of list) {
        if (each instanceof Tensor && each.dtype !== dtype && typeOrder.indexOf(each.dtype) > typeOrder.indexOf(dtype))
            dtype = each.dtype;
    }
    if (!isFloating(dtype) && (needsFloat || dtype === "bool" || list.some(each => typeof each === "number" && !Number.isInteger(each))))
        dtype = "float32";
    return list.map(each => each instanceof Tensor ? each.cast(dtype) : each);
}

function binary(name, a, b) {
    expect(typeof b === "number" || b instanceof Tensor || isList(b), `${name} takes a number or a tensor`);
    return apply(name, alike([a, b], name === "Div"));
}

function reduce(name, x, axes, keep) {
    const list = axes === undefined || axes === null ? null : [].concat(axes);
    expect(list === null || list.every(axis => typeof axis === "number"),
        "a reduction takes an axis or a list of axes, as in x.sum(1); maximum() and minimum() compare two tensors");
    const input = name === "ReduceMean" ? floating(x) : name === "ReduceSum" || name === "ReduceProd" ? widened(x) : x;
    return apply(name, list === null ? [input] : [input, list], {keepdims: keep === true});
}

function axisOf(x, axis, extra = 0) {
    const rank = x.rank + extra;
    expect(Number.isInteger(axis) && axis >= -rank && axis < rank, `a tensor of ${shapeText(x.shape)} has no axis ${axis}`);
    return axis < 0 ? axis + rank : axis;
}

function positionOf(x, indices) {
    const shape = factsOf(x).shape;
    if (indices.length <= 1 && indices.length !== shape.length && countOf(shape) === 1 && !indices[0])
        return 0;
    let position = 0;
    for (let axis = 0; axis < shape.length || axis < indices.length; axis++) {
        const index = indices[axis] < 0 ? indices[axis] + shape[axis] : indices[axis];
        if (!(Number.isInteger(index) && index >= 0 && index < shape[axis]))
            throw new Error(`a tensor of ${shapeText(shape)} has no element [${indices.join(", ")}]`);
        position = position * shape[axis] + index;
    }
    return position;
}

function sliced(x, text) {
    const parts = text.split(",").map(part => part.trim());
    const gap = parts.indexOf("...");
    const slice = {starts: [], ends: [], axes: [], steps: []};
    const dropped = [];
    parts.forEach((part, i) => {
        if (part === ":" || i === gap)
            return;
        const axis = axisOf(x, gap >= 0 && i > gap ? i - parts.length : i);
        expect(/^(-?\d+|(-?\d+)?\s*:\s*(-?\d+)?(\s*:\s*(-?\d+)?)?)$/.test(part), `"${part}" is neither an index nor start:end:step`);
        let [start, end, step] = part.split(":").map(number => number.trim() === "" ? undefined : Number(number));
        if (!part.includes(":")) {
            const size = x.size(axis);
            expect(start >= -size && start < size, `axis ${axis} of ${shapeText(x.shape)} has no index ${start}`);
            start = (start + size) % size;
            end = start + 1;
            dropped.push(axis);
        }
        slice.starts.push(start ?? (step < 0 ? -1 : 0));
        slice.ends.push(end ?? (step < 0 ? -(2 ** 53) : 2 ** 53));
        slice.axes.push(axis);
        slice.steps.push(step ?? 1);
    });
    const part = slice.axes.length === 0 ? x : apply("Slice", [x, slice.starts, slice.ends, slice.axes, slice.steps]);
    return dropped.length === 0 ? part : apply("Squeeze", [part, dropped]);
}

function pair(value) {
    return isList(value) ? Array.from(value) : [value, value];
}

// Candle.js has no batch axis, and ONNX must have one.
function batched(name, x, work) {
    expect(x.rank === 3 || x.rank === 4, `${name} takes channels×height×width, or a batch of those, not ${shapeText(x.shape)}`);
    return x.rank === 4 ? work(x) : work(x.unsqueeze(0)).squeeze(0);
}

function windowOf(stride, padding, dilation) {
    return {strides: pair(stride), pads: pair(padding).concat(pair(padding)), dilations: pair(dilation)};
}

function convolve(name, x, weight, options) {
    expectOptions(name, options, "stride padding dilation groups bias outputPadding");
    const attributes = windowOf(options.stride ?? 1, options.padding ?? 0, options.dilation ?? 1);
    const kernel = asTensor(weight);
    expect(kernel.rank === 4, `the weight of a convolution has four axes, not ${shapeText(kernel.shape)}`);
    Object.assign(attributes, {group: options.groups ?? 1, kernel_shape: kernel.shape.slice(2)});
    if (options.outputPadding)
        attributes.output_padding = pair(options.outputPadding);
    return batched(name, x, input => apply(name, alike(options.bias ? [input, kernel, options.bias] : [input, kernel], true), attributes));
}

function pool(name, x, size, options, more) {
    expectOptions(name, options, "stride padding dilation");
    const attributes = Object.assign(windowOf(options.stride ?? size, options.padding ?? 0, options.dilation ?? 1), more);
    attributes.kernel_shape = pair(size);
    return batched(name, x, input => apply(name, [floating(input)], attributes));
}

function filledWeight(x, size, value) {
    return wrap(tensors.asWeight(counting("hidden", () => create([value], [size], x.dtype)), false));
}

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
