// What formulas are translated to; see app/script/Formulas.h.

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

function isNumeric(value) {
    return Array.isArray(value) ? value.every(isNumeric) : typeof value === "number";
}

function isOpen(value) {
    return value instanceof Free;
}

function settled(value, shape) {
    if (isOpen(value)) {
        // From here on it is the tensor, for later lines and for the console.
        const x = variable(value._name, usualValues(value._name, shape));
        return Object.assign(Object.setPrototypeOf(value, Tensor.prototype), x);
    }
    if (Array.isArray(value))
        return isNumeric(value) ? tensor(value) : stack(value.map(each => asTensor(settled(each, []))));
    return value;
}

function shapeKnownOf(value) {
    return value instanceof Tensor ? value.shape : [];
}

function isMatrixName(free) {
    return free._name[0] !== free._name[0].toLowerCase();
}

function product(a, b) {
    const left = isOpen(a) ? a : settled(a);
    const right = isOpen(b) ? b : settled(b);
    const inner = (isOpen(left) ? undefined : shapeKnownOf(left).pop())
        ?? (isOpen(right) ? undefined : shapeKnownOf(right).slice(-2)[0]) ?? 2;
    const x = settled(left, isOpen(left) && isMatrixName(left) ? [inner === 2 ? 3 : 2, inner] : [inner]);
    const y = settled(right, isOpen(right) && isMatrixName(right) ? [inner, 2] : [inner]);
    expect(x.rank > 0 && y.rank > 0,
        "@ multiplies matrices and vectors. Use * for a number, or give a variable its shape first, as in W: 3x2");
    return x.matmul(y);
}

const arithmetic = {
    "+": ["Add", (a, b) => a + b],
    "-": ["Sub", (a, b) => a - b],
    "*": ["Mul", (a, b) => a * b],
    "·": ["Mul", (a, b) => a * b],
    "×": ["Mul", (a, b) => a * b],
    "/": ["Div", (a, b) => a / b],
    "^": ["Pow", (a, b) => a ** b],
    "**": ["Pow", (a, b) => a ** b],
    max: ["Max", Math.max],
    min: ["Min", Math.min],
};

// Some signs mean one thing between numbers, and in a book or in PyTorch another between vectors or matrices.
function expectPlainMeaning(sign, a, b) {
    const shape = shapeKnownOf(a);
    expect(!((sign === "·" || sign === "×") && shape.length > 0 && shapeKnownOf(b).length > 0),
        `Between vectors or matrices, “${sign}” is unclear. Write a * b for the product element by element, `
            + "or a @ b for the dot product.");
    expect(!(sign === "^" && b === -1 && shape.length === 2 && shape[0] === shape[1]),
        "There is no matrix inverse. For the reciprocal of each element, write 1 / A.");
    if ((sign === "max" || sign === "min") && Number.isInteger(b) && b >= -shape.length && b < shape.length)
        throw new Error(`In PyTorch, ${sign}(x, ${b}) is along an axis. `
            + `To compare each element with ${b}, write ${sign}(${b}, x).`);
}

function combined(sign, operands) {
    const [name, ofNumbers] = arithmetic[sign];
    if (operands.every(each => typeof each === "number"))
        return ofNumbers(...operands);
    const known = operands.map(each => isOpen(each) ? each : settled(each));
    expectPlainMeaning(sign, known[0], known[1]);
    // What is added to a vector is likely to be one; a factor is likely to be a number.
    const shape =
        sign === "+" || sign === "-" ? known.map(shapeKnownOf).reduce((a, b) => a.length >= b.length ? a : b) : [];
    return apply(name, known.map(each => settled(each, shape)));
}

function wholeNumber(value, what) {
    expect(Number.isInteger(value), `${what} must be written as a whole number`);
    return value;
}

function called(name, operands) {
    const first = operands[0];
    const second = operands[1];
    if (name in arithmetic && operands.length === 2)
        return combined(name, operands);
    if (name === "@")
        return product(first, second);
    if (name === "dot")
        return product(isOpen(first) && isOpen(second) ? settled(first, [3]) : first, second);
    if (name === "neg" && typeof first === "number")
        return -first;
    const ofMany = ["sum", "mean", "max", "min", "norm", "softmax", "crossentropy", "at"].includes(name);
    const isMatrix = name === "transpose" || (name === "at" && operands.length > 2)
        || (ofMany && isOpen(first) && isMatrixName(first));
    const x = asTensor(settled(first, isMatrix ? [3, 2] : ofMany ? [3] : []));
    if (name === "at")
        return operands.slice(1).reduce((part, index) => part.gather(wholeNumber(index, "An index")), x);
    if (name === "crossentropy") {
        expect(wholeNumber(second, "The class") >= 0, "Classes are counted from 0.");
        const logs = labelled(x.logSoftmax(), "log softmax");
        return labelled(logs.gather(second, -1), "right class").neg();
    }
    if (name === "transpose")
        return x.rank < 2 ? x.copy() : x.transpose();
    return second === undefined ? x[name === "ln" ? "log" : name]() : x[name](wholeNumber(second, "An axis"));
}

function labelled(x, label) {
    if (x instanceof Tensor)
        tensors.name(x._handle, label, true);
    return x;
}

const formula = {
    values: new Map(),
    last: undefined,

    free(name) {
        const free = new Free(name);
        this.values.set(name, free);
        return free;
    },

    apply(name, label, operands) {
        return labelled(called(name, operands), label);
    },

    define(name, given) {
        const isDeclared = !(given instanceof Tensor) && given.shape !== undefined;
        let value;
        if (isDeclared || isNumeric(given)) {
            value = variable(name, isDeclared ? usualValues(name, given.shape) : given);
        } else {
            value = settled(given, []);
            value = Array.from(this.values.values()).includes(value) ? value.copy() : value;
            tensors.name(value._handle, name, false);
            this.last = value;
        }
        this.values.set(name, value);
        return value;
    },

    result(given) {
        this.last = asTensor(settled(given, []));
    },

    finish() {
        if (this.last !== undefined)
            this.last.backward();
    },

    gradientOf(name) {
        return grad(variables.get(name));
    },

    print() {
        for (const [name, value] of this.values) {
            const line = x => cellsText(cellsOf(x), x.shape, 0, "").replace(/\s+/g, " ");
            console.log(`${name} = ${line(value)}`
                + (state.lastPass !== null && value.needsGradient ? `   ∇ ${line(grad(value))}` : ""));
        }
    },
};
