// Values as text, and the console.

function shapeText(shape) {
    return shape.length === 0 ? "scalar" : shape.join("×");
}

function numberText(value) {
    return Number.isFinite(value) && !Number.isInteger(value) ? String(Number(value.toPrecision(4))) : String(value);
}

function cellsText(cells, shape, offset, indent) {
    if (shape.length === 0)
        return numberText(cells[offset]);
    const inner = shape.slice(1);
    const stride = inner.reduce((a, b) => a * b, 1);
    const count = shape[0];
    const shown = count > (inner.length === 0 ? 12 : 8) ? [0, 1, 2, null, count - 2, count - 1]
                                                        : Array.from({length: count}, (_, i) => i);
    const parts = shown.map(i => i === null ? "…" : cellsText(cells, inner, offset + i * stride, indent + " "));
    return `[${parts.join(inner.length === 0 ? ", " : `,\n${indent} `)}]`;
}

function textOf(value, depth = 0) {
    if (value instanceof Tensor)
        return value.toString();
    if (typeof value === "string")
        return depth === 0 ? value : JSON.stringify(value);
    if (typeof value === "function")
        return `[Function ${value.name}]`;
    if (value === null || typeof value !== "object" || value instanceof Error)
        return String(value);
    if (depth > 4)
        return "…";
    if (isList(value)) {
        const items = Array.from(value.slice(0, 100), item => textOf(item, depth + 1));
        return `[${items.join(", ")}${value.length > 100 ? `, … ${value.length - 100} more` : ""}]`;
    }
    const keys = Object.keys(value).filter(key => key[0] !== "_");
    return `{${keys.slice(0, 100).map(key => `${key}: ${textOf(value[key], depth + 1)}`).join(", ")}}`;
}

function printer(isWarning) {
    return (...values) => {
        if (state.muted === 0)
            display.log(values.map(value => textOf(value)).join(" "), isWarning);
    };
}

/// console.log(...values) prints numbers, tensors and objects.
const console = {
    log: printer(false),
    info: printer(false),
    debug: printer(false),
    warn: printer(true),
    error: printer(true),
    assert(condition, ...values) {
        expect(condition, ["An assertion failed."].concat(values.map(value => textOf(value))).join(" "));
    },
};
