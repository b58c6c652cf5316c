// How a script is started.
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
    probe: null, // while a rule is traced: {tensors that are made of its dy, whether one has been read}
    importsCandle: false,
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

function isList(value) {
    return Array.isArray(value) || ArrayBuffer.isView(value);
}

/// What follows -- on the command line, as a list of strings.
const args = [];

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
    checkCalls(library);
    refuseHabits();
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
    state.evaluate = () => expect(false, "The script has not run.");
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
