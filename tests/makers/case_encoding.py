"""Arrays and attributes as the .jsonl files in tests/data hold them."""

import math
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """A number as briefly as its type allows. JSON has no NaN or infinity, so those are text."""
    if not isinstance(value, np.floating):
        return int(value)
    return float(str(value)) if math.isfinite(value) else str(value)


def encoded(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    return {"dtype": value.dtype.name, "shape": value.shape, "values": [plain(element) for element in value.flat]}


def encoded_attribute(value: Any) -> Any:
    """Names the kind, as JSON does not tell 1 from 1.0."""
    if isinstance(value, np.ndarray):
        return {"tensor": encoded(value)}
    if isinstance(value, list):
        return {type(value[0]).__name__ + "s": value}
    return {type(value).__name__: value}
