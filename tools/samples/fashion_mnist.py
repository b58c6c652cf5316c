"""Reads Fashion-MNIST from its four gzipped IDX files."""

import gzip
import struct
from dataclasses import dataclass
from pathlib import Path

import torch

LABELS = ["T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"]


@dataclass(frozen=True)
class Split:
    """Images as N×1×28×28 floats in 0…1, and their class indices."""

    images: torch.Tensor
    classes: torch.Tensor


def read_idx(path: Path) -> torch.Tensor:
    content = bytearray(gzip.decompress(path.read_bytes()))
    rank = content[3]
    shape = struct.unpack_from(f">{rank}I", content, 4)
    return torch.frombuffer(content, dtype=torch.uint8, offset=4 + 4 * rank).reshape(shape)


def read_split(folder: Path, prefix: str) -> Split:
    """`prefix` is "train" or "t10k"."""
    pixels = read_idx(folder / f"{prefix}-images-idx3-ubyte.gz")
    classes = read_idx(folder / f"{prefix}-labels-idx1-ubyte.gz")
    return Split(pixels.unsqueeze(1).float() / 255, classes.long())
