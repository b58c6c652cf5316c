// Arrays, weights and models from files and to them.

function entriesOf(given, otherwise) {
    const isSingle = given instanceof Tensor || isList(given) || typeof given === "number";
    const object = isSingle ? {[otherwise]: given} : given instanceof Model ? given.weights() : given;
    return Object.keys(object).map(name => [name, handleOf(asTensor(object[name]))]);
}

/// A tensor of a .npy or a picture (options: shape), or tensors by name of a .npz, .safetensors or Candle.js folder.
function load(file, options = {}) {
    const loaded = files.load(file, options.shape, here());
    expect(options.shape === undefined || !(Array.isArray(loaded) || /\.npy$/i.test(file)),
        `${file}: only a picture is fitted to a shape; use reshape()`);
    if (!Array.isArray(loaded))
        return wrap(loaded);
    const byName = {};
    for (const [name, handle] of loaded)
        Object.defineProperty(byName, name, {value: wrap(handle), enumerable: true, writable: true});
    return byName;
}

/// Saves a tensor as .npy, tensors by name or a model's weights as .npz or .safetensors, or a trace as .onnx.
function save(file, what, options = {}) {
    const isTrace = /\.onnx$/i.test(file);
    expect(isTrace || options.inputs === undefined, `${file}: only a trace, saved as .onnx, has inputs`);
    if (isTrace)
        files.saveOnnx(file, entriesOf(what, "output"), options.inputs && entriesOf(options.inputs, "input"),
            options.overwrite === true);
    else
        files.save(file, entriesOf(what, "arr_0"), options.overwrite === true);
}

function listText(names) {
    return names.length === 0
        ? "none"
        : names.slice(0, 12).join(", ") + (names.length > 12 ? ` and ${names.length - 12} more` : "");
}

/// Reads weights by their layers' names from a Candle.js folder, a .npz or a .safetensors; options: strict.
class Loader {
    constructor(path, options = {}) {
        expectConstructor("Loader", arguments);
        this.path = path;
        this.percent = 0;
        this.finished = false;
        this._strict = options.strict ?? true;
    }

    /// Fills a model's weights from a Loader at once, and calls back when the script's own lines have run.
    load(model, callback) {
        const stored = counting("hidden", () => load(this.path));
        expect(!(stored instanceof Tensor), `${this.path} holds one array, not weights by name`);
        const own = Model.prototype.weights.call(model);
        const described = (weights, names) =>
            listText(names.map(name => `${name} (${shapeText(weights[name].shape)})`));
        const unused = Object.keys(stored).filter(name => !(name in own) && !name.endsWith(".num_batches_tracked"));
        const unfilled = Object.keys(own).filter(name => !(name in stored) && own[name].needsGradient);
        const mismatch = `${this.path} does not fit the model. Only in the file: ${described(stored, unused)}. `
            + `Only in the model: ${described(own, unfilled)}.`;
        expect(!this._strict || unused.length + unfilled.length === 0,
            `${mismatch} To load the rest, give Loader {strict: false}.`);
        const shared = Object.keys(stored).filter(name => name in own);
        const misfits = shared.filter(name => shapeText(stored[name].shape) !== shapeText(own[name].shape));
        const misfit = name =>
            `${name} is ${shapeText(stored[name].shape)} in ${this.path}, but ${shapeText(own[name].shape)} in the model`;
        expect(misfits.length === 0, listText(misfits.map(misfit)));
        for (const name of shared)
            own[name].assign(stored[name]);
        this.percent = 1;
        this.finished = true;
        if (callback)
            schedule(callback, 0, false, []);
        return model;
    }
}

class LoadedModel {
    constructor(file) {
        const about = files.loadModel(file);
        this._model = about.handle;
        this._name = about.name;
        this.inputs = Array.from(about.inputs);
        this.outputs = Array.from(about.outputs);
        this.layers = Array.from(about.layers);
        this.metadata = about.metadata;
    }

    /// Calls a loaded model on a tensor or on tensors by name; get(name) on the result gives any inner activation.
    run(inputs, options = {}) {
        expect(
            !(inputs instanceof Tensor) || this.inputs.length === 1, `${this._name} takes {${this.inputs.join(", ")}}`);
        const given = inputs instanceof Tensor ? {[this.inputs[0]]: inputs} : inputs;
        const call = files.call(
            this._model, options.name ?? this._name,
            Object.keys(given).map(name => [name, operandOf(asTensor(given[name]))]), here());
        return {get: checked("get", "name: text", name => wrap(files.tensorOf(call, name, here())))};
    }

    forward(inputs) {
        const run = this.run(inputs);
        if (this.outputs.length === 1)
            return run.get(this.outputs[0]);
        return this.outputs.reduce((all, name) => Object.assign(all, {[name]: run.get(name)}), {});
    }

    /// A language model's token ids for a text, as 1×tokens; {special: false} leaves out those around it.
    encode(text, options = {}) {
        return wrap(files.encode(this._model, text, options.special !== false, here()));
    }

    /// The text that a language model's token ids stand for.
    decode(ids) {
        return files.decode(this._model, Array.from(listOf(ids)));
    }

    /// A list of the words of a language model's token ids, to label a plot with.
    tokens(ids) {
        return Array.from(files.tokens(this._model, Array.from(listOf(ids))));
    }

    /// A copy of a loaded model's weight, by its name.
    weight(name) {
        return wrap(files.weight(this._model, name, here()));
    }
}

/// Opens a model, with forward(x), run(x), inputs, outputs, layers and metadata.
function loadModel(file) {
    return new LoadedModel(file);
}
