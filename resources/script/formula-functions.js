// The functions of formulas; app/script/FormulaFunctions.cpp has their names and parameters.
//
// Each takes its arguments by name, and `how` it was called: its `name`, a `style` of "numpy", "torch", "linalg",
// "method" or "", and whether it `isNumPys` by that or by the words around it.

function flagFrom(value, what) {
    expect(typeof value === "boolean", `${what} must be True or False, not ${spelt(value)}.`);
    return value;
}

// A variable here would seem to have no gradient.
function numberFrom(value, what) {
    expect(typeof value === "number", `${what} must be written as a number.`);
    return value;
}

function textFrom(value, what) {
    expect(typeof value === "string", `${what} must be written in quotes.`);
    return value;
}

const settingKinds = [
    ["dim", (value, what) => Array.isArray(value) ? wholesFrom(value, what) : wholeFrom(value, what)],
    ["shape normalized_shape kernel_size stride padding dilation shifts", wholesFrom],
    ["dim0 dim1 start_dim end_dim k n diagonal decimals steps chunks split_size groups num_classes", wholeFrom],
    ["keepdim descending largest unbiased is_causal requires_grad", flagFrom],
    ["alpha negative_slope eps correction label_smoothing scale", numberFrom],
    ["equation approximate reduction dtype", textFrom],
];

function withSettingsRead(given) {
    const read = {};
    for (const key of Object.keys(given).filter(each => !isAbsent(given[each]))) {
        const kind = settingKinds.find(each => each[0].split(" ").includes(key));
        read[key] = kind === undefined ? given[key] : kind[1](given[key], key);
    }
    return read;
}

// The arguments of PyTorch's operator, with x as its `self`.
function withSelf(given, self) {
    return Object.assign({self}, given, {x: undefined});
}

function alongAxes(given) {
    return manyFrom(given.x, given.dim === 1);
}

function extreme(given, how) {
    // A second number is an axis to NumPy and PyTorch, and something to compare with in a book.
    const isAxis = how.style !== "" && (typeof given.other === "number" || how.style === "numpy");
    const dim = isAxis && given.other !== undefined ? wholesFrom(given.other, "dim") : given.dim;
    if (given.other !== undefined && !isAxis) {
        const other = given.other;
        const x = isOpen(given.x) ? given.x : settled(given.x);
        const rank = shapeKnownOf(x).length;
        expect(!(Number.isInteger(other) && other >= -rank && other < rank),
            `Write ${how.name}(x, dim=${spelt(other)}) along an axis, or ${how.name}(${spelt(other)}, x) to compare.`);
        expect(dim === undefined && given.keepdim === undefined, `${how.name} of two tensors takes no dim.`);
        return combined(how.name, [x, other]);
    }
    const x = floating(manyFrom(given.x, dim === 1));
    if (dim === undefined || how.isNumPys)
        return x[how.name](dim, given.keepdim);
    const along = {self: x, dim: wholeFrom(dim, "dim"), keepdim: given.keepdim};
    return withIndices(aten(how.name, along), () => aten(`arg${how.name}`, along));
}

function spread(given, how) {
    const stated = given.correction ?? (given.unbiased === undefined ? undefined : Number(given.unbiased));
    expect(stated !== undefined || how.style === "numpy" || !how.isNumPys,
        `NumPy's ${how.name} divides by n, and PyTorch's by n − 1. Write np.${how.name}(x) or torch.${how.name}(x), `
            + "or add ddof=0 or ddof=1.");
    const correction = stated ?? (how.style === "numpy" ? 0 : 1);
    return aten(how.name, {self: floating(alongAxes(given)), dim: given.dim, keepdim: given.keepdim, correction});
}

function normOf(given, how) {
    const x = floating(alongAxes(given));
    const p = given.p === "fro" || given.p === undefined ? undefined : numberFrom(given.p, "p");
    if (p === undefined)
        return x.norm(given.dim, given.keepdim ?? false);
    const isOfMatrix = how.style === "linalg" && (given.dim === undefined ? x.rank : [].concat(given.dim).length) === 2;
    expect(!(isOfMatrix && Math.abs(p) === 2),
        "Formulas have no spectral norm. Without the 2, it is that of Frobenius.");
    return aten(isOfMatrix ? "linalg_norm" : "norm", {self: x, ord: p, dim: given.dim, keepdim: given.keepdim});
}

function transposed(given, how) {
    const x = manyFrom(given.x, true);
    expect((given.dim0 === undefined) === (given.dim1 === undefined), "transpose takes two axes, or none.");
    if (given.dim0 === undefined)
        return memberOf(x, how.style === "" ? "mT" : "T");
    expect(!(how.isNumPys && how.style === "method" && given.dim0 < given.dim1),
        "NumPy's transpose takes an order of axes, and PyTorch's two to swap. Write x.T, or x.permute(…).");
    return x.transpose(given.dim0, given.dim1);
}

function ofType(x, dtype) {
    if (dtype === undefined)
        return x;
    expect(/^(bool|int\d*|long|float\d*|double)$/.test(dtype), "The types are float, long and bool.");
    return x.cast(dtype === "bool" ? dtype : /int|long/.test(dtype) ? "int64" : "float32");
}

// What is made of nothing is a leaf with a gradient, as a variable is.
function made(make) {
    return given => {
        const x = counting("hidden", () => ofType(make(given), given.dtype));
        const leaf = tensor(cellsOf(x), {shape: x.shape, dtype: x.dtype});
        return isFloating(leaf.dtype) ? leaf.requiresGrad() : leaf;
    };
}

function literalFrom(value, what) {
    return value instanceof Tensor ? wholeFrom(value, what) : numberFrom(value, what);
}

function lossOf(given, how) {
    const x = floating(manyFrom(given.x));
    const takesClasses = how.name === "nll_loss" || how.name === "cross_entropy";
    const isOfClasses = takesClasses && (isOpen(given.target) || shapeKnownOf(settled(given.target)).length < x.rank);
    const target = isOfClasses ? positionsFrom(given.target) : real(given.target, x.shape);
    expect(isOfClasses || shapeText(target.shape) === shapeText(x.shape),
        `${how.name}: the prediction is ${shapeText(x.shape)}, but the target is ${shapeText(target.shape)}.`);
    // PyTorch leaves out the rows of class -100.
    if (isOfClasses)
        classNumbersOf(how.name, cellsOf(target).filter(each => each !== -100), x.size(x.rank > 1 ? 1 : 0));
    const reduction = ["none", "mean", "sum"].indexOf(given.reduction ?? "mean");
    expect(reduction >= 0, "The reduction is \"mean\", \"sum\" or \"none\".");
    return aten(how.name === "cross_entropy" ? "cross_entropy_loss" : how.name,
        {self: x, target, reduction, label_smoothing: given.label_smoothing});
}

// Several tensors, whether they were given one by one or as a list. Masks stay masks if all are.
function listFrom(values) {
    expect(Array.isArray(values) && values.length > 0, "The tensors are given as a list, as in cat([a, b]).");
    const list = values.map(each => manyFrom(each));
    return list.every(each => each.dtype === list[0].dtype) ? list : list.map(floating);
}

function optionalReal(value, shape) {
    return value === undefined ? undefined : real(value, shape);
}

const operatorsByName = {
    add: "+", sub: "-", mul: "*", div: "/", pow: "**", maximum: "max", minimum: "min",
    eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=",
};

const formulaFunctions = {
    // Element by element.
    "abs cos exp floor log neg relu sigmoid sign sin softplus sqrt tan tanh": (given, how) => real(given.x)[how.name](),
    "acos asin atan ceil cosh elu erf expm1 leaky_relu log10 log1p log2 reciprocal round rsqrt silu sinh square":
        (given, how) => aten(how.name, withSelf(given, real(given.x))),
    gelu: given => apply("Gelu", [real(given.x)], {approximate: given.approximate}),
    logsigmoid: given => aten("log_sigmoid", {self: real(given.x)}),
    "add sub mul div pow maximum minimum eq ne lt le gt ge":
        (given, how) => operated(operatorsByName[how.name], [given.x, given.other ?? given.exponent]),
    "logical_and logical_or": (given, how) => logical(how.name === "logical_or" ? "|" : "&", [given.x, given.other]),
    logical_not: given => logical("~", [given.x]),
    "clamp clamp_min clamp_max": given =>
        aten("clamp", {self: real(given.x), min: real(given.min ?? -Infinity), max: optionalReal(given.max)}),
    where: given => {
        const condition = converted(arrayFrom(given.condition), "bool");
        return aten("where", {condition, self: arrayFrom(given.a), other: arrayFrom(given.b)});
    },
    masked_fill: given =>
        aten("masked_fill", {self: real(given.x), mask: maskFrom(given.mask, "The mask"), value: real(given.value)}),

    // Along axes.
    "sum mean prod": (given, how) => alongAxes(given)[how.name](given.dim, given.keepdim),
    "amax amin": (given, how) => floating(alongAxes(given))[how.name.slice(1)](given.dim, given.keepdim),
    "all any": (given, how) => aten(how.name, withSelf(given, alongAxes(given))),
    "argmax argmin argsort": (given, how) => aten(how.name, withSelf(given, floating(alongAxes(given)))),
    logsumexp: given => aten("logsumexp", withSelf(given, floating(alongAxes(given)))),
    "max min": extreme,
    "std var": spread,
    norm: normOf,
    vector_norm: given => normOf(given, {}),
    normalize: given => {
        const x = floating(manyFrom(given.x, given.dim !== 0));
        const length = normOf({x, p: given.p, dim: given.dim ?? 1, keepdim: true}, {});
        return x.div(labelled(labelled(length, "norm").maximum(1e-12), "norm, at least ε"));
    },
    "softmax log_softmax": (given, how) => {
        const x = floating(alongAxes(given));
        expect(given.dim !== undefined || x.rank < 3 || how.style === "", `Past two axes, ${how.name} needs its dim.`);
        return how.name === "softmax" ? x.softmax(given.dim) : x.logSoftmax(given.dim);
    },
    "cumsum cumprod": (given, how) => {
        const x = floating(alongAxes(given));
        return aten(how.name, {self: given.dim === undefined && x.rank > 1 ? x.flatten() : x, dim: given.dim ?? 0});
    },
    sort: (given, how) => {
        const along = withSelf(given, floating(alongAxes(given)));
        return how.isNumPys ? aten("sort", along) : withIndices(aten("sort", along), () => aten("argsort", along));
    },
    topk: given => {
        const along = withSelf(given, floating(alongAxes(given)));
        return withIndices(aten("topk", along), () => atenAll("topk", along, 2)[1]);
    },

    // Products.
    matmul: given => product(given.a, given.b),
    dot: given => {
        const result = product(isOpen(given.a) && isOpen(given.b) ? settled(given.a, [3]) : given.a, given.b);
        expect(shapeKnownOf(given.b).length < 3, "Past two axes, write a @ b or einsum(…).");
        return result;
    },
    outer: given => aten("outer", {self: real(given.a, [3]), vec2: real(given.b, [2])}),
    einsum: given => {
        const isListed = given.tensors.length === 1 && given.equation.includes(",");
        const operands = listFrom(isListed ? given.tensors[0] : given.tensors);
        return einsum(given.equation.replace(/ /g, ""), ...operands.map(floating));
    },
    cosine_similarity: given => {
        const x1 = floating(manyFrom(given.x, given.dim !== 0));
        return aten("cosine_similarity", {x1, x2: real(given.other, x1.shape), dim: given.dim});
    },

    // Shapes.
    "reshape expand": (given, how) => manyFrom(given.x)[how.name](given.shape),
    permute: given => manyFrom(given.x, true).permute(given.dim),
    flatten: given => manyFrom(given.x).flatten(given.start_dim, given.end_dim),
    "squeeze unsqueeze": (given, how) => aten(how.name, withSelf(given, manyFrom(given.x))),
    "diag diagonal trace tril triu": (given, how) => aten(how.name, withSelf(given, manyFrom(given.x, true))),
    transpose: transposed,
    t: given => memberOf(given.x, "T"),
    "expand_as view_as": (given, how) =>
        manyFrom(given.x)[how.name === "view_as" ? "reshape" : "expand"](Array.from(manyFrom(given.other).shape)),
    "tile repeat": (given, how) => {
        expect(how.name === "tile" || !how.isNumPys,
            "NumPy's repeat repeats each element. For whole copies, write tile.");
        return aten("tile", {self: manyFrom(given.x), dims: given.shape});
    },
    flip: given => {
        const x = manyFrom(given.x);
        return aten("flip", {self: x, dims: given.dim.length > 0 ? given.dim : x.shape.map((_, axis) => axis)});
    },
    roll: given => aten("roll", {self: manyFrom(given.x), shifts: given.shifts, dims: given.dim}),
    "cat stack": (given, how) => aten(how.name, {tensors: listFrom(given.tensors), dim: given.dim}),
    "hstack vstack": (given, how) => {
        const list = listFrom(given.tensors);
        const isFlat = list.every(each => each.rank === 1);
        return aten(isFlat && how.name === "vstack" ? "stack" : "cat",
            {tensors: list, dim: isFlat || how.name === "vstack" ? 0 : 1});
    },
    "chunk split": (given, how) => {
        expect(how.name === "chunk" || how.style !== "numpy", "For so many equal parts, write chunk(x, count).");
        expect((given.chunks ?? given.split_size) > 0, `${how.name} needs a number from 1 up.`);
        const x = manyFrom(given.x);
        const axis = axisOf(x, given.dim ?? 0);
        const each = given.split_size ?? Math.ceil(x.size(axis) / given.chunks);
        return Array.from(
            {length: Math.ceil(x.size(axis) / each)}, (_, i) => inRange(x, axis, new Range(i * each, (i + 1) * each)));
    },
    gather: given => aten("gather", {self: alongAxes(given), dim: given.dim, index: positionsFrom(given.index)}),
    size: (given, how) => how.style === "numpy" && given.dim === undefined ? manyFrom(given.x).nElements
                                                                           : manyFrom(given.x).size(given.dim),
    len: given => manyFrom(given.x).size(0),
    numel: given => manyFrom(given.x).nElements,

    // Types and gradients.
    clone: given => arrayFrom(given.x).copy(),
    detach: given => arrayFrom(given.x).detach(),
    item: given => {
        const x = arrayFrom(given.x);
        expect(x.nElements === 1, `item() needs one element, and this tensor is ${shapeText(x.shape)}.`);
        return (x.rank > 0 ? x.reshape([]) : x).detach();
    },
    float: (given, how) => {
        if (/^[-+]?inf$/.test(typeof given.x === "string" ? given.x : ""))
            return given.x[0] === "-" ? -Infinity : Infinity;
        // Python's own float() takes a number out of a tensor.
        const x = ofType(arrayFrom(given.x), "float");
        return how.style === "" && x.nElements === 1 ? called("item", {x}, {name: "item"}) : x;
    },
    "bool long": (given, how) => ofType(arrayFrom(given.x), how.name),
    to: given => ofType(arrayFrom(given.x), given.dtype),

    // Making tensors.
    tensor: (given, how) => {
        const x = ofType(asTensor(settled(given.values)), given.dtype);
        const isLiteral = isAllOf("number", given.values) || isAllOf("boolean", given.values);
        return isLiteral || how.style === "numpy" ? x : x.detach();
    },
    zeros: made(given => zeros(given.shape)),
    ones: made(given => ones(given.shape)),
    full: made(given => full(given.shape, literalFrom(given.fill_value, "The value"))),
    zeros_like: made(given => zeros(manyFrom(given.x).shape, {dtype: manyFrom(given.x).dtype})),
    ones_like: made(given => ones(manyFrom(given.x).shape, {dtype: manyFrom(given.x).dtype})),
    eye: made(given => eye(given.n)),
    rand: made(given => rand(given.shape)),
    randn: made(given => randn(given.shape)),
    arange: made(given => arange(...["start", "end", "step"].map(
        key => given[key] === undefined ? undefined : literalFrom(given[key], key)))),
    linspace: made(given => linspace(literalFrom(given.start, "start"), literalFrom(given.end, "end"), given.steps)),

    // Layers and losses.
    linear: given => {
        const x = floating(manyFrom(given.x));
        const weight = real(given.weight, [2, x.size(-1)]);
        return aten("linear", {self: x, weight, bias: optionalReal(given.bias, [weight.size(0)])});
    },
    "conv2d layer_norm": (given, how) => {
        const shape = given.normalized_shape;
        const operands =
            {self: real(given.x), weight: optionalReal(given.weight, shape), bias: optionalReal(given.bias, shape)};
        return aten(how.name, Object.assign({}, operands, given, operands, {x: undefined}));
    },
    "max_pool2d avg_pool2d": (given, how) => aten(how.name, withSelf(given, real(given.x))),
    embedding: given => aten("embedding", {weight: real(given.weight, [3, 2]), indices: positionsFrom(given.index)}),
    one_hot: given => {
        const classes = positionsFrom(given.index);
        const count = given.num_classes ?? cellsOf(classes).reduce((a, b) => Math.max(a, b), 0) + 1;
        return aten("one_hot", {self: classNumbersOf("one_hot", classes, count), num_classes: count});
    },
    scaled_dot_product_attention: given => aten("scaled_dot_product_attention", {
        query: real(given.query, [3, 2]),
        key: real(given.key, [3, 2]),
        value: real(given.value, [3, 2]),
        attn_mask: given.attn_mask === undefined ? undefined : arrayFrom(given.attn_mask),
        is_causal: given.is_causal,
        scale: given.scale,
    }),
    "mse_loss l1_loss cross_entropy nll_loss binary_cross_entropy binary_cross_entropy_with_logits": lossOf,
    crossentropy: given => {
        const scores = manyFrom(given.scores);
        const label = wholeFrom(given.class, "The class");
        expect(label >= 0, "Classes are counted from 0.");
        const logs = labelled(scores.logSoftmax(), "log softmax");
        return labelled(logs.gather(label, -1), "right class").neg();
    },
};

function called(name, given, how) {
    const names = Object.keys(formulaFunctions).find(each => each.split(" ").includes(name));
    expect(names !== undefined, `Formulas have no ${name}.`);
    return formulaFunctions[names](withSettingsRead(given), how);
}
