// What a formula's values can be, and how each becomes what an operation needs.
//
// A value is a tensor, a Free, a number, true or false, null for None, a text, or a list of values.

// A variable that no line defines. It takes the shape that its first use suggests.
class Free {
    constructor(name) {
        this._name = name;
    }

    get value() {
        return settled(this, []).value;
    }
}

// Short, varied and the same on every run. A lone number is positive, so that a logarithm or a root of it is finite.
function usualValues(name, shape) {
    let code = Array.from(name).reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 65521, 7);
    const next = () => (code = (75 * code + 74) % 65537);
    if (shape.length === 0)
        return [0.5, 1.5, 0.8, 2, 1.2, 0.4, 1.8][code % 7];
    const nest = axis => axis === shape.length ? (next() % 9 + 1) / (next() % 3 === 0 ? -10 : 10)
                                               : Array.from({length: shape[axis]}, () => nest(axis + 1));
    expect(countOf(shape) <= 144 && shape.length <= 2,
        `${name} would be ${shapeText(shape)}, and a grid has at most two axes and 144 cells`);
    return nest(0);
}

function isAllOf(type, value) {
    return Array.isArray(value) ? value.every(each => isAllOf(type, each)) : typeof value === type;
}

function isOpen(value) {
    return value instanceof Free;
}

function isAbsent(value) {
    return value === undefined || value === null;
}

// A tensor or a number. The shape is for a variable that has none yet.
function settled(value, shape = []) {
    if (isOpen(value)) {
        // From here on it is the tensor, for later lines and for the console.
        const x = variable(value._name, usualValues(value._name, shape));
        return Object.assign(Object.setPrototypeOf(value, Tensor.prototype), x);
    }
    if (value instanceof Tensor || typeof value === "number")
        return value;
    expect(!isAbsent(value) && typeof value !== "string", `A number or a tensor is needed, not ${spelt(value)}.`);
    if (isAllOf("boolean", value) || isAllOf("number", value)) {
        const x = tensor(value, {dtype: isAllOf("number", value) ? "float32" : "bool"});
        return labelled(x, cellsText(cellsOf(x), x.shape, 0, "").replace(/\s+/g, " "));
    }
    return aten("stack", {tensors: value.map(each => real(each))});
}

function spelt(value) {
    return isAbsent(value) ? "None" : typeof value === "boolean" ? (value ? "True" : "False") : briefText(value);
}

function labelled(x, label) {
    if (x instanceof Tensor)
        tensors.name(x._handle, label, true);
    return x;
}

function shapeKnownOf(value) {
    return value instanceof Tensor ? value.shape : [];
}

function isMatrixName(free) {
    return free._name[0] !== free._name[0].toLowerCase();
}

function isMask(value) {
    return value instanceof Tensor && value.dtype === "bool";
}

// A number is stored in the graph, where it has no box.
function arrayFrom(value, shape) {
    const x = settled(value, shape);
    return typeof x === "number" ? wrap(tensors.asWeight(counting("hidden", () => create([x], [])), false)) : x;
}

function real(value, shape) {
    return floating(arrayFrom(value, shape));
}

// For an operation along axes, of which an undefined variable needs some.
function manyFrom(value, wantsMatrix = false) {
    return arrayFrom(value, wantsMatrix || (isOpen(value) && isMatrixName(value)) ? [3, 2] : [3]);
}

function maskFrom(value, what) {
    expect(!isOpen(value) && isMask(settled(value)), `${what} must be true or false in each place, as x > 0 is.`);
    return settled(value);
}

function positionsFrom(value) {
    expect(!isOpen(value), `${value?._name} holds positions, so define it first, as in ${value?._name} = [0, 1].`);
    return indicesOf(isAllOf("number", value) ? value : settled(value));
}

// Numbers without a fraction have no gradient, so a variable can give them.
function wholesFrom(value, what) {
    expect(!isOpen(value), `${value?._name} is a whole number here, so define it first, as in ${value?._name} = 1.`);
    if (Array.isArray(value))
        return [].concat(...value.map(each => wholesFrom(each, what)));
    const numbers = value instanceof Tensor ? Array.from(cellsOf(value)) : [value];
    expect(numbers.every(Number.isInteger), `${what} must be a whole number, not ${spelt(numbers[0])}.`);
    return numbers;
}

function wholeFrom(value, what) {
    const numbers = wholesFrom(value, what);
    expect(numbers.length === 1, `${what} must be one whole number.`);
    return numbers[0];
}

// One of PyTorch's operators. What is undefined is left out.
function atenAll(name, given, outputs) {
    const unwrapped = value => Array.isArray(value) ? value.map(unwrapped) : operandOf(value);
    const named = {};
    for (const key of Object.keys(given).filter(each => given[each] !== undefined))
        named[key] = unwrapped(given[key]);
    return tensors.applyAten(name, named, outputs, here()).map(wrap);
}

function aten(name, given) {
    return atenAll(name, given, 1)[0];
}

// PyTorch's pair of values and indices, which serves as its values. The indices are computed if they are asked for.
function withIndices(values, indices) {
    values._parts = [() => values, indices];
    return values;
}
