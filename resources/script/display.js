// Plots, sliders and the choice of what the graph shows.

const plotKinds = {lines: 0, points: 1, picture: 2, reach: 3};

function matrixOf(x, name) {
    const sizes = x.shape.filter((size, axis) => size !== 1 || axis >= x.rank - 2);
    expect(sizes.length <= 2, `${name} takes a matrix, not ${shapeText(x.shape)}`);
    return noGrad(() => x.reshape([1, 1].concat(sizes).slice(-2)));
}

/// Adds a number, or {name: number}, to a live curve; lists draw whole curves; options: x, log.
function plot(title, values, options = {}) {
    if (typeof title !== "string")
        return state.library.plot("plot", ...arguments);
    const isSingle = typeof values !== "object" || values instanceof Tensor || isList(values);
    const curves = isSingle ? [["", values]] : Object.entries(values);
    const isPoint = value => typeof value === "number" || (value instanceof Tensor && value.nElements === 1);
    if (curves.every(([, value]) => isPoint(value))) {
        const place = listOf(options.x ?? NaN);
        expect(place.length === 1, `plot: one value has one x, not ${place.length}`);
        for (const [name, value] of curves)
            display.append(title, name, place[0], listOf(value)[0], options.log === true);
        return undefined;
    }
    const xs = options.x === undefined ? null : listOf(options.x);
    const pointsOf = curve => {
        const sizes = sizesOfArray(curve);
        expect(sizes.filter(size => size > 1).length <= 1,
            `plot: a curve is a vector, not ${shapeText(sizes)}; give several by name, or flatten() it`);
        const ys = listOf(curve);
        expect(xs === null || xs.length === ys.length, `plot: there are ${ys.length} values, but ${xs?.length} of x`);
        return ys.map((y, i) => [xs === null ? i : xs[i], y]);
    };
    return display.draw(title, plotKinds.lines,
        {curves: curves.map(([name, ys]) => [name, pointsOf(ys)]), logarithmic: options.log === true});
}

/// Draws n×2 points; options: labels, names, background (classes, lowest row first), extent [left, right, bottom, top].
function scatter(title, points, options = {}) {
    const cells = listOf(points);
    const labels = options.labels === undefined ? null : listOf(options.labels);
    expect((cells.length === 0 || sizesOfArray(points).pop() === 2)
            && (labels === null || 2 * labels.length === cells.length),
        "scatter takes n×2 points, and n labels");
    const classes = [];
    for (let i = 0; 2 * i < cells.length; i++) {
        const label = labels === null ? 0 : labels[i];
        expect(Number.isInteger(label) && label >= 0 && label < 64, "a label is a whole number from 0 to 63");
        while (classes.length <= label)
            classes.push([options.names?.[classes.length] ?? "", []]);
        classes[label][1].push([cells[2 * i], cells[2 * i + 1]]);
    }
    const extent = options.extent ?? [-1, 1, -1, 1];
    expect(extent.length === 4 && extent[0] < extent[1] && extent[2] < extent[3],
        "an extent is [left, right, bottom, top]");
    const field = options.background && handleOf(matrixOf(asTensor(options.background), "a background"));
    display.draw(title, plotKinds.points, {curves: classes, extent, field});
}

/// Draws a matrix as a heatmap; options: grey.
function picture(title, x, options = {}) {
    display.draw(
        title, plotKinds.picture, {field: handleOf(matrixOf(asTensor(x), "picture()")), grey: options.grey === true});
}

/// Draws a small matrix beside f of it; pointing at an output marks the inputs that it is made of.
function receptiveField(title, x, f) {
    counting("hidden", () => {
        const input = floating(x).detach().requiresGrad();
        const output = f(input);
        expect(input.nElements <= 1024 && output.nElements <= 1024,
            "receptiveField() takes at most 1024 cells in and out");
        const flat = output.flatten();
        const slopes = cellsOf(flat).map((_, cell) => cellsOf(flat.narrow(0, cell, 1).backward().wrt(input)));
        // A gradient misses a weight of zero and the losers of a maximum, but a NaN reaches all that reads it.
        const spoilt = cellsOf(input).map((_, cell) => {
            const marked = input.detach();
            marked.T[cell] = NaN;
            return cellsOf(f(marked));
        });
        const reach = slopes.map((row, cell) => row.map((slope, from) => [from, slope])
            .filter(([from, slope]) => slope !== 0 || Number.isNaN(spoilt[from][cell])));
        display.draw(title, plotKinds.reach, {
            field: handleOf(matrixOf(input, "receptiveField()")),
            result: handleOf(matrixOf(output, "receptiveField()")),
            reach
        });
    });
}

const overrides = new Map();

/// Gives the slider or the variable of this name a value in place of the one that the script computes.
function overrideValue(name, value) {
    overrides.set(name, value);
}

function controlled(name, initial, options, isTensor) {
    const {shape, cells} = flatten(overrides.get(name) ?? initial);
    expect(shapeText(shape) === shapeText(sizesOfArray(initial)),
        `${name} is ${shapeText(sizesOfArray(initial))}, but overrideValue() gives it ${shapeText(shape)}`);
    const reach = Math.max(3, ...cells.map(cell => Math.ceil(1.5 * Math.abs(cell))).filter(Number.isFinite));
    const range = [
        options.min ?? -reach, options.max ?? reach, options.step ?? 0,
        options.min !== undefined && options.max !== undefined
    ];
    display.control(name, new Float64Array(cells).buffer, shape, range, isTensor);
    return {shape, cells};
}

/// A number that the window has a slider for; options: value, min, max, step.
function slider(name, options = {}) {
    const settings = typeof options === "number" ? {value: options} : options;
    expectOptions("slider", settings, `value: number, ${rangeOptions}`);
    const value = settings.value ?? Math.min(Math.max(0, settings.min ?? 0), settings.max ?? Infinity);
    return controlled(name, value, settings, false).cells[0];
}

/// A tensor that requires a gradient, with a slider or an editable grid in the window; options: min, max, step.
function variable(name, initial, options = {}) {
    const {shape, cells} = controlled(name, initial instanceof Tensor ? initial.toArray() : initial, options, true);
    const x = wrap(create(cells, shape)).requiresGrad();
    tensors.name(x._handle, name, false);
    variables.set(name, x);
    return x;
}

const variables = new Map();

/// Makes the graph show only these tensors and what they are made of.
function show(...results) {
    tensors.show(results.map(handleOf));
}
