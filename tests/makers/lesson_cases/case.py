"""What is recorded of a lesson, and what its versions in PyTorch share."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

Cases = Iterator[dict[str, Any]]
Results = SimpleNamespace


def numbers(value: Any) -> list[float | str]:
    """NaN and the infinities as texts, which JSON can hold."""
    cells = torch.as_tensor(value).detach().double().flatten()
    return [float(f"{cell:.7g}") if cell.isfinite() else str(cell.item()) for cell in cells]


def case(
    says: str = "",
    edits: dict[str, str] | None = None,
    answers: list[Any] | None = None,
    values: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """The lesson's code with some texts replaced, its questions' answers, and JavaScript expressions with their values.

    `says` is the words of the lesson that this bears out.
    """
    recorded: dict[str, Any] = {
        "says": says,
        "edits": edits or {},
        "values": {key: numbers(x) for key, x in (values or {}).items()},
    }
    if answers:
        recorded["answers"] = [each if isinstance(each, str) else numbers(each) for each in answers]
    return recorded


def leaf(values: Any) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32).detach().clone().requires_grad_()


def backward(loss: Tensor, **tensors: Tensor) -> Results:
    """The tensors by name, each with its gradient, and the loss."""
    for tensor in tensors.values():
        tensor.retain_grad()
    loss.backward()
    return SimpleNamespace(loss=loss, **tensors)


def letter(*truths: bool | Tensor) -> str:
    """Of the one choice that is true."""
    (index,) = [i for i, truth in enumerate(truths) if truth]
    return "ABCD"[index]
