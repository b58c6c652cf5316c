// A formula's signs: arithmetic, comparisons and logic.

function product(a, b) {
    const left = isOpen(a) ? a : settled(a);
    const right = isOpen(b) ? b : settled(b);
    const inner = (isOpen(left) ? undefined : shapeKnownOf(left).pop())
        ?? (isOpen(right) ? undefined : shapeKnownOf(right).slice(-2)[0]) ?? 2;
    const x = settled(left, isOpen(left) && isMatrixName(left) ? [inner === 2 ? 3 : 2, inner] : [inner]);
    const y = settled(right, isOpen(right) && isMatrixName(right) ? [inner, 2] : [inner]);
    expect(shapeKnownOf(x).length > 0 && shapeKnownOf(y).length > 0,
        "@ multiplies matrices and vectors. Use * for a number, or give a variable its shape first, as in W: 3x2");
    return floating(x).matmul(y);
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
}

function combined(sign, operands) {
    const [name, ofNumbers] = arithmetic[sign];
    if (operands.every(each => typeof each === "number"))
        return ofNumbers(...operands);
    const known = operands.map(each => isOpen(each) ? each : settled(each));
    expectPlainMeaning(sign, known[0], known[1]);
    if (known.every(isMask) && name === "Mul")
        return logical("&", known);
    expect(!known.every(isMask) || name !== "Add",
        "Between masks, write a | b for “or”, or a.float() + b to count.");
    // What is added to a vector is likely to be one; a factor is likely to be a number.
    const shape =
        sign === "+" || sign === "-" ? known.map(shapeKnownOf).reduce((a, b) => a.length >= b.length ? a : b) : [];
    return apply(name, known.map(each => typeof each === "number" ? each : real(each, shape)));
}

const comparisons = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"};
const connectives = {"&": "logical_and", "|": "logical_or", "~": "logical_not"};

function logical(sign, operands) {
    const masks = operands.map(each => maskFrom(each, `What stands beside ${sign}, in brackets of its own,`));
    return aten(connectives[sign], {self: masks[0], other: masks[1]});
}

function operated(sign, operands) {
    const first = operands[0];
    const second = operands[1];
    if (sign === "@")
        return product(first, second);
    if (sign === "neg")
        return typeof first === "number" ? -first : real(first).neg();
    if (sign === "%" || sign in comparisons)
        return aten(comparisons[sign] ?? "remainder", {self: arrayFrom(first), other: arrayFrom(second)});
    return sign in connectives ? logical(sign, operands) : combined(sign, operands);
}
