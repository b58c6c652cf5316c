"""Reads Fashion-MNIST's gzipped IDX files as NumPy arrays."""

import gzip
import struct
from pathlib import Path
from typing import Any

import numpy as np

LABELS = ["T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]


def read_idx(path: Path) -> Any:
    content = bytearray(gzip.decompress(path.read_bytes()))
    rank = content[3]
    return np.frombuffer(content, np.uint8, offset=4 + 4 * rank).reshape(struct.unpack_from(f">{rank}I", content, 4))


def read_arrays(folder: Path, prefix: str) -> tuple[Any, Any]:
    """Images as N×28×28 floats in 0…1, and their class indices. `prefix` is "train" or "t10k"."""
    pixels = read_idx(folder / f"{prefix}-images-idx3-ubyte.gz")
    return pixels.astype(np.float32) / 255, read_idx(folder / f"{prefix}-labels-idx1-ubyte.gz")
