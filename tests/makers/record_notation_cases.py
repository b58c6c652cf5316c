"""Records what PyTorch and NumPy make of lines that people type from habit, in tests/data/script/notation.jsonl."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tests.makers.notation_cases import IMPORTS, INDICES, NUMPY_LINES, PROGRAMS, REFUSED_LINES, TORCH_LINES, VARIABLES

# Unequal weights, as a plain sum would hide faults that cancel.
LOSS = "L = torch.sum(y * torch.cos(torch.arange(y.numel())).reshape(y.shape))\n"


def encoded(values: Any) -> dict[str, Any]:
    array = np.asarray(values.detach() if torch.is_tensor(values) else values, dtype=np.float64)
    return {"shape": array.shape, "cells": [float(f"{cell:.7g}") for cell in array.ravel()]}


def definitions_for(line: str, variable: str, index: str) -> str:
    lines = [(name, variable.format(values)) for name, values in VARIABLES.items()]
    lines += [(name, index.format(values)) for name, values in INDICES.items()]
    return "".join(f"{name} = {value}\n" for name, value in lines if re.search(rf"\b{name}\b", line))


def answers_of(text: str) -> dict[str, Any]:
    """The value of y, and the gradients of the leaves and of the modules' weights."""
    torch.manual_seed(0)
    scope: dict[str, Any] = {"np": np}
    exec(IMPORTS + text, scope)
    leaves = {name: each for name, each in scope.items() if torch.is_tensor(each) and each.is_leaf}
    for name in ["net"] if "net" in scope else []:
        leaves |= dict(scope[name].named_parameters(name))
    gradients = {name: encoded(each.grad) for name, each in leaves.items() if each.grad is not None}
    return {"y": encoded(scope["y"]), "gradients": gradients}


def torch_case(line: str) -> dict[str, Any]:
    text = definitions_for(line, "torch.tensor({}, requires_grad=True)", "torch.tensor({})") + line + "\n" + LOSS
    backward = "if L.requires_grad:\n    L.backward()\n"
    return {"name": line, "formulas": text, "python": IMPORTS + text + backward} | answers_of(text + backward)


def main() -> None:
    cases = [torch_case(line) for line in TORCH_LINES]
    cases += [torch_case(line) | {"refusal": words} for line, words in REFUSED_LINES.items()]
    for line in NUMPY_LINES:
        text = definitions_for(line, "np.array({})", "np.array({})") + line
        cases.append({"name": line, "formulas": text} | answers_of(text))
    cases += [{"name": name, "python": IMPORTS + text} | answers_of(text) for name, text in PROGRAMS.items()]
    path = Path(__file__).parents[1] / "data/script/notation.jsonl"
    path.write_text("".join(json.dumps(case, separators=(",", ":"), allow_nan=False) + "\n" for case in cases))


if __name__ == "__main__":
    main()
