// Holds each call to its signature, as JavaScript would drop an extra argument or an unknown option without a word.

function isWholes(value) {
    return isList(value) && value.every(Number.isInteger);
}

function isPlainObject(value) {
    return typeof value === "object" && value !== null && !isList(value) && !(value instanceof Tensor);
}

const kinds = {
    number: {words: "a number", has: value => typeof value === "number"},
    whole: {words: "a whole number", has: Number.isInteger},
    count: {words: "a whole number from 0 up", has: value => Number.isInteger(value) && value >= 0},
    positive: {words: "a whole number from 1 up", has: value => Number.isInteger(value) && value > 0},
    wholes: {words: "a list of whole numbers", has: isWholes},
    pair: {
        words: "a whole number or a pair of them",
        has: value => Number.isInteger(value) || (isWholes(value) && value.length === 2)
    },
    flag: {words: "true or false", has: value => typeof value === "boolean"},
    text: {words: "text", has: value => typeof value === "string"},
    function: {words: "a function", has: value => typeof value === "function"},
    list: {words: "a list", has: isList},
    tensor: {words: "a tensor", has: value => value instanceof Tensor},
    array: {words: "a tensor or a list", has: value => value instanceof Tensor || isList(value)},
    operand: {
        words: "a tensor, a number or a list",
        has: value => value instanceof Tensor || typeof value === "number" || isList(value)
    },
    object: {words: "an object", has: isPlainObject},
    null: {words: "null", has: value => value === null},
};

const parsedSignatures = new Map();

function parametersOf(signature) {
    if (!parsedSignatures.has(signature)) {
        parsedSignatures.set(signature, (signature.match(/\{.*\}|[^ ,][^,]*/g) ?? []).map(part => {
            if (part[0] === "{")
                return {name: "options", isOptional: true, kinds: [kinds.object], options: part.slice(1, -1)};
            const halves = part.split(": ");
            return {
                name: halves[0].replace("?", ""),
                isOptional: halves[0].endsWith("?"),
                kinds: halves[1].split("|").map(kind => kinds[kind])
            };
        }));
    }
    return parsedSignatures.get(signature);
}

function briefText(value) {
    return value instanceof Tensor ? "a tensor" : textOf(value, 1).slice(0, 40);
}

// These two give what is wrong, or undefined.
function faultOfValue(parameter, value) {
    if (value === undefined)
        return parameter.isOptional ? undefined : `lacks its ${parameter.name}`;
    for (let i = 0; i < parameter.kinds.length; i++) {
        if (parameter.kinds[i].has(value))
            return parameter.options === undefined ? undefined : faultOfOptions(value, parameter.options);
    }
    const wanted = parameter.kinds.map(kind => kind.words).join(", or ");
    return `takes ${wanted} as ${parameter.name}, not ${briefText(value)}`;
}

function faultOfOptions(options, signature) {
    const known = parametersOf(signature);
    for (const key of Object.keys(options)) {
        const option = known.find(each => each.name === key);
        if (option === undefined)
            return `has no option ${key}${optionSpellings.has(key) ? ` (${optionSpellings.get(key)})` : ""}`;
        const fault = options[key] === undefined ? undefined : faultOfValue(option, options[key]);
        if (fault !== undefined)
            return fault;
    }
    return undefined;
}

function refuseCall(name, fault, usage) {
    throw new Error(`${name} ${fault}. ${usage.replace(/: [\w|]+/g, "")}.`
        + (callSpellings.has(name) ? ` ${callSpellings.get(name)}` : ""));
}

function expectArguments(name, signature, values) {
    const parameters = parametersOf(signature);
    for (let i = 0; i < parameters.length || i < values.length; i++) {
        const fault = i < parameters.length ? faultOfValue(parameters[i], values[i])
            : values[i] !== undefined       ? `has no place for the argument ${briefText(values[i])}`
                                            : undefined;
        if (fault !== undefined)
            refuseCall(name, fault, `It is written ${name}(${signature})`);
    }
}

// For options that can stand in the place of another argument.
function expectOptions(name, options, signature) {
    const fault = faultOfOptions(options, signature);
    if (fault !== undefined)
        refuseCall(name, fault, `Its options are {${signature}}`);
}

function byName(table) {
    const entries = new Map();
    for (const names of Object.keys(table))
        names.split(" ").forEach(name => entries.set(name, table[names]));
    return entries;
}

const constructors = byName(constructorSignatures);

function expectConstructor(name, values) {
    expectArguments(name, constructors.get(name), values);
}

function checked(name, signature, work) {
    const wrapper = function (...values) {
        // As in weights.map(grad), which also passes the index and the list.
        if (values.length === 3 && isList(values[2]) && Number.isInteger(values[1])
            && values[2][values[1]] === values[0])
            values.length = 1;
        expectArguments(name, signature, values);
        return work.apply(this, values);
    };
    return Object.defineProperty(wrapper, "name", {value: name});
}

function checkCalls(library) {
    byName(functionSignatures).forEach((signature, name) => {
        library[name] = checked(name, signature, library[name]);
    });
    const members = byName(memberSignatures);
    const classes = [Gradients, Optimiser, LoadedModel].concat(Object.values(library).filter(each => each.prototype));
    for (const owner of classes.map(each => each.prototype).concat(Tensor)) {
        for (const name of Object.getOwnPropertyNames(owner).filter(each => members.has(each)))
            owner[name] = checked(name, members.get(name), owner[name]);
    }
}
