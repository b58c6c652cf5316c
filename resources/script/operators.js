// How a call becomes ONNX operators, so that a trace is an ordinary graph.

const typeOrder = ["bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "bfloat16", "float32", "float64"];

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
