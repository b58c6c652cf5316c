// A tensor's two sides: its handle in the engine, and the values that JavaScript reads and changes.

const adopted = {};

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
    let needsGradient = false;
    const visit = (level, axis) => {
        if (axis === shape.length) {
            const cell = level instanceof Tensor ? level.item() : level;
            needsGradient = needsGradient || (level instanceof Tensor && level.needsGradient);
            expect(typeof cell === "number" || typeof cell === "boolean",
                "a tensor is made of numbers, in rows of equal length");
            cells.push(Number(cell));
            return;
        }
        expect(isList(level) && level.length === shape[axis],
            `the rows along axis ${axis} must all have ${shape[axis]} items`);
        for (let i = 0; i < level.length; i++)
            visit(level[i], axis + 1);
    };
    visit(nested, 0);
    return {shape, cells, needsGradient};
}

// These two take a tensor, nested lists or a number.
function listOf(values) {
    return values instanceof Tensor ? cellsOf(values) : flatten(values).cells;
}

function sizesOfArray(values) {
    return values instanceof Tensor ? values.shape : flatten(values).shape;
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
    if (state.probe !== null && state.probe.tensors.has(x))
        state.probe.isRead = true;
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
    expect(x instanceof Tensor,
        x instanceof Gradients ? "a tensor was expected; use wrt() to take one gradient"
                               : "a tensor was expected here");
    if (x._cells !== undefined && hasChanged(x)) {
        const {shape, dtype} = factsOf(x);
        expect(x._cells.length === countOf(shape),
            `T has ${x._cells.length} values, but a tensor of ${shapeText(shape)} has ${countOf(shape)}`);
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
