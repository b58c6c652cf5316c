// Steps through the recorded passes: the graph, the card, and what is known of the cell that is pointed at.

function indexOfCell(tile, cell) {
    let position = tile.origin + Math.floor(cell / tile.columns) * tile.strides[0] + cell % tile.columns * tile.strides[1];
    const index = [];
    for (const size of [...tile.shape].reverse()) {
        index.unshift(position % size);
        position = Math.floor(position / size);
    }
    return index;
}

function rectOfCell({rect: [x, y, width, height], grid: [columns, rows]}, cell) {
    return [x + cell % columns * width / columns, y + Math.floor(cell / columns) * height / rows, width / columns, height / rows];
}

function cellAt({rect: [x, y, width, height], grid: [columns, rows]}, point) {
    const [across, down] = [(point.x - x) / width, (point.y - y) / height];
    return across >= 0 && across < 1 && down >= 0 && down < 1 ? Math.floor(down * rows) * columns + Math.floor(across * columns) : -1;
}

function showCard(card) {
    const words = byId("cell");
    byId("card").replaceChildren();
    words.replaceChildren();
    if (!card)
        return;
    const canvas = appendCanvas(byId("card"), card, {role: "img", "aria-label": card.title});
    draw(appendSvg(canvas, "g"), card);
    const marks = appendSvg(canvas, "g");
    const pointAt = point => {
        marks.replaceChildren();
        words.replaceChildren();
        const tile = card.tiles.find(each => each.values?.[cellAt(each, point)] !== undefined);
        if (!tile) {
            if (card.tiles.some(each => each.sums && each.shape.length > 0))
                append(words, "div", "invitation", "Point at a cell that goes out to see its sum.");
            return;
        }
        const cell = cellAt(tile, point);
        const sum = tile.sums?.[cell];
        sum?.read.forEach((cells, other) => cells.forEach(each => appendRect(marks, rectOfCell(card.tiles[other], each), {class: "read"})));
        appendRect(marks, rectOfCell(tile, cell), {class: "pointed"});
        for (const [symbols, worked] of sum?.lines ?? []) {
            append(words, "div", "symbols", symbols);
            append(words, "div", "worked", worked);
        }
        if (!words.hasChildNodes())
            append(words, "div", "", `[${indexOfCell(tile, cell).join(", ")}] = ${tile.values[cell]}`);
    };
    canvas.onpointermove = canvas.onpointerdown = event =>
        pointAt(new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse()));
    pointAt({x: -1, y: -1});
}

function showWalk(passes) {
    byId("controls").hidden = false;
    byId("plotting").hidden = byId("plots").hidden;
    append(document.querySelector("h1"), "small", "", data.inputs.map(input => ` · ${input}`).join(""));
    const size = passes.forward[0].graph;
    const canvas = appendCanvas(byId("graph"), size);
    // It shrinks to the pane's width only as far as it can be read.
    canvas.style.cssText = `width: clamp(${0.8 * size.width}px, 100%, ${1.15 * size.width}px)`;
    const picture = appendSvg(canvas, "g", {"aria-hidden": true});
    let pass = "forward";
    let place = 0;

    const boxes = new Map(data.boxes.map(box => {
        const element = appendRect(canvas, box.rect, {rx: 8, class: "box", role: "button", "aria-label": box.name});
        element.onclick = () => {
            const found = passes[pass].findIndex(stop => stop.box === box.id);
            go(pass, found < 0 ? place : found);
        };
        return [box.id, {element, lines: box.lines}];
    }));

    // The plots take the place of the graph and the card.
    function turnTo(view) {
        for (const name of ["forward", "backward", "plotting"])
            byId(name).setAttribute("aria-pressed", name === view);
        byId("plots").hidden = view !== "plotting";
        byId("graph").hidden = byId("side").hidden = view === "plotting";
    }

    function go(toPass, toPlace) {
        const stops = passes[pass = toPass];
        const stop = stops[place = Math.max(0, Math.min(toPlace, stops.length - 1))];
        const uncounted = pass === "backward" ? 1 : 0;
        document.body.className = pass;
        turnTo(pass);
        Object.assign(byId("slider"), {max: stops.length - 1, value: place});
        byId("position").textContent = `Step ${place + 1 - uncounted} of ${stops.length - uncounted}`;
        byId("note").textContent = stop.note;
        draw(picture, stop.graph);
        showCard(stop.card);
        for (const [id, {element}] of boxes)
            element.setAttribute("aria-current", id === stop.box ? "step" : "false");
        const box = boxes.get(stop.box);
        codeLines.forEach((line, index) => line.classList.toggle("current", box?.lines.includes(index + 1) ?? false));
        bringIntoView((box ?? boxes.get(stops[place + 1]?.box))?.element);
    }

    // Only the graph scrolls, as the page may lie in a notebook.
    function bringIntoView(element) {
        const pane = byId("graph");
        const [inner, outer] = [element?.getBoundingClientRect(), pane.getBoundingClientRect()];
        if (inner && (inner.top < outer.top + 60 || inner.bottom > outer.bottom - 60))
            pane.scrollTop += inner.top + inner.height / 2 - outer.top - outer.height / 2;
        if (inner && (inner.left < outer.left || inner.right > outer.right))
            pane.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
    }

    // The backward pass follows on from the end of the forward one.
    function move(steps) {
        if (pass === "forward" && place + steps >= passes.forward.length && passes.backward)
            go("backward", 0);
        else if (pass === "backward" && place + steps < 0)
            go("forward", Infinity);
        else
            go(pass, place + steps);
    }

    byId("forward").onclick = () => go("forward", 0);
    byId("backward").onclick = () => go("backward", 0);
    Object.assign(byId("backward"), {disabled: !passes.backward, title: data.whyNoBackward});
    byId("plotting").onclick = () => turnTo("plotting");
    byId("step").onclick = () => move(1);
    byId("undo").onclick = () => move(-1);
    byId("slider").oninput = event => go(pass, event.target.valueAsNumber);
    document.onkeydown = event => {
        const steps = {ArrowRight: 1, ArrowLeft: -1}[event.key];
        if (steps && !(event.target instanceof HTMLInputElement) && !event.altKey && !event.metaKey) {
            event.preventDefault();
            move(steps);
        }
    };
    if (data.start)
        go(data.start.pass, data.start.stop);
    else if (data.script)
        go(passes.backward ? "backward" : "forward", passes.backward ? 0 : Infinity);
    else
        go("forward", 0);
    if (leadsWithPlots)
        turnTo("plotting");
}

if (data.passes) {
    showWalk(data.passes);
} else {
    byId("graph").remove();
    byId("side").remove();
    if (byId("plots").hidden)
        byId("stage").remove();
}
