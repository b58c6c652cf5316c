// How a call becomes ONNX operators, so that a trace is an ordinary graph.

const typeOrder = [
    "bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "bfloat16", "float32",
    "float64"
];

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
    if (!isFloating(dtype)
        && (needsFloat || dtype === "bool" || list.some(each => typeof each === "number" && !Number.isInteger(each))))
        dtype = "float32";
    return list.map(each => each instanceof Tensor ? each.cast(dtype) : each);
}

function axisOf(x, axis, extra = 0) {
    const rank = x.rank + extra;
    expect(Number.isInteger(axis) && axis >= -rank && axis < rank,
        `a tensor of ${shapeText(x.shape)} has no axis ${axis}`);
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

function pair(value) {
    return isList(value) ? Array.from(value) : [value, value];
}

function filledWeight(x, size, value) {
    return wrap(tensors.asWeight(counting("hidden", () => create([value], [size], x.dtype)), false));
}
