// A tensor's reductions, scans and orderings.

// So that a sum of bytes does not wrap round.
function widened(x) {
    return isFloating(x.dtype) ? x : converted(x, x.dtype === "bool" ? "float32" : "int64");
}

function reduce(name, x, axes, keep) {
    const list = axes === undefined || axes === null ? null : [].concat(axes);
    const input = name === "ReduceMean" ? floating(x) : name === "ReduceSum" || name === "ReduceProd" ? widened(x) : x;
    return apply(name, list === null ? [input] : [input, list], {keepdims: keep === true});
}

function varianceOf(name, x, axes, options) {
    expectOptions(name, options, "keepAxes: flag, correction: number");
    return grouped("variance", () => {
        const squares = x.sub(x.mean(axes, true)).square().sum(axes, options.keepAxes);
        return squares.div(Math.max(0, x.nElements / squares.nElements - (options.correction ?? 1)));
    });
}

function positionOfExtreme(name, x, axis) {
    return apply(name, [axis === undefined || axis === null ? x.flatten() : x], {axis: axis ?? 0, keepdims: false});
}

addToTensor(class {
    /// The sum of everything, or along one axis or a list of them.
    sum(axes, keepAxes = false) {
        return reduce("ReduceSum", this, axes, keepAxes);
    }

    /// The mean of everything, or along axes.
    mean(axes, keepAxes = false) {
        return reduce("ReduceMean", this, axes, keepAxes);
    }

    /// The product of everything, or along axes.
    prod(axes, keepAxes = false) {
        return reduce("ReduceProd", this, axes, keepAxes);
    }

    /// The greatest element, or the greatest along axes.
    max(axes, keepAxes = false) {
        return reduce("ReduceMax", this, axes, keepAxes);
    }

    /// The least element, or the least along axes.
    min(axes, keepAxes = false) {
        return reduce("ReduceMin", this, axes, keepAxes);
    }

    /// The Euclidean length of everything, or along a list of axes.
    norm(axes, keepAxes) {
        if (typeof axes === "number" && keepAxes === undefined)
            throw new Error(`in PyTorch, norm(${axes}) chooses the kind of norm: write norm([${axes}]) for the `
                + "Euclidean length along that axis, norm() for that of everything, or abs().sum() for the 1-norm");
        return reduce("ReduceL2", floating(this), axes, keepAxes);
    }

    /// The variance, which divides by n - 1; options: keepAxes, correction (in place of the 1).
    variance(axes, options = {}) {
        return varianceOf("variance", this, axes, typeof options === "boolean" ? {keepAxes: options} : options);
    }

    /// The standard deviation, which divides by n - 1; options: keepAxes, correction (in place of the 1).
    std(axes, options = {}) {
        expect(typeof options !== "boolean",
            "in PyTorch, std's second argument is `unbiased`: write std(axes, {correction: 0}) to divide by n, "
                + "or std(axes, {keepAxes: true})");
        return grouped("std", () => varianceOf("std", this, axes, options).sqrt());
    }

    /// The position of the greatest element along an axis or, without one, of all.
    argmax(axis) {
        return positionOfExtreme("ArgMax", this, axis);
    }

    /// The position of the least element along an axis or, without one, of all.
    argmin(axis) {
        return positionOfExtreme("ArgMin", this, axis);
    }

    /// The running sum along an axis.
    cumsum(axis = -1) {
        return apply("CumSum", [widened(this), [axis]]);
    }

    /// {values, indices} of the k greatest elements along an axis.
    topk(k, axis = -1) {
        const [values, indices] = applyAll("TopK", [this, [k]], {axis}, 2);
        // PyTorch's is also a pair.
        const result = Object.defineProperties({values, indices}, {0: {value: values}, 1: {value: indices}});
        return Object.defineProperty(result, Symbol.iterator, {value: () => [values, indices].values()});
    }
});
