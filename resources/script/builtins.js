// What the engine's own objects lack: limits, and newer methods.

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
    const add = (owner, name, value) =>
        name in owner || Object.defineProperty(owner, name, {value, writable: true, configurable: true});
    add(Array.prototype, "flat", function (depth = 1) {
        const items = [];
        this.forEach(
            item =>
                (Array.isArray(item) && depth > 0 ? item.flat(depth - 1) : [item]).forEach(each => items.push(each)));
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
    add(Object, "fromEntries",
        entries => Array.from(entries).reduce((all, [key, value]) => Object.assign(all, {[key]: value}), {}));
}
