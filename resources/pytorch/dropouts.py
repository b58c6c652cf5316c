"""Puts back the dropout that exporters leave out of attention and recurrent layers in eval mode."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import tidying
from onnx import helper, numpy_helper

LOST_KEY = "tensorscope.lost_dropout"
RECURRENT = ("LSTM", "GRU", "RNN")
DRAWING = ("Dropout", "Bernoulli", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")


def dropout_of(x: str, y: str, name: str, rate: float) -> list[Any]:
    settings = {f"{y}/ratio": np.array(rate, np.float32), f"{y}/training": np.array(False)}
    literals = [
        helper.make_node("Constant", [], [key], key, value=numpy_helper.from_array(value))
        for key, value in settings.items()
    ]
    return [*literals, helper.make_node("Dropout", [x, *settings], [y], f"{name}/Dropout")]


def restore(graph: Any, rates: Mapping[str, float]) -> None:
    """`rates` are by module. A node's module is told by the last weight that goes into it."""
    last: dict[str, tuple[int, str]] = {}
    stored = {initializer.name for initializer in graph.initializer}
    dropped = {name for node in graph.node if node.op_type == "Dropout" for name in (node.input[0], node.output[0])}
    additions = []
    for index, node in enumerate(graph.node):
        weights = [(index, name) if name in stored else last.get(name, (-1, "")) for name in node.input]
        last.update(dict.fromkeys(node.output, max(weights, default=(-1, ""))))
        if node.op_type in RECURRENT and node.input[0] not in dropped:
            module, _, weight = weights[1][1].rpartition(".")
            if rates.get(module) and re.match(r"weight_ih_l[1-9]", weight):
                x, node.input[0] = node.input[0], f"{node.name}/dropped"
                additions.append((index, dropout_of(x, node.input[0], node.name.rpartition("/")[0], rates[module])))
        elif node.op_type == "Softmax" and node.output[0] not in dropped:
            module, _, weight = weights[0][1].rpartition(".")
            if rates.get(module) and re.match(r"(in|q|k)_proj_|bias_k", weight):
                y, node.output[0] = node.output[0], f"{node.output[0]}/undropped"
                additions.append(
                    (index + 1, dropout_of(node.output[0], y, node.name.rpartition("/")[0], rates[module]))
                )
    for index, nodes in reversed(additions):
        for node in reversed(nodes):
            graph.node.insert(index, node)


def note_lost(model: Any, draws: int) -> None:
    """Marks a model that draws random numbers more often in PyTorch's train mode than its conversion can."""
    kinds = [node.op_type for node in tidying.nodes_in(model.graph)]
    kept = sum(kind in DRAWING for kind in kinds)
    if draws > kept and "Loop" not in kinds:
        lost = f"{draws - kept} of its {draws} random layers, such as AlphaDropout or stochastic depth"
        model.metadata_props.add(key=LOST_KEY, value=lost)
