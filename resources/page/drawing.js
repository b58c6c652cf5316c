// What the other parts of a page share: its data, and the drawings that were recorded into it.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function byId(id) {
    return document.getElementById(id);
}

/** A new last child. Its text is never markup. */
function append(parent, tag, className = "", text = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), {className, textContent: text}));
}

function appendSvg(parent, tag, attributes = {}) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, value);
    return parent.appendChild(element);
}

function appendRect(parent, [x, y, width, height], attributes) {
    return appendSvg(parent, "rect", {x, y, width, height, ...attributes});
}

function appendCanvas(parent, {width, height}, attributes = {}) {
    return appendSvg(parent, "svg", {viewBox: `0 0 ${width} ${height}`, fill: "none", ...attributes});
}

/** Fills an SVG element with a drawing's shapes, whose texts were escaped when they were drawn. */
function draw(element, {runs}) {
    const {elements, looks} = data.shapes;
    let markup = "";
    for (let run = 0; run < runs.length; run += 2) {
        for (const [start, look, rest] of elements.slice(runs[run], runs[run] + runs[run + 1]))
            markup += start + looks[look] + rest;
    }
    element.innerHTML = markup;
}
