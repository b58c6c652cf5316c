// A tensor's reductions, scans and orderings.

// So that a sum of bytes does not wrap round.
function widened(x) {
    return isFloating(x.dtype) ? x : x.cast(x.dtype === "bool" ? "float32" : "int64");
}

function reduce(name, x, axes, keep) {
    const list = axes === undefined || axes === null ? null : [].concat(axes);
    expect(list === null || list.every(axis => typeof axis === "number"),
        "a reduction takes an axis or a list of axes, as in x.sum(1); maximum() and minimum() compare two tensors");
    const input = name === "ReduceMean" ? floating(x) : name === "ReduceSum" || name === "ReduceProd" ? widened(x) : x;
    return apply(name, list === null ? [input] : [input, list], {keepdims: keep === true});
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

    /// The Euclidean length of everything, or along axes.
    norm(axes, keepAxes = false) {
        return reduce("ReduceL2", floating(this), axes, keepAxes);
    }

    /// The variance, which divides by n - 1.
    variance(axes, keepAxes = false) {
        return grouped("variance", () => {
            const squares = this.sub(this.mean(axes, true)).square().sum(axes, keepAxes);
            return squares.div(this.nElements / squares.nElements - 1);
        });
    }

    /// The standard deviation, which divides by n - 1.
    std(axes, keepAxes = false) {
        return grouped("std", () => this.variance(axes, keepAxes).sqrt());
    }

    /// The position of the greatest element along an axis or, without one, of all.
    argmax(axis) {
        return apply("ArgMax", [axis === undefined ? this.flatten() : this], {axis: axis ?? 0, keepdims: false});
    }

    /// The position of the least element along an axis or, without one, of all.
    argmin(axis) {
        return apply("ArgMin", [axis === undefined ? this.flatten() : this], {axis: axis ?? 0, keepdims: false});
    }

    /// The running sum along an axis.
    cumsum(axis = -1) {
        return apply("CumSum", [widened(this), [axis]]);
    }

    /// {values, indices} of the k greatest elements along an axis.
    topk(k, axis = -1) {
        const [values, indices] = applyAll("TopK", [this, [k]], {axis}, 2);
        return {values, indices};
    }
});
