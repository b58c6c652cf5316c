// How a program is started, and what it finds of a browser: the console, timers and imports.
//
// The files of this folder are joined into one function, which is given the bridges to the engine: `tensors`,
// `autodiff`, `files` and `display`. A line that begins with three slashes is the help for what follows it, and makes
// a function or a class a global.

const state = {
    library: null,
    tracksLines: false,
    hidden: 0, // above 0, what is made belongs to no line
    muted: 0,
    withoutGradients: 0,
    lastPass: null,
    evaluate: null,
};

function here() {
    return state.tracksLines && state.hidden === 0 ? new Error().stack : "";
}

function counting(counter, work) {
    state[counter]++;
    try {
        return work();
    } finally {
        state[counter]--;
    }
}

function expect(condition, message) {
    if (!condition)
        throw new Error(message);
}

// A misspelt option would otherwise give a wrong result without a word.
function expectOptions(name, options, known) {
    expect(typeof options === "object" && options !== null && !isList(options) && !(options instanceof Tensor), `${name} takes its options as in {${known.split(" ")[0]}: …}`);
    for (const key of Object.keys(options)) {
        if (!` ${known} `.includes(` ${key} `))
            throw new Error(`${name} has no option ${key}; it has ${known.split(" ").join(", ")}`);
    }
}

function isList(value) {
    return Array.isArray(value) || ArrayBuffer.isView(value);
}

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
    const shown = count > (inner.length === 0 ? 12 : 8) ? [0, 1, 2, null, count - 2, count - 1] : Array.from({length: count}, (_, i) => i);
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

/// What follows -- on the command line, as a list of strings.
const args = [];

// Timers keep their order, but nobody waits for them.
const clock = {now: 0, serial: 0, timers: [], promiseTurns: 0, rejection: undefined};

function schedule(callback, delay, repeats, values) {
    const wait = Math.max(Number(delay) || 0, repeats ? 1 : 0);
    clock.timers.push({id: ++clock.serial, due: clock.now + wait, wait, repeats, run: () => callback(...values)});
    return clock.serial;
}

function unschedule(id) {
    clock.timers = clock.timers.filter(timer => timer.id !== id);
}

// The engine neither says whether a promise has work left, nor reports one that fails unheard.
function watchPromises() {
    const then = Promise.prototype.then;
    const watched = (handler, handles) => typeof handler !== "function" ? handler : value => {
        clock.promiseTurns = 16;
        if (handles && value === clock.rejection)
            clock.rejection = undefined;
        try {
            return handler(value);
        } catch (error) {
            throw clock.rejection = error;
        }
    };
    Promise.prototype.then = function (resolved, rejected) {
        clock.promiseTurns = 16;
        return then.call(this, watched(resolved, false), watched(rejected, true));
    };
}

function turn() {
    if (clock.promiseTurns > 0)
        return clock.promiseTurns-- > 0;
    if (clock.rejection !== undefined)
        throw clock.rejection;
    if (clock.timers.length === 0)
        return false;
    const timer = clock.timers.reduce((first, other) => other.due < first.due ? other : first);
    clock.now = timer.due;
    timer.due += timer.wait;
    if (!timer.repeats)
        unschedule(timer.id);
    timer.run();
    return true;
}

function expectRoom(size) {
    if (size > 2 ** 27)
        throw new RangeError(`not enough memory for ${size} elements; JavaScript's own values have at most ${2 ** 27}`);
}

// These built-ins cannot be interrupted, and would end the process if memory ran out.
function limitBuiltIns() {
    const limit = (owner, name, sizeOf) => {
        const original = owner[name];
        Object.defineProperty(owner, name, {
            value(...values) {
                expectRoom(sizeOf(this, values[0]));
                return original.apply(this, values);
            },
        });
    };
    limit(String.prototype, "repeat", (text, count) => text.length * count);
    for (const name of ["padStart", "padEnd"])
        limit(String.prototype, name, (text, length) => length);
    for (const name of ["fill", "join", "map"])
        limit(Array.prototype, name, list => list.length);
    limit(Array, "from", (type, source) => source?.length);
    for (const name of Object.getOwnPropertyNames(global).filter(each => /.Array$|ArrayBuffer$/.test(each))) {
        const Original = global[name];
        const Limited = function (...values) {
            expectRoom(typeof values[0] === "object" ? values[0]?.length : values[0]);
            return new Original(...values);
        };
        Limited.prototype = Original.prototype;
        for (const member of ["from", "of", "isView"].filter(each => each in Original))
            Limited[member] = (...values) => Original[member](...values);
        Limited.BYTES_PER_ELEMENT = Original.BYTES_PER_ELEMENT;
        global[name] = Limited;
    }
}

// Methods that browsers have, and this engine lacks.
function addBuiltIns() {
    const add = (owner, name, value) => name in owner || Object.defineProperty(owner, name, {value, writable: true, configurable: true});
    add(Array.prototype, "flat", function (depth = 1) {
        const items = [];
        this.forEach(item => (Array.isArray(item) && depth > 0 ? item.flat(depth - 1) : [item]).forEach(each => items.push(each)));
        return items;
    });
    add(Array.prototype, "flatMap", function (change) {
        return this.map(change).flat();
    });
    add(Array.prototype, "at", function (index) {
        return this[index < 0 ? index + this.length : index];
    });
    add(String.prototype, "replaceAll", function (part, other) {
        return typeof part === "string" ? this.split(part).join(other) : this.replace(part, other);
    });
    add(Object, "fromEntries", entries => Array.from(entries).reduce((all, [key, value]) => Object.assign(all, {[key]: value}), {}));
}

// See app/script/Rewriting.h.
const named = {
    count: 0,
    set addend(value) {
        if (typeof value === "string")
            expectRoom(value.length);
    },
};

function addAssignments(count) {
    for (; named.count < count; named.count++) {
        const index = named.count;
        Object.defineProperty(named, `n${index}`, {
            set(value) {
                if (typeof value === "string")
                    expectRoom(value.length);
                if (typeof value !== "object" || state.hidden > 0)
                    return;
                if (value instanceof Tensor)
                    tensors.assigned(value._handle, index);
                else if (value instanceof Model && value._name === undefined)
                    value._name = tensors.assignedName(index);
            },
        });
    }
}

const modules = new Map();

function importerFor(folder) {
    return (path, name) => {
        let members = state.library;
        if (!/(^|\/)candle(-js)?(\.min)?(\.js)?$/i.test(path)) {
            const file = path[0] === "/" || path.includes(":") ? path : folder + path.replace(/^\.\//, "");
            if (!modules.has(file)) {
                const body = files.module(file);
                modules.set(file, {});
                addAssignments(body.assignments);
                body(modules.get(file), importerFor(file.replace(/[^/]*$/, "")), named);
            }
            members = modules.get(file);
        }
        if (name === undefined || name === "*" || (name === "default" && members === state.library))
            return members;
        expect(name in members, `${path} has no ${name}`);
        return members[name];
    };
}

function numbersOf(value) {
    const numbers = value instanceof Tensor ? cellsOf(value) : isList(value) ? flatten(value).cells : [value];
    return numbers.length <= 4096 && numbers.every(each => typeof each === "number") ? Array.from(numbers) : [];
}

function evaluate(code) {
    const value = counting("hidden", () => state.evaluate(code));
    let numbers = [];
    try {
        numbers = numbersOf(value);
    } catch (ragged) {
        // It is no answer to a question, but it can still be shown.
    }
    const shape = value instanceof Tensor ? value.shape : numbers.length > 0 ? flatten(value).shape : null;
    return {numbers, text: numbers.length > 0 ? cellsText(numbers, shape, 0, "") : textOf(value)};
}

function asError(thrown) {
    return thrown instanceof Error ? thrown : new Error(`It threw ${textOf(thrown, 1)}`);
}

function start(library) {
    state.library = library;
    Object.assign(global, library, {
        globalThis: global,
        performance: {now: () => Date.now()},
        setTimeout: (callback, delay, ...values) => schedule(callback, delay, false, values),
        setInterval: (callback, delay, ...values) => schedule(callback, delay, true, values),
        requestAnimationFrame: callback => schedule(callback, 16, false, [clock.now + 16]),
        clearTimeout: unschedule,
        clearInterval: unschedule,
    });
    Math.random = () => tensors.uniform();
    watchPromises();
    addBuiltIns();
    limitBuiltIns();
    const caught = work => (...values) => {
        try {
            return work(...values);
        } catch (thrown) {
            return asError(thrown);
        }
    };
    state.evaluate = () => expect(false, "The program has not run.");
    return {
        turn: caught(turn),
        evaluate: caught(evaluate),
        run: caught((body, assignments, tracksLines, given) => {
            state.tracksLines = tracksLines;
            args.push(...given);
            addAssignments(assignments);
            body({}, importerFor(""), named, hook => {
                state.evaluate = hook;
            }, formula);
        }),
    };
}
