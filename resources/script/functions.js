// Making tensors, joining them, and losses.

/// A tensor of a number or of nested lists; options: dtype, shape.
function tensor(values, options = {}) {
    if (values instanceof Tensor)
        return values.detach().cast(options.dtype ?? values.dtype).reshape(options.shape ?? values.shape);
    const {shape, cells} = flatten(values);
    const wanted = options.shape ?? shape;
    expect(countOf(wanted) === cells.length, `${cells.length} values do not fill ${shapeText(wanted)}`);
    return wrap(create(cells, wanted, options.dtype));
}

function sizesOf(shape) {
    return isList(shape) ? Array.from(shape) : shape === undefined ? [] : [shape];
}

/// A tensor of one value; options: dtype.
function full(shape, value, options = {}) {
    return wrap(create([value], sizesOf(shape), options.dtype));
}

/// A tensor of zeros; options: dtype.
function zeros(shape, options = {}) {
    return full(shape, 0, options);
}

/// A tensor of ones; options: dtype.
function ones(shape, options = {}) {
    return full(shape, 1, options);
}

function drawn(isNormal, shape, options) {
    const dtype = options.dtype ?? "float32";
    expect(isFloating(dtype),
        `random values are floats, not ${dtype}; for whole numbers, write rand(shape).mul(n).floor()`);
    return wrap(tensors.random(isNormal, sizesOf(shape), dtype, options.seed, here()));
}

/// Standard normal values; options: seed, dtype.
function randn(shape, options = {}) {
    return drawn(true, shape, options);
}

/// Uniform values from 0 to 1; options: seed, dtype.
function rand(shape, options = {}) {
    return drawn(false, shape, options);
}

/// Restarts the generator of randn(), rand(), new layers and Math.random(). Each run starts from seed 0.
function seed(number) {
    tensors.seed(number);
}

/// One normal number.
function randomGaussian(mean = 0, std = 1) {
    return mean + std * Math.sqrt(-2 * Math.log(tensors.uniform())) * Math.cos(2 * Math.PI * tensors.uniform());
}

/// 0, 1, … up to an end, or start, start + step, … up to one.
function arange(start, end, step = 1) {
    expect(step !== 0, "arange takes a step other than 0");
    const from = end === undefined ? 0 : start;
    return tensor(
        Array.from({length: Math.max(0, Math.ceil(((end ?? start) - from) / step))}, (_, i) => from + i * step));
}

/// So many evenly spaced values, with both ends.
function linspace(start, end, count) {
    return tensor(Array.from({length: count}, (_, i) => start + (end - start) * i / Math.max(1, count - 1)));
}

/// The identity matrix.
function eye(size) {
    return counting("hidden", () => apply("EyeLike", [zeros([size, size])])).copy();
}

/// Tensors joined along an axis.
function concat(list, axis = 0) {
    return apply("Concat", alike(list.map(each => typeof each === "number" ? tensor(each) : each), false), {axis});
}

/// Tensors of one shape, joined along a new axis.
function stack(list, axis = 0) {
    return grouped("stack", () => concat(list.map(each => asTensor(each).unsqueeze(axis)), axis));
}

/// a where the condition holds, else b.
function where(condition, a, b) {
    return apply("Where", [converted(asTensor(condition), "bool")].concat(alike([a, b], false)));
}

/// A sum of products in Einstein's notation, as in einsum("ij,jk->ik", a, b).
function einsum(equation, ...operands) {
    return apply("Einsum", alike(operands, false), {equation});
}

function indicesOf(indices) {
    const isExact = indices instanceof Tensor && !isFloating(indices.dtype);
    expect(isExact || listOf(indices).every(Number.isInteger), "indices and labels are whole numbers");
    if (indices instanceof Tensor)
        return converted(indices, "int64");
    return wrap(tensors.asWeight(counting("hidden", () => tensor(indices, {dtype: "int64"}))._handle, false));
}

function classNumbersOf(name, labels, count) {
    const classes = indicesOf(labels);
    const stray = cellsOf(classes).find(label => label < 0 || label >= count);
    expect(stray === undefined, `${name}: there are ${count} classes, counted from 0, and so no class ${stray}`);
    return classes;
}

/// A row of zeros with one 1 for each class number.
function oneHot(labels, classes) {
    return grouped("oneHot", () => {
        const all = indicesOf(Array.from({length: classes}, (_, i) => i));
        return classNumbersOf("oneHot", labels, classes).unsqueeze(-1).eq(all).cast("float32");
    });
}

/// Any registered operator, as in op("Erf", [x]); a list among the inputs is of integers; options: outputs, version.
function op(name, inputs, attributes = {}, options = {}) {
    const given = {};
    for (const key of Object.keys(attributes))
        given[key] = attributes[key] instanceof Tensor ? handleOf(attributes[key]) : attributes[key];
    const results = applyAll(name, [].concat(inputs ?? []), given, options.outputs ?? 1, options.version);
    return options.outputs === undefined ? results[0] : results;
}

function sameShapes(name, prediction, target) {
    const wanted = typeof target === "number" ? target : asTensor(target);
    // Broadcasting a column against a row would give a loss, but a wrong one.
    expect(typeof wanted === "number" || shapeText(wanted.shape) === shapeText(prediction.shape),
        `${name}: the prediction is ${shapeText(prediction.shape)}, `
            + `but the target is ${shapeText(wanted.shape ?? [])}`);
    return wanted;
}

/// The mean squared error.
function mse(prediction, target) {
    const wanted = sameShapes("mse", prediction, target);
    return grouped("mse", () => prediction.sub(wanted).square().mean());
}

/// The mean absolute error.
function mae(prediction, target) {
    const wanted = sameShapes("mae", prediction, target);
    return grouped("mae", () => prediction.sub(wanted).abs().mean());
}

/// The mean of -log(softmax) at the right class, given as numbers or as probabilities. Classes are the last axis.
function crossEntropy(scores, labels) {
    if (scores.rank > 2) {
        const given = shapeText(sizesOfArray(labels));
        expect(given !== shapeText(scores.shape) && given !== shapeText(scores.shape.filter((_, axis) => axis !== 1)),
            `crossEntropy: PyTorch would take axis 1 of ${shapeText(scores.shape)} for the classes; put them last, `
                + "and give it scores.reshape(-1, classes), with the labels to match");
    }
    const areShares = labels instanceof Tensor ? isFloating(labels.dtype) && labels.rank === scores.rank
                                               : isList(labels) && flatten(labels).shape.length === scores.rank;
    if (areShares && asTensor(labels).nElements === scores.nElements) {
        const shares = sameShapes("crossEntropy", scores, labels);
        return grouped("crossEntropy", () => scores.logSoftmax().mul(shares).sum(-1).mean().neg());
    }
    const classes = classNumbersOf("crossEntropy", labels, scores.size(-1));
    const rows = scores.nElements / scores.size(-1);
    expect(classes.nElements === rows,
        `crossEntropy: scores of ${shapeText(scores.shape)} need ${rows} labels, not ${classes.nElements}`);
    const operands =
        [scores.rank === 2 ? scores : scores.reshape(rows, -1), classes.rank === 1 ? classes : classes.flatten()];
    return apply("SoftmaxCrossEntropyLoss", operands);
}

/// The mean cross-entropy of the scores' sigmoids against targets from 0 to 1.
function binaryCrossEntropyWithLogits(scores, target) {
    const wanted = sameShapes("binaryCrossEntropyWithLogits", scores, target);
    return grouped("binaryCrossEntropyWithLogits", () => scores.softplus().sub(scores.mul(wanted)).mean());
}
