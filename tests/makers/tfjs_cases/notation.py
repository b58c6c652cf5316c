"""What the cases are written with."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Answer:
    """One use of an operator, with what a reference gave."""

    op: str
    version: int
    by: str
    attributes: dict[str, Any]
    inputs: list[np.ndarray | None]
    outputs: list[np.ndarray]


def floats(*shape: int, low: float = -2, high: float = 2, seed: object = 0) -> np.ndarray:
    """Distinct values with few digits, the same for the same arguments."""
    random = np.random.default_rng(zlib.crc32(repr((shape, seed)).encode()))
    values = random.permutation(np.linspace(low, high, int(np.prod(shape)) + 2)[1:-1] + (high - low) / 997)
    return np.asarray(values.round(3).reshape(shape), np.float32)


def ints(values: Any) -> np.ndarray:
    return np.array(values, np.int32)


def longs(values: Any) -> np.ndarray:
    return np.array(values, np.int64)


def singles(values: Any) -> np.ndarray:
    return np.array(values, np.float32)


def flags(values: Any) -> np.ndarray:
    return np.array(values, bool)


def as_attribute(value: Any) -> Any:
    """As a reader has it: flags as integers, and nested lists flat."""
    if isinstance(value, list | tuple):
        return np.ravel(value).tolist()
    return int(value) if isinstance(value, bool) else value
