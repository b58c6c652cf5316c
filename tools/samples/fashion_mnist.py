"""Fashion-MNIST as PyTorch's tensors."""

from dataclasses import dataclass
from pathlib import Path

import torch

from tools.samples.fashion_files import read_arrays


@dataclass(frozen=True)
class Split:
    """Images as N×1×28×28 floats in 0…1, and their class indices."""

    images: torch.Tensor
    classes: torch.Tensor


def read_split(folder: Path, prefix: str) -> Split:
    images, classes = map(torch.from_numpy, read_arrays(folder, prefix))
    return Split(images.unsqueeze(1), classes.long())
