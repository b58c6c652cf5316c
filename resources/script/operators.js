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

function madeOf(inputs, handle) {
    const result = wrap(handle);
    if (state.probe !== null && inputs.some(input => state.probe.tensors.has(input)))
        state.probe.tensors.add(result);
    return result;
}

function applyAll(name, inputs, attributes, outputs, version) {
    const handles = tensors.apply(name, inputs.map(operandOf), attributes, outputs, version ?? 0, here());
    return handles.map(handle => madeOf(inputs, handle));
}

function apply(name, inputs, attributes) {
    return madeOf(inputs, tensors.apply(name, inputs.map(operandOf), attributes, 1, 0, here())[0]);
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

// A cast that an operation needs of its operand, and that gets no box of its own.
function converted(x, dtype) {
    const result = x.cast(dtype);
    if (result !== x)
        tensors.imply(result._handle);
    return result;
}

function floating(x) {
    return isFloating(x.dtype) ? x : converted(x, "float32");
}

function asTensor(value) {
    if (value instanceof Tensor)
        return value;
    expect(!(value?._facts?.shape.length > 1), flatListNote);
    return tensor(value);
}

// A list holds only numbers, so a gradient would end at it.
function operandOfList(list, dtype) {
    expect(!(list._facts?.shape.length > 1 || list._facts?.needsGradient), flatListNote);
    const {shape, cells, needsGradient} = flatten(list);
    expect(!needsGradient, "no gradient passes through a list of tensors; join them with stack()");
    return wrap(create(cells, shape, dtype));
}

// The narrowest type that holds the values of both.
function commonType(a, b) {
    if (typeOrder.indexOf(a) > typeOrder.indexOf(b))
        return commonType(b, a);
    if (a === "float16" && b === "bfloat16")
        return "float32";
    const mixesSigns = a === `u${b}` || (a.startsWith("int") && b.startsWith("uint"));
    return mixesSigns ? `int${Math.min(64, 2 * Number(b.replace(/\D/g, "")))}` : b;
}

// ONNX wants the operands of one type. Numbers and gaps stay as they are.
function alike(operands, needsFloat) {
    let dtype = "bool";
    for (const each of operands) {
        if (each instanceof Tensor && each.dtype !== dtype)
            dtype = commonType(dtype, each.dtype);
    }
    if (operands.some(isList))
        dtype = commonType(dtype, "float32");
    const isFraction = each => typeof each === "number" && !Number.isInteger(each);
    if (!isFloating(dtype) && (needsFloat || dtype === "bool" || operands.some(isFraction)))
        dtype = "float32";
    return operands.map(
        each => each instanceof Tensor ? converted(each, dtype) : isList(each) ? operandOfList(each, dtype) : each);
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
