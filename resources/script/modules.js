// The names of variables, and imports.

// See app/script/Rewriting.h.
const named = {
    count: 0,
    set addend(value) {
        if (typeof value === "string")
            expectRoom(value.length);
    },
    text(value) {
        return value instanceof Tensor ? value.toString() : value;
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
        } else {
            state.importsCandle = true;
        }
        if (name === undefined || name === "*" || (name === "default" && members === state.library))
            return members;
        expect(name in members, `${path} has no ${name}`);
        return members[name];
    };
}
