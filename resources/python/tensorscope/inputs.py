"""Chooses the example inputs with which a TorchScript model is captured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from tensorscope.reports import RefusalError


@dataclass(frozen=True)
class Hint:
    """What Tensorscope knows of an input. Without a name, it is for the only one."""

    name: str
    shape: list[int]
    dtype: str = ""
    # "shape" was asked for, "array" is that of values to run on, and "examples" is that of a whole data set.
    origin: str = "shape"


def hint_for(name: str, names: Sequence[str], hints: Sequence[Hint]) -> Hint | None:
    for origin in ("shape", "array", "examples"):
        for hint in reversed(hints):
            if hint.origin == origin and (hint.name == name or (not hint.name and len(names) == 1)):
                return hint
    return None


def expect_known_names(names: Sequence[str], hints: Sequence[Hint]) -> None:
    for hint in hints:
        if hint.origin == "shape" and hint.name not in names and (hint.name or len(names) != 1):
            problem = f"it has no input called {hint.name}" if hint.name else "say which input each shape is for"
            raise RefusalError(f"{problem}; its inputs are {', '.join(names)}")


def likely_shape(state: Mapping[str, Any]) -> str:
    """A guess from the first weight that has several axes."""
    name, weight = next(((name, weight) for name, weight in state.items() if weight.dim() > 1), ("", None))
    if weight is None or "emb" in name.lower():
        return "1x16"
    width = weight.shape[1]
    rest = {2: [], 3: [256], 4: [28, 28] if width == 1 else [224, 224]}.get(weight.dim(), [16, 64, 64])
    return "x".join(map(str, [1, width, *rest]))


def shape_of(hint: Hint | None, stored: Any) -> list[int] | None:
    recorded = None if stored is None else list(stored.shape)
    if hint is None or (hint.origin != "shape" and recorded is not None and len(recorded) != len(hint.shape)):
        return recorded
    if hint.origin == "examples" and hint.shape:
        return [recorded[0] if recorded else 1, *hint.shape[1:]]
    return hint.shape


def shapes_for(
    names: Sequence[str], stored: Mapping[str, Any], hints: Sequence[Hint], guess: str
) -> dict[str, list[int]]:
    """Refuses, with a guess for each input, unless every one has a shape."""
    expect_known_names(names, hints)
    shapes = {name: shape_of(hint_for(name, names, hints), stored.get(name)) for name in names}
    known = {name: shape for name, shape in shapes.items() if shape is not None}
    if len(known) < len(names):
        asked = [{"name": name, "shape": "x".join(map(str, known.get(name, []))) or guess} for name in names]
        flags = " ".join(f"--shape {each['name']}={each['shape']}" for each in asked)
        raise RefusalError(f"it does not hold the shape of its input; give that, as in {flags}", asked)
    return known


def likely_dtypes(name: str, names: Sequence[str], stored: Any, hints: Sequence[Hint], floating: Any) -> list[Any]:
    """The types to try, the likeliest first."""
    if stored is not None:
        return [stored.dtype]
    hint = hint_for(name, names, [hint for hint in hints if hint.dtype])
    if hint is not None and hint.dtype in ("bool", "int32", "int64"):
        return [getattr(torch, hint.dtype), floating]
    return [floating, torch.int64, torch.bool]
