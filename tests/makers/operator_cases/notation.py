"""A case, and the small arrays that cases are made of."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

NAN, INF = math.nan, math.inf


@dataclass(frozen=True)
class Case:
    op: str
    inputs: tuple[np.ndarray | None, ...]
    attributes: dict[str, Any]
    version: int
    outputs: int
    pytorch: Callable[..., torch.Tensor] | None
    reference: bool = False


def case(
    op: str,
    *inputs: np.ndarray | None,
    version: int = 21,
    outputs: int = 1,
    pytorch: Callable[..., torch.Tensor] | None = None,
    reference: bool = False,
    **attributes: Any,
) -> Case:
    """ONNX Runtime answers it, unless a PyTorch function is given or ONNX's reference evaluator is asked for."""
    return Case(op, inputs, attributes, version, outputs, pytorch, reference)


def sample(*shape: int, seed: int = 0) -> np.ndarray:
    """Quarters from -3 to 3, which are short to write and depend only on the arguments."""
    random = np.random.default_rng(zlib.crc32(repr((shape, seed)).encode()))
    return np.asarray(random.integers(-12, 13, shape) / 4, np.float32)


def positive(*shape: int, seed: int = 0) -> np.ndarray:
    return np.abs(sample(*shape, seed=seed)) + np.float32(0.25)


def floats(values: Any) -> np.ndarray:
    return np.array(values, np.float32)


def integers(values: Any, dtype: str = "int64") -> np.ndarray:
    return np.array(values, dtype)
