// A tensor's views, slices and padding.

function sliced(x, text) {
    const parts = text.split(",").map(part => part.trim());
    const gap = parts.indexOf("...");
    expect(parts.length - (gap < 0 ? 0 : 1) <= x.rank, `"${text}" has more parts than ${shapeText(x.shape)} has axes`);
    const slice = {starts: [], ends: [], axes: [], steps: []};
    const dropped = [];
    parts.forEach((part, i) => {
        if (part === ":" || i === gap)
            return;
        const axis = axisOf(x, gap >= 0 && i > gap ? i - parts.length : i);
        expect(/^(-?\d+|(-?\d+)?\s*:\s*(-?\d+)?(\s*:\s*(-?\d+)?)?)$/.test(part),
            `"${part}" is neither an index nor start:end:step`);
        // By index, as Qt 6.8 cannot destructure past the end of a list.
        const numbers = part.split(":").map(number => number.trim() === "" ? undefined : Number(number));
        let start = numbers[0];
        let end = numbers[1];
        const step = numbers[2];
        if (!part.includes(":")) {
            const size = x.size(axis);
            expect(start >= -size && start < size, `axis ${axis} of ${shapeText(x.shape)} has no index ${start}`);
            start = (start + size) % size;
            end = start + 1;
            dropped.push(axis);
        }
        slice.starts.push(start ?? (step < 0 ? -1 : 0));
        slice.ends.push(end ?? (step < 0 ? -(2 ** 53) : 2 ** 53));
        slice.axes.push(axis);
        slice.steps.push(step ?? 1);
    });
    const part = slice.axes.length === 0 ? x : apply("Slice", [x, slice.starts, slice.ends, slice.axes, slice.steps]);
    return dropped.length === 0 ? part : apply("Squeeze", [part, dropped]);
}

addToTensor(class {
    /// The same elements under another shape, in which one size may be -1.
    reshape(...sizes) {
        const shape = shapeOf(sizes);
        return apply("Reshape", [this, shape], shape.includes(0) ? {allowzero: true} : undefined);
    }

    /// The axes from `start` to `end`, joined into one.
    flatten(start = 0, end = -1) {
        const shape = this.shape;
        const [first, last] = this.rank === 0 ? [0, 0] : [axisOf(this, start), axisOf(this, end) + 1];
        expect(this.rank === 0 || first < last, `flatten's start, ${start}, lies after its end, ${end}`);
        return this.reshape(shape.slice(0, first).concat(countOf(shape.slice(first, last)), shape.slice(last)));
    }

    /// Two axes swapped; by default the last two.
    transpose(first = -2, second = -1) {
        const order = this.shape.map((_, axis) => axis);
        order[axisOf(this, first)] = axisOf(this, second);
        order[axisOf(this, second)] = axisOf(this, first);
        return this.permute(order);
    }

    /// The axes in another order.
    permute(...order) {
        return apply("Transpose", [this], {perm: shapeOf(order).map(axis => axisOf(this, axis))});
    }

    /// With a new axis of size 1.
    unsqueeze(axis) {
        return apply("Unsqueeze", [this, [axisOf(this, axis, 1)]]);
    }

    /// Without one axis of size 1, or without all such.
    squeeze(axis) {
        return apply("Squeeze", axis === undefined ? [this] : [this, [axis]]);
    }

    /// Repeated to a shape, in which -1 keeps a size.
    expand(...sizes) {
        const wanted = shapeOf(sizes);
        const added = wanted.length - this.rank;
        // ONNX would also let the shape grow to fit the tensor.
        const fits = (size, axis) =>
            axis < added ? size >= 0 : [size, 1].includes(this.size(axis - added)) || size === -1;
        expect(added >= 0 && wanted.every(fits), `cannot expand ${shapeText(this.shape)} to ${shapeText(wanted)}`);
        return apply("Expand", [this, wanted.map(size => size === -1 ? 1 : size)]);
    }

    /// A part, written as in NumPy: x.slice("0, 1:3, ::2").
    slice(ranges) {
        return sliced(this, ranges);
    }

    /// So many elements along an axis, from a start.
    narrow(axis, start, length) {
        expect(start >= 0 && length >= 0 && start + length <= this.size(axis),
            `axis ${axis} of ${shapeText(this.shape)} has no ${length} elements from ${start} on`);
        return apply("Slice", [this, [start], [start + length], [axis]]);
    }

    /// The rows, or other slices along an axis, that the indices name.
    gather(indices, axis = 0) {
        expect(!(indices instanceof Tensor && indices.dtype === "bool"),
            "gather takes positions, not a mask; see where()");
        return apply("Gather", [this, indicesOf(indices)], {axis});
    }

    /// With a border: one amount for the last two axes, or [before, after] for each of the last axes.
    pad(amounts, value = 0) {
        const pairs = isList(amounts) ? amounts : this.shape.slice(-2).map(() => pair(amounts));
        expect(pairs.length <= this.rank && pairs.every(each => isWholes(each) && each.length === 2),
            "pad takes a [before, after] for each of the last axes, in their order: PyTorch's [left, right] is "
                + "[[left, right]], and [left, right, top, bottom] is [[top, bottom], [left, right]]");
        const all = this.shape.slice(pairs.length).map(() => [0, 0]).concat(pairs);
        return apply("Pad", [this, all.map(each => each[0]).concat(all.map(each => each[1])), value]);
    }
});
