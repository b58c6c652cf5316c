// What stands in a formula's square brackets, or after a dot, by the rules of NumPy and PyTorch.

class Range {
    constructor(start, stop, step) {
        const bound = value => isAbsent(value) ? undefined : wholeFrom(value, "A slice's bound");
        this.start = bound(start);
        this.stop = bound(stop);
        this.step = bound(step) ?? 1;
        expect(this.step !== 0, "A slice's step cannot be 0.");
    }
}

function inRange(x, axis, range) {
    if (range.step < 0) {
        // Position i from the start is -1 - i from the end.
        const mirrored = bound => bound === undefined ? undefined : -1 - bound;
        return inRange(aten("flip", {self: x, dims: [axis]}), axis,
            new Range(mirrored(range.start), mirrored(range.stop), -range.step));
    }
    const isAll = range.start === undefined && range.stop === undefined && range.step === 1;
    return isAll ? x : aten("slice", {self: x, dim: axis, start: range.start, end: range.stop, step: range.step});
}

function expectPosition(index, size) {
    expect(index >= -size && index < size, `There is no index ${index} among ${size}; they are counted from 0.`);
    return index;
}

// A number, a Range, null, the ellipsis, or a tensor of positions or of truths.
function indexItemOf(item) {
    if (item === null || item === formula.ellipsis || item instanceof Range)
        return item;
    const value = isOpen(item) || isAllOf("number", item) ? item : settled(item);
    if (isMask(value))
        return value;
    // A computed position stays an operation's input, so that the graph shows where it comes from.
    const isSingle = !Array.isArray(value) && shapeKnownOf(value).length === 0 && value.dtype !== "int64";
    return isSingle ? wholeFrom(value, "An index") : positionsFrom(value);
}

function indexed(value, written) {
    const parts = value?._parts ?? (Array.isArray(value) ? value.map(each => () => each) : undefined);
    if (parts !== undefined && written.length === 1 && typeof written[0] === "number")
        return parts.at(expectPosition(wholeFrom(written[0], "An index"), parts.length))();
    const items = written.map(indexItemOf);
    if (isAllOf("number", value) && Array.isArray(value) && items.length === 1 && items[0].step === 1)
        return value.slice(items[0].start, items[0].stop);
    const axesOf = item => item === null || item === formula.ellipsis ? 0 : isMask(item) ? item.rank : 1;
    const named = items.reduce((sum, item) => sum + axesOf(item), 0);
    let x = manyFrom(value, named > 1);
    expect(named <= x.rank, `There are ${named} indices, but a tensor of ${shapeText(x.shape)} has ${x.rank} axes.`);
    expect(items.filter(item => item === formula.ellipsis).length < 2, "Only one “...” can stand among indices.");
    const skipped = x.rank - named;
    const lists = [];
    let axis = 0;
    for (const item of items) {
        if (typeof item === "number") {
            expectPosition(item, x.size(axis));
            x = axis === 0 ? x.gather(item) : aten("select", {self: x, dim: axis, index: item});
            continue;
        }
        x = item === null ? x.unsqueeze(axis) : item instanceof Range ? inRange(x, axis, item) : x;
        const width = item === formula.ellipsis ? skipped : Math.max(1, axesOf(item));
        if (item instanceof Tensor && !isMask(item))
            cellsOf(item).forEach(index => expectPosition(index, x.size(axis)));
        lists.push(...(item instanceof Tensor ? [item] : Array(width).fill(null)));
        axis += width;
    }
    while (lists[lists.length - 1] === null)
        lists.pop();
    return lists.length === 0 ? x : aten("index", {self: x, indices: lists});
}

// What `a, b = x` takes apart.
function partsOf(x) {
    return x._parts ?? Array.from({length: x.rank > 0 ? x.size(0) : 1}, (_, i) => () => x.gather(i));
}

function memberOf(value, name) {
    const x = manyFrom(value, name === "T" || name === "mT");
    if (name === "T" || name === "mT") {
        expect(name === "mT" || x.rank < 3, "Past two axes, write x.mT for the last two, or x.permute(2, 1, 0).");
        return x.rank < 2 ? x.copy() : x.transpose();
    }
    if (name === "values" || name === "indices") {
        expect(x._parts !== undefined, `Only max, min, sort and topk along a dim have ${name}.`);
        return x._parts[name === "values" ? 0 : 1]();
    }
    expect(["shape", "ndim", "data"].includes(name),
        `A tensor has T, mT, shape and ndim. For a function, add brackets: x.${name}().`);
    return name === "shape" ? Array.from(x.shape) : name === "ndim" ? x.rank : x.detach();
}
