// Plots, sliders and the choice of what the graph shows.

const plotKinds = {lines: 0, points: 1, picture: 2, reach: 3, bars: 5};

function matrixOf(x, name) {
    const sizes = x.shape.filter((size, axis) => size !== 1 || axis >= x.rank - 2);
    expect(sizes.length <= 2, `${name} takes a matrix, not ${shapeText(x.shape)}`);
    return noGrad(() => x.reshape([1, 1].concat(sizes).slice(-2)));
}

// What the options of every plot say.
function settingsOf(options, more) {
    expect(options.step === undefined || Number.isFinite(options.step), "a plot's step is a finite number");
    return Object.assign({
        logarithmic: options.log === true,
        step: options.step,
        xLabel: options.xLabel,
        yLabel: options.yLabel,
        isLarge: options.large === true,
    }, more);
}

function namesOf(given, count, what) {
    const names = given === undefined ? [] : given instanceof Tensor ? listOf(given) : Array.from(given).flat();
    expect(given === undefined || names.length === count, `there are ${count} ${what}, but ${names.length} names`);
    return names.map(name => typeof name === "number" ? numberText(name) : String(name));
}

function curvesOf(values) {
    return typeof values !== "object" || values instanceof Tensor || isList(values) ? [["", values]]
                                                                                    : Object.entries(values);
}

function vectorOf(curve, name) {
    const sizes = sizesOfArray(curve);
    expect(sizes.filter(size => size > 1).length <= 1,
        `${name}: a curve is a vector, not ${shapeText(sizes)}; give several by name, or flatten() it`);
    return listOf(curve);
}

/// Adds a number, or {name: number}, to a live curve; lists draw whole curves; options: x, log, step, xLabel, yLabel.
function plot(title, values, options = {}) {
    if (typeof title !== "string")
        return state.library.plot("plot", ...arguments);
    const curves = curvesOf(values);
    const isPoint = value => typeof value === "number" || (value instanceof Tensor && value.nElements === 1);
    if (curves.every(([, value]) => isPoint(value))) {
        expect(options.x === undefined || options.step === undefined, "plot: a point's step is its x; give only one");
        const place = listOf(options.x ?? options.step ?? NaN);
        expect(place.length === 1, `plot: one value has one x, not ${place.length}`);
        const settings = settingsOf(options, {growsBySteps: options.step !== undefined});
        for (const [name, value] of curves)
            display.append(title, name, place[0], listOf(value)[0], settings);
        return undefined;
    }
    const xs = options.x === undefined ? null : listOf(options.x);
    const pointsOf = curve => {
        const ys = vectorOf(curve, "plot");
        expect(xs === null || xs.length === ys.length, `plot: there are ${ys.length} values, but ${xs?.length} of x`);
        return ys.map((y, i) => [xs === null ? i : xs[i], y]);
    };
    return display.draw(
        title, plotKinds.lines, settingsOf(options, {curves: curves.map(([name, ys]) => [name, pointsOf(ys)])}));
}

/// Draws a bar for each number of a list, or of several lists by name; options: names, step.
function bars(title, values, options = {}) {
    const lists = curvesOf(values).map(([name, list]) => [name, vectorOf(list, "bars")]);
    const count = lists[0]?.[1].length ?? 0;
    expect(count <= 256 && lists.every(([, list]) => list.length === count),
        "bars takes lists of one length, which is at most 256");
    display.draw(title, plotKinds.bars, settingsOf(options, {
        curves: lists.map(([name, list]) => [name, list.map((value, row) => [row, value])]),
        rows: namesOf(options.names ?? Array.from({length: count}, (_, row) => row), count, "bars"),
    }));
}

/// Draws n×2 points; options: labels, names, test, texts, background (classes, lowest row first), extent, step.
function scatter(title, points, options = {}) {
    const cells = listOf(points);
    const count = cells.length / 2;
    const labels = options.labels === undefined ? null : listOf(options.labels);
    expect((count === 0 || sizesOfArray(points).pop() === 2) && (labels === null || labels.length === count),
        "scatter takes n×2 points, and n labels");
    const isTest = options.test === undefined ? null : listOf(options.test);
    expect(isTest === null || isTest.length === count, "scatter's test is true or false for each point");
    expect(options.texts === undefined || count <= 1024, "scatter writes texts beside at most 1024 points");
    const curves = [];
    const tests = [];
    for (let i = 0; i < count; i++) {
        const label = labels === null ? 0 : labels[i];
        expect(Number.isInteger(label) && label >= 0 && label < 64, "a label is a whole number from 0 to 63");
        while (curves.length <= label) {
            tests.push([options.names?.[curves.length] ?? "", []]);
            curves.push([options.names?.[curves.length] ?? "", []]);
        }
        (isTest?.[i] ? tests : curves)[label][1].push([cells[2 * i], cells[2 * i + 1]]);
    }
    const extent = options.extent ?? [-1, 1, -1, 1];
    expect(extent.length === 4 && extent[0] < extent[1] && extent[2] < extent[3],
        "an extent is [left, right, bottom, top]");
    display.draw(title, plotKinds.points, settingsOf(options, {
        curves,
        extent,
        tests: isTest === null ? undefined : tests,
        tags: namesOf(options.texts, count, "points").map((text, i) => [cells[2 * i], cells[2 * i + 1], text]),
        field: options.background && handleOf(matrixOf(asTensor(options.background), "a background")),
    }));
}

/// Draws a matrix as a heatmap; options: grey, rows and columns (their names), texts, step, xLabel, yLabel.
function picture(title, x, options = {}) {
    const matrix = matrixOf(asTensor(x), "picture()");
    display.draw(title, plotKinds.picture, settingsOf(options, {
        field: handleOf(matrix),
        grey: options.grey === true,
        rows: namesOf(options.rows, matrix.shape[0], "rows"),
        columns: namesOf(options.columns, matrix.shape[1], "columns"),
        texts: namesOf(options.texts, matrix.nElements, "cells"),
    }));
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
