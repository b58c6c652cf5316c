// What PyTorch and NumPy have taught people to type, and how it is written here.

const callSpellings = byName({
    "zeros ones full randn rand": "A shape is a list, as in zeros([2, 3]).",
    "arange linspace eye": "For another type, add cast(dtype).",
    "sum mean prod": "x.sum(dim=1, keepdim=True) is x.sum(1, true).",
    "max min": "x.max(dim=1, keepdim=True).values is x.max(1, true); maximum() and minimum() compare two tensors.",
    norm: "It is the Euclidean norm; x.norm(dim=1) is x.norm([1]).",
    "argmax argmin": "To keep the axis, add unsqueeze(axis).",
    topk: "For the least, take those of x.neg().",
    "add sub": "For alpha, multiply first.",
    div: "To round down, add floor().",
    round: "For two decimals, write x.mul(100).round().div(100).",
    transpose: "permute() orders more than two axes.",
    slice: "Write the ranges as in x.slice(\"0, 1:3\"); see also narrow().",
    gather: "PyTorch's x.gather(dim, index) is op(\"GatherElements\", [x, index.cast(\"int64\")], {axis: dim}).",
    pad: "For another mode, call op(\"Pad\", …).",
    "gelu GELU": "The approximation is op(\"Gelu\", [x], {approximate: \"tanh\"}).",
    requiresGrad: "For the opposite, use detach().",
    grad: "torch.autograd.grad(y, x) is y.backward().wrt(x).",
    step: "Gradients do not accumulate, so give it the loss.",
    "mse mae crossEntropy binaryCrossEntropyWithLogits": "It gives the mean; for the sum, multiply by the count.",
    "Conv2d ConvTranspose2d": "For the rest, put {stride, padding, dilation, groups, bias} after the kernel.",
    "MaxPool2d AvgPool2d": "For a dilation, write x => x.maxPool2d(size, {dilation}).",
    "LeakyReLU Softmax Flatten": "To give a tensor and a setting, call the tensor's own method.",
});

const optionSpellings = byName({
    eps: "write epsilon",
    "keepdim keepdims": "write keepAxes",
    "unbiased ddof": "write correction",
    output_padding: "write outputPadding",
    requires_grad: "call requiresGrad() on the result",
    device: "call to() on the result",
    weight_decay: "add the penalty to the loss",
    running_mean: "write mean",
    running_var: "write variance",
});

const memberSpellings = {
    grad: "y.backward().wrt(x), or grad(x) after backward()",
    "requires_grad requires_grad_": "requiresGrad() to set it, and needsGradient to read it",
    data: "detach() to read it, and assign() to change it",
    "ndim dim": "rank",
    "numel nelement": "nElements",
    length: "size(0), or toArray() for a list",
    "t mT": "transpose()",
    view: "reshape()",
    clone: "copy()",
    clamp: "clip()",
    var: "variance()",
    "mm bmm dot": "matmul()",
    "tolist numpy": "toArray()",
    "float double long astype": "cast(dtype)",
    "device cpu cuda": "backend to read it, and to() to move it",
    log_softmax: "logSoftmax()",
    "values indices": "max(axis) for the values, and argmax(axis) for the indices",
};

// Reading or setting it fails, where JavaScript would give undefined or do nothing.
function refuseMember(owner, name, message) {
    const refuse = () => expect(false, message);
    Object.defineProperty(owner, name, {get: refuse, set: refuse});
}

const flatListNote = "T is Candle.js's flat list of values; the transpose is transpose()";
const flatList = Object.create(Array.prototype);

// So that `x.T` cannot pass for the transpose.
function markAsFlatList(cells, facts) {
    Object.defineProperty(Object.setPrototypeOf(cells, flatList), "_facts", {value: facts, configurable: true});
}

// So that `x.shape[-1]` is the last size.
const shapeList = Object.create(Array.prototype);
for (let back = 1; back <= 16; back++) {
    Object.defineProperty(shapeList, -back, {
        get() {
            return this[this.length - back];
        }
    });
}

function refuseHabits() {
    for (const name of Object.getOwnPropertyNames(Tensor.prototype)) {
        const member = Object.getOwnPropertyDescriptor(Tensor.prototype, name);
        if (!(name in flatList) && name !== "toJSON")
            refuseMember(flatList, name, flatListNote);
        const set = () => expect(false, `a tensor's ${name} cannot be set; see reshape(), cast() and assign()`);
        if (member.get !== undefined && member.set === undefined)
            Object.defineProperty(Tensor.prototype, name, {get: member.get, set});
    }
    byName(memberSpellings).forEach(
        (spelling, name) => refuseMember(Tensor.prototype, name, `a tensor has no ${name}; write ${spelling}`));
    refuseMember(Optimiser.prototype, "zero_grad", "gradients do not accumulate, so there is no zero_grad");
    global.binaryCrossEntropy = () => expect(false,
        "binaryCrossEntropy would take probabilities; give the scores before their sigmoid to "
            + "binaryCrossEntropyWithLogits");

    // The tensors' own fields are found here first, and so never come to the proxy, which is slow.
    for (const field of ["_handle", "_facts", "_cells", "_seen", "_before", "_changed", "_lent", "_parts"])
        Object.defineProperty(Tensor.prototype, field, {value: undefined, writable: true});
    const expectName = key => expect(typeof key === "symbol" || /^[A-Za-z_$][\w$]*$/.test(key),
        "JavaScript cannot index a tensor: write x.slice(\"0, 1:3\"), x.get(0, 1), "
            + "x.gather(indices) or x.set(value, 0, 1)");
    Object.setPrototypeOf(Tensor.prototype, new Proxy({}, {
        get(target, key) {
            expectName(key);
            return target[key];
        },
        set(target, key, value, x) {
            expectName(key);
            return Reflect.defineProperty(x, key, {value, writable: true, enumerable: true, configurable: true});
        },
    }));
}
