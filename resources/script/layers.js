// Models and layers, with PyTorch's names and layouts for their weights.

// Models whose fields have not been named yet, outermost first. They are named when one is first used, as only then
// have their constructors ended.
const unnamedModels = [];

// A layer of Candle.js is any object with tensors in its fields.
function isHolder(value) {
    return typeof value === "object" && value !== null && !isList(value) && !(value instanceof Optimiser);
}

function membersOf(owner, prefix) {
    const members = [];
    for (const key of Object.keys(owner).filter(each => each[0] !== "_")) {
        const member = owner[key];
        if (isHolder(member))
            members.push([prefix + key, member]);
        else if (Array.isArray(member) && member.some(isHolder))
            members.push(...membersOf(member, `${prefix}${key}.`));
    }
    return members;
}

// Every tensor and layer inside a model, under its dotted path.
function contentsOf(model, prefix = "", seen = new Set()) {
    const contents = [];
    seen.add(model);
    for (const [path, member] of membersOf(model, prefix)) {
        if (member instanceof Tensor)
            contents.push([path, member]);
        else if (!seen.has(member))
            contents.push([path, member], ...contentsOf(member, `${path}.`, seen));
    }
    return contents;
}

function nameModels() {
    const done = new Set();
    for (const model of unnamedModels.splice(0)) {
        if (done.has(model))
            continue;
        const isLayer = membersOf(model, "").every(([, member]) => member instanceof Tensor);
        const prefix = isLayer && model._name !== undefined ? `${model._name}.` : "";
        for (const [path, member] of contentsOf(model, prefix, done)) {
            if (member instanceof Tensor)
                tensors.name(member._handle, path, false);
            else if (member instanceof Model)
                member._name = path;
        }
    }
}

function within(layer, x, work) {
    expect(x instanceof Tensor, `${layer._name ?? layer.constructor.name} takes a tensor`);
    if (unnamedModels.length > 0)
        nameModels();
    const name = layer._name ?? layer.constructor.name;
    try {
        return grouped(/^\d+$/.test(name) ? `${layer.constructor.name} ${name}` : name, work);
    } catch (error) {
        error.message = `${name}: ${error.message}`;
        throw error;
    }
}

function weightOf(make) {
    return wrap(tensors.asWeight(handleOf(counting("hidden", make)), true));
}

function uniformWeight(shape, inputs) {
    return weightOf(() => rand(shape).mul(2).sub(1).div(Math.sqrt(inputs)));
}

/// The base of models: assign layers to fields, and write forward().
class Model {
    constructor() {
        this._training = true;
        if (unnamedModels.push(this) > 4096)
            unnamedModels.shift();
    }

    /// A model's tensors by their dotted names, statistics included.
    weights() {
        const weights = {};
        for (const [path, member] of contentsOf(this)) {
            if (member instanceof Tensor)
                weights[path] = member;
        }
        return weights;
    }

    /// A model's tensors that require gradients, as a list.
    parameters() {
        return Array.from(new Set(Object.values(this.weights()).filter(each => each.needsGradient)));
    }

    /// Makes a model's Dropout drop and its BatchNorm learn its statistics, as they do at first.
    train(isTraining = true) {
        const members = [this].concat(contentsOf(this).map(entry => entry[1]));
        for (const member of members.filter(each => each instanceof Model))
            member._training = isTraining;
        return this;
    }

    /// Makes a model's Dropout pass everything, and its BatchNorm use the stored statistics.
    ["eval"]() {
        return this.train(false);
    }

    to(backend) {
        for (const each of Object.values(this.weights()))
            become(each, tensors.renew(handleOf(each.to(backend)), handleOf(each)));
        return this;
    }
}

/// x Wᵀ + b over the last axis, with an out×in weight; options: bias.
class Linear extends Model {
    constructor(inputs, outputs, options = {}) {
        expectConstructor("Linear", arguments);
        super();
        this.weight = uniformWeight([outputs, inputs], inputs);
        if (options.bias !== false)
            this.bias = uniformWeight([outputs], inputs);
    }

    /// What a layer or a model makes of its input.
    forward(x) {
        return within(this, x, () => {
            if (x.rank === 0 || x.size(-1) !== this.weight.size(1))
                throw new Error(`it takes ${this.weight.size(1)} features, but its input is ${shapeText(x.shape)}`);
            if (x.rank === 2)
                return apply("Gemm", alike([x, this.weight].concat(this.bias ?? []), true), {transB: true});
            const product = x.matmul(this.weight.transpose());
            return this.bias ? product.add(this.bias) : product;
        });
    }
}

function optionsOfConvolution(name, values, more) {
    expectConstructor(name, values);
    if (!isPlainObject(values[3]))
        return {stride: values[3], padding: values[4], dilation: values[5]};
    expect(values.length === 4, `${name} takes nothing after its options`);
    expectOptions(name, values[3], `${convolutionOptions}, bias: flag${more}`);
    return Object.assign({}, values[3]);
}

class Convolution extends Model {
    constructor(options, shapeOfWeight, outputs) {
        super();
        this._options = options;
        const shape = shapeOfWeight(this._options.groups ?? 1);
        this.weight = uniformWeight(shape, countOf(shape.slice(1)));
        if (this._options.bias !== false)
            this.bias = uniformWeight([outputs], countOf(shape.slice(1)));
    }

    _apply(name, x) {
        return within(
            this, x, () => convolve(name, x, this.weight, Object.assign({}, this._options, {bias: this.bias})));
    }
}

/// A convolution, with or without a batch axis. An object with conv2d's options can stand for the last three.
class Conv2d extends Convolution {
    constructor(inputs, outputs, kernel, stride = 1, padding = 0, dilation = 1) {
        super(optionsOfConvolution("Conv2d", arguments, ""),
            groups => [outputs, inputs / groups].concat(pair(kernel)), outputs);
    }

    forward(x) {
        return this._apply("Conv", x);
    }
}

/// A transposed convolution, with the same arguments as Conv2d, and the option outputPadding.
class ConvTranspose2d extends Convolution {
    constructor(inputs, outputs, kernel, stride = 1, padding = 0, dilation = 1) {
        const options = optionsOfConvolution("ConvTranspose2d", arguments, ", outputPadding: pair");
        expect(arguments[5] === undefined || state.importsCandle,
            "ConvTranspose2d's sixth argument is output_padding in PyTorch, and dilation in Candle.js: "
                + "put {stride, padding, outputPadding, dilation} after the kernel");
        super(options, groups => [inputs, outputs / groups].concat(pair(kernel)), outputs);
    }

    forward(x) {
        return this._apply("ConvTranspose", x);
    }
}

/// Normalises each channel, and keeps running statistics for eval(); options: epsilon, momentum.
class BatchNorm extends Model {
    constructor(channels, options = {}) {
        expectConstructor("BatchNorm", arguments);
        super();
        this._options = options;
        this.weight = weightOf(() => ones([channels]));
        this.bias = weightOf(() => zeros([channels]));
        this.running_mean = filledWeight(this.weight, channels, 0);
        this.running_var = filledWeight(this.weight, channels, 1);
    }

    forward(x) {
        return within(this, x, () => {
            const stored = this._training ? {} : {mean: this.running_mean, variance: this.running_var};
            const options =
                Object.assign(stored, {weight: this.weight, bias: this.bias, epsilon: this._options.epsilon});
            const {result, mean, variance} = batchNormalised(floating(x), options);
            const share = this._options.momentum ?? 0.1;
            const count = x.nElements / x.size(1);
            if (this._training) {
                noGrad(() => {
                    this.running_mean.assign(this.running_mean.mul(1 - share).add(mean.flatten().mul(share)));
                    this.running_var.assign(
                        this.running_var.mul(1 - share).add(variance.mul(share * count / Math.max(1, count - 1))));
                });
            }
            return result;
        });
    }
}

/// Normalises the last axis, with a learnt scale and shift; options: epsilon.
class LayerNorm extends Model {
    constructor(size, options = {}) {
        expectConstructor("LayerNorm", arguments);
        super();
        this._epsilon = options.epsilon;
        this.weight = weightOf(() => ones([size]));
        this.bias = weightOf(() => zeros([size]));
    }

    forward(x) {
        return within(this, x, () => x.layerNorm({weight: this.weight, bias: this.bias, epsilon: this._epsilon}));
    }
}

/// A learnt row of numbers for each index.
class Embedding extends Model {
    constructor(count, size) {
        expectConstructor("Embedding", arguments);
        super();
        this.weight = weightOf(() => randn([count, size]));
    }

    forward(indices) {
        const rows = indicesOf(indices);
        return within(this, rows, () => this.weight.gather(rows));
    }
}

/// In training, sets a share of the elements to zero and scales up the rest.
class Dropout extends Model {
    constructor(share = 0.5) {
        expectConstructor("Dropout", arguments);
        super();
        expect(share >= 0 && share < 1, "Dropout takes a share from 0 up to, but not including, 1");
        this._share = share;
    }

    forward(x) {
        if (!this._training)
            return x;
        const mask = counting("hidden", () => rand(x.shape).ge(this._share).div(1 - this._share));
        return within(this, x, () => x.mul(wrap(tensors.asWeight(handleOf(mask), false))));
    }
}

/// Layers or functions, one after another.
class Sequential extends Model {
    constructor(...layers) {
        super();
        this._layers = shapeOf(layers);
        Object.assign(this, this._layers);
        // Its layers were made first, but it is the one that names them.
        unnamedModels.unshift(unnamedModels.pop());
    }

    forward(x) {
        return this._layers.reduce((h, layer) => typeof layer === "function" ? layer(h) : layer.forward(h), x);
    }
}

// Candle.js calls ReLU(t), and PyTorch's users write new ReLU(): given a tensor it computes, and else it is a layer.
function stateless(x, work) {
    return x instanceof Tensor ? work(x) : Object.assign(new Model(), {forward: checked("forward", "x: tensor", work)});
}

/// ReLU(x), or a layer: new ReLU().
function ReLU(x) {
    return stateless(x, input => input.relu());
}

/// Sigmoid(x), or a layer: new Sigmoid().
function Sigmoid(x) {
    return stateless(x, input => input.sigmoid());
}

/// Tanh(x), or a layer: new Tanh().
function Tanh(x) {
    return stateless(x, input => input.tanh());
}

/// GELU(x), or a layer: new GELU().
function GELU(x) {
    return stateless(x, input => input.gelu());
}

/// LeakyReLU(x), or a layer: new LeakyReLU(slope).
function LeakyReLU(x) {
    return stateless(x, input => input.leakyRelu(typeof x === "number" ? x : undefined));
}

/// Softmax(x), or a layer: new Softmax(axis).
function Softmax(x) {
    return stateless(x, input => {
        expect(x !== undefined || input.rank <= 2,
            `PyTorch would not take the last axis of ${shapeText(input.shape)}: name it, as in new Softmax(-1)`);
        return input.softmax(typeof x === "number" ? x : undefined);
    });
}

/// Flatten(x), or a layer: new Flatten(start = 1). The axes from there on become one.
function Flatten(x) {
    return stateless(x, input => input.flatten(typeof x === "number" ? x : 1));
}

/// A layer that takes the greatest of each window.
function MaxPool2d(size, stride = size, padding = 0) {
    return stateless(null, input => input.maxPool2d(size, {stride, padding}));
}

/// A layer that takes the mean of each window.
function AvgPool2d(size, stride = size, padding = 0) {
    return stateless(null, input => input.avgPool2d(size, {stride, padding}));
}
