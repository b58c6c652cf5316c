"""Writes a program's trace as a .pt2, and gives the names and lines that such a file has no place for."""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import Any

from tensorscope import pt2
from tensorscope.graph import Json, Name
from tensorscope.recorder import Stored
from tensorscope.trace_graph import Moment, Step, Traced, spent_in, steps_for
from tensorscope.tracing import LONGEST_TRACE, Tracer

LONGEST_LABEL = 32
NOISE = re.compile(r"\b(torch|math|nn|functional|F(?=\.\w+\())\.|, ?keepdims?=True")
SIGNS = {"**": "^", "/": "÷", "*": "·", "->": "→", "-": "\N{MINUS SIGN}"}


def label_of(name: Traced, lines: list[bytes]) -> str:
    """The expression that made it, as formulas show one. Python knows that from 3.11 on."""
    if name.site is None or not hasattr(code := name.site[0], "co_positions"):
        return ""
    first, last, start, end = next(itertools.islice(code.co_positions(), name.site[1] // 2, None))
    label = lines[first - 1][start:end].decode(errors="replace") if first and first == last and end else ""
    label = NOISE.sub("", label)
    for sign, shown in SIGNS.items():
        label = label.replace(sign, shown)
    return label if len(label) <= LONGEST_LABEL else ""


def notes_on(steps: list[Step], names: list[Traced], text: str) -> Json:
    # Of the operations that one call comes to, the last is the call's.
    inner = {name for step in steps for name in step.reads if name.site == step.results[0].site}
    inner |= {name for step in steps for name in step.results if step.written or len(step.results) > 1}
    lines = text.encode(errors="replace").splitlines()
    return {
        name.text: {
            "variable": name.variable,
            "label": "" if name.variable or name in inner else label_of(name, lines),
            "lines": name.lines,
            "scope": name.scope,
            "role": name.role,
        }
        for name in names
    }


def pin_of(key: str, moment: Moment) -> tuple[float, Json, Name]:
    """A node that reads a tensor at that moment, whose result is an output. With its place among the others."""
    pin = Name(key, meta=moment.name.meta)
    inputs = [{"name": "self", "arg": moment.name.argument()}]
    node = {"target": "torch.ops.aten.clone.default", "inputs": inputs, "outputs": [pin.argument()], "metadata": {}}
    return moment.time + 0.5, node, pin


def why_no_backward(tracer: Tracer, steps: list[Step]) -> str:
    """Why our backward pass would not be PyTorch's."""
    if tracer.loss is None:
        return ""
    if tracer.has_changed_gradient:
        return "The graph has no backward pass, as a hook has changed a gradient."
    with_gradient = [step for step in steps_for(steps, [tracer.loss]) if "no_grad" not in step.node["metadata"]]
    read = [tracer.loss.name, *(name for step in with_gradient for name in step.reads)]
    if (cut := next((name for name in read if name.is_cut), None)) is None:
        return ""
    return (
        f"The graph has no backward pass, as it cannot follow how {cut.variable or 'a tensor'} was made: by "
        f"differentiating, on another thread, or over {LONGEST_TRACE:,} operations ago."
    )


def write(path: Path, tracer: Tracer, text: str) -> dict[str, Any]:
    """The outputs of the file are `line N`, for that line's latest tensor, and `loss`."""
    steps = [Step.of(node) for node in tracer.graph.nodes]
    spent = spent_in(steps, tracer.loss)
    if tracer.loss is None:
        tracer.show_unread_variables()
    wanted = {
        f"line {line}": moment
        for line, moment in tracer.latest.items()
        if moment.name not in spent and not moment.name.owner.is_stale
    }
    refusal = why_no_backward(tracer, steps)
    if tracer.loss is not None:
        wanted["loss"] = tracer.loss
    steps = steps_for(steps, wanted.values())
    mentioned = [name for step in steps for name in step.reads + step.results]
    names = list(dict.fromkeys(mentioned + [moment.name for moment in wanted.values()]))
    pins = [pin_of(key, moment) for key, moment in wanted.items()]
    placed = [(step.results[0].time, step.node) for step in steps] + [pin[:2] for pin in pins]
    tracer.graph.nodes = [node for _, node in sorted(placed, key=lambda each: each[0])]
    tracer.graph.outputs = [pin[2] for pin in pins]
    tracer.used = {name: Stored(name.text, "parameter", name.values) for name in names if name.role}
    tracer.keeps_values = False
    pt2.write(path, pt2.Capture(tracer, {}))
    types = {line: [str(dtype).removeprefix("torch."), *shape] for line, (dtype, shape) in tracer.types.items()}
    outcome = {"tensors": notes_on(steps, names, text), "types": types, "has_backward": not refusal}
    return outcome | ({"error": refusal, "line": tracer.line_of_backward} if refusal else {})
