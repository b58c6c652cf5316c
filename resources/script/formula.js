// What formulas are translated to; see app/script/Formulas.h. A `label` is the text that made a result.

const formula = {
    values: new Map(),
    last: undefined,
    parts: [],
    ellipsis: {},

    free(name) {
        const free = new Free(name);
        this.values.set(name, free);
        return free;
    },

    usual: (name, shape) => usualValues(name, shape),
    range: (start, stop, step) => new Range(start, stop, step),
    named: (label, value) => labelled(value, label),
    apply: (label, sign, operands) => labelled(operated(sign, operands), label),
    index: (label, value, items) => labelled(indexed(value, items), label),
    member: (label, value, name) => labelled(memberOf(value, name), label),
    call: (label, name, given, style, isNumPys) => labelled(called(name, given, {name, style, isNumPys}), label),

    unpack(values, count) {
        const all = values.length > 1 ? values : values[0];
        this.parts = Array.isArray(all) ? all.map(each => () => each) : partsOf(manyFrom(all));
        expect(this.parts.length === count, `There are ${count} names, but ${this.parts.length} values.`);
    },

    define(name, given, isPlain) {
        let value;
        if (isPlain && !isMask(given)) {
            value = variable(name, given);
        } else if (isAllOf("number", given)) {
            value = tensor(given).requiresGrad();
        } else {
            value = settled(given);
            if (Array.from(this.values.values()).includes(value))
                value = Object.assign(value.copy(), {_parts: value._parts});
            this.last = value;
        }
        tensors.name(value._handle, name, false);
        this.values.set(name, value);
        return value;
    },

    result(given) {
        this.last = asTensor(settled(given));
    },

    finish() {
        if (this.last !== undefined && isFloating(this.last.dtype))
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
