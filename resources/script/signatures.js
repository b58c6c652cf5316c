// What each function of the library takes; calls.js holds callers to it.
//
// A parameter is `name: kind`, with `?` after the name if it can be left out, and `|` between several kinds. Braces are
// an object of options. Functions that take the same share a line. Those that take any number of arguments check them
// themselves.

const windowOptions = "stride: pair, padding: pair, dilation: pair";
const convolutionOptions = `${windowOptions}, groups: positive`;
const rangeOptions = "min: number, max: number, step: number";
const plotOptions = "step: number, large: flag";
const axisOptions = `xLabel: text, yLabel: text, ${plotOptions}`;

const functionSignatures = {
    tensor: "values: operand|flag, {dtype: text, shape: wholes}",
    "zeros ones": "shape?: wholes|whole, {dtype: text}",
    full: "shape: wholes|whole, value: number|flag, {dtype: text}",
    "randn rand": "shape?: wholes|whole, {seed: number, dtype: text}",
    seed: "number: number",
    randomGaussian: "mean?: number, std?: number",
    arange: "start: number, end?: number, step?: number",
    linspace: "start: number, end: number, count: count",
    eye: "size: count",
    oneHot: "labels: operand, classes: positive",
    "concat stack": "list: list, axis?: whole",
    where: "condition: array, a: operand, b: operand",
    op: "name: text, inputs?: array|null, attributes?: object, {outputs: positive, version: positive}",
    "mse mae": "prediction: tensor, target: operand",
    crossEntropy: "scores: tensor, labels: operand",
    binaryCrossEntropyWithLogits: "scores: tensor, target: operand",
    grad: "x: tensor",
    noGrad: "f: function",
    withGradient: "name: text, forward: function, backward: function",
    checkGradient: "f: function, inputs: array, {cells: positive, tolerance: number}",
    "ReLU Sigmoid Tanh GELU": "x?: tensor",
    LeakyReLU: "slope?: number|tensor",
    Softmax: "axis?: whole|tensor",
    Flatten: "start?: whole|tensor",
    "MaxPool2d AvgPool2d": "size: pair, stride?: pair, padding?: pair",
    load: "file: text, {shape: wholes}",
    save: "file: text, what: operand|object, {inputs: tensor|object, overwrite: flag}",
    loadModel: "file: text",
    plot: `title: text|operand|object, values?: operand|object, {x: operand, log: flag, ${axisOptions}}`,
    bars: `title: text, values: array|object, {names: array, ${plotOptions}}`,
    scatter: "title: text, points: array, "
        + `{labels: array, names: list, test: array, texts: array, background: array, extent: list, ${axisOptions}}`,
    picture: `title: text, matrix: array, {grey: flag, rows: array, columns: array, texts: array, ${axisOptions}}`,
    receptiveField: "title: text, x: tensor, f: function",
    slider: "name: text, options?: object|number",
    variable: `name: text, initial: operand, {${rangeOptions}}`,
    overrideValue: "name: text, value: number|list",
};

const constructorSignatures = {
    Linear: "inputs: count, outputs: count, {bias: flag}",
    "Conv2d ConvTranspose2d":
        "inputs: count, outputs: count, kernel: pair, stride?: pair|object, padding?: pair, dilation?: pair",
    BatchNorm: "channels: count, {epsilon: number, momentum: number}",
    LayerNorm: "size: count, {epsilon: number}",
    Embedding: "count: count, size: count",
    Dropout: "share?: number",
    "SGD Adam": "parameters: array|object, options?: object|number",
    Loader: "path: text, {strict: flag}",
};

const memberSignatures = {
    "item toArray copy requiresGrad detach weights parameters eval": "",
    "neg abs sign floor round square sqrt exp log sin cos tan relu gelu silu sigmoid tanh softplus": "",
    "add sub mul div": "other: operand, dim?: whole",
    "pow maximum minimum eq lt le gt ge assign": "other: operand",
    matmul: "other: array",
    fromArray: "nested: number|list",
    fill: "value: number|flag|function",
    cast: "dtype: text",
    to: "backend: text",
    backward: "gradient?: operand",
    clip: "low?: operand|null, high?: operand|null",
    leakyRelu: "slope?: number",
    elu: "alpha?: number",
    "size softmax logSoftmax cumsum squeeze": "axis?: whole",
    "sum mean prod max min norm": "axes?: whole|wholes|null, keepAxes?: flag",
    "variance std": "axes?: whole|wholes|null, options?: object|flag",
    "argmax argmin": "axis?: whole|null",
    topk: "k: count, axis?: whole",
    flatten: "start?: whole, end?: whole",
    transpose: "first?: whole, second?: whole",
    unsqueeze: "axis: whole",
    slice: "ranges: text",
    narrow: "axis: whole, start: count, length: count",
    gather: "indices: operand, axis?: whole",
    pad: "amounts: whole|list, value?: number|tensor",
    conv2d: `weight: array, {bias: array|null, ${convolutionOptions}}`,
    convTranspose2d: `weight: array, {bias: array|null, ${convolutionOptions}, outputPadding: pair}`,
    "maxPool2d avgPool2d": `size: pair, {${windowOptions}}`,
    layerNorm: "{weight: array, bias: array|null, epsilon: number}",
    batchNorm: "{mean: array, variance: array, weight: array, bias: array|null, epsilon: number}",
    lrn: "{depthRadius: count, bias: number, alpha: number, beta: number}",
    wrt: "x: tensor",
    step: "loss: tensor|object",
    train: "isTraining?: flag",
    forward: "x: operand|object",
    run: "x: operand|object, {name: text}",
    encode: "text: text, {special: flag}",
    "decode tokens": "ids: operand",
    weight: "name: text",
    load: "model: object, callback?: function",
};
