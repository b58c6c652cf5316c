// A tensor's convolutions, pools and normalisations.

// Candle.js has no batch axis, and ONNX must have one.
function batched(name, x, work) {
    expect(x.rank === 3 || x.rank === 4,
        `${name} takes channels×height×width, or a batch of those, not ${shapeText(x.shape)}`);
    return x.rank === 4 ? work(x) : work(x.unsqueeze(0)).squeeze(0);
}

function windowOf(stride, padding, dilation) {
    return {strides: pair(stride), pads: pair(padding).concat(pair(padding)), dilations: pair(dilation)};
}

function convolve(name, x, weight, options) {
    const attributes = windowOf(options.stride ?? 1, options.padding ?? 0, options.dilation ?? 1);
    const kernel = asTensor(weight);
    expect(kernel.rank === 4, `the weight of a convolution has four axes, not ${shapeText(kernel.shape)}`);
    Object.assign(attributes, {group: options.groups ?? 1, kernel_shape: kernel.shape.slice(2)});
    if (options.outputPadding)
        attributes.output_padding = pair(options.outputPadding);
    return batched(name, x,
        input => apply(name, alike(options.bias ? [input, kernel, options.bias] : [input, kernel], true), attributes));
}

function pool(name, x, size, options, more) {
    const attributes =
        Object.assign(windowOf(options.stride ?? size, options.padding ?? 0, options.dilation ?? 1), more);
    attributes.kernel_shape = pair(size);
    return batched(name, x, input => apply(name, [floating(input)], attributes));
}

function batchNormalised(x, options) {
    expect(x.rank >= 2, `batchNorm takes batch×channels×…, not ${shapeText(x.shape)}`);
    expect(!options.mean === !options.variance, "batchNorm takes both a mean and a variance, or neither");
    const weight = options.weight ?? filledWeight(x, x.size(1), 1);
    const bias = options.bias ?? filledWeight(x, x.size(1), 0);
    const normalised = (mean, variance) =>
        apply("BatchNormalization", alike([x, weight, bias, mean, variance], true), {epsilon: options.epsilon ?? 1e-5});
    if (options.mean && options.variance)
        return {result: normalised(options.mean, options.variance)};
    return grouped("batchNorm", () => {
        const others = x.shape.map((_, axis) => axis).filter(axis => axis !== 1);
        const mean = x.mean(others, true);
        const variance = x.sub(mean).square().mean(others);
        return {result: normalised(mean.flatten(), variance), mean, variance};
    });
}

addToTensor(class {
    /// A convolution with out×in×height×width weights; options: bias, stride, padding, dilation, groups.
    conv2d(weight, options = {}) {
        return convolve("Conv", this, weight, options);
    }

    /// Its adjoint, with in×out×height×width weights; options as for conv2d, and outputPadding.
    convTranspose2d(weight, options = {}) {
        return convolve("ConvTranspose", this, weight, options);
    }

    /// The greatest of each window; options: stride, padding, dilation.
    maxPool2d(size, options = {}) {
        return pool("MaxPool", this, size, options, {});
    }

    /// The mean of each window, in which padding counts as zeros; options: stride, padding.
    avgPool2d(size, options = {}) {
        return pool("AveragePool", this, size, options, {count_include_pad: true});
    }

    /// Mean 0 and variance 1 along the last axis; options: weight, bias, epsilon.
    layerNorm(options = {}) {
        const x = floating(this);
        const operands = alike(
            [x, options.weight ?? filledWeight(x, x.size(-1), 1)].concat(options.bias ? [options.bias] : []), true);
        // PyTorch would normalise over as many axes as the weight has.
        expect(operands.slice(1).every(each => each.rank === 1 && each.size(0) === x.size(-1)),
            `layerNorm is along the last axis, so its weight and bias are vectors of ${x.size(-1)}; `
                + "for more axes, flatten them");
        return apply("LayerNormalization", operands, {epsilon: options.epsilon ?? 1e-5});
    }

    /// Each channel (axis 1) normalised by the batch's statistics; options: mean, variance, weight, bias, epsilon.
    batchNorm(options = {}) {
        return batchNormalised(floating(this), options).result;
    }

    /// x / (bias + alpha Σ x²)^beta over nearby channels, which are last; options: depthRadius, bias, alpha, beta.
    lrn(options = {}) {
        const radius = options.depthRadius ?? 5;
        const size = 2 * radius + 1;
        const attributes =
            {size, bias: options.bias ?? 1, alpha: (options.alpha ?? 1) * size, beta: options.beta ?? 0.5};
        return grouped("lrn",
            () => apply("LRN", [floating(this).reshape(-1, this.size(-1), 1, 1)], attributes).reshape(this.shape));
    }
});
