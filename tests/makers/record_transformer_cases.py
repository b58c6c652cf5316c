"""Saves tiny vision transformers in tests/data/transformers, with Grad-CAM as PyTorch's autograd gives it.

The heat is of class 2, at the patches that the last attention reads, or else that are pooled.
Needs torch, onnx and onnxscript.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tools.models import onnx_export

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/transformers"
WIDTH, PATCH = 8, 4


class Transformer(nn.Module):
    """Its patches lie between so many learnt tokens. The first of those gives the classes."""

    def __init__(self, grid: tuple[int, int], before: int, after: int, convolves: bool) -> None:
        super().__init__()
        self.grid, self.before, self.convolves = grid, before, convolves
        self.embed = nn.Conv2d(3, WIDTH, PATCH, PATCH) if convolves else nn.Linear(3 * PATCH * PATCH, WIDTH)
        self.tokens = nn.Parameter(torch.randn(1, before + after, WIDTH))
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(WIDTH, 2, 12, 0, batch_first=True, norm_first=True) for _ in range(2)
        )
        self.head = nn.Linear(WIDTH, 4)

    def forward(self, x: Tensor) -> Tensor:
        if self.convolves:
            x = self.embed(x).flatten(2).transpose(1, 2)
        else:
            patches = x.view(1, 3, self.grid[0], PATCH, self.grid[1], PATCH).permute(0, 2, 4, 1, 3, 5)
            x = self.embed(patches.reshape(1, -1, 3 * PATCH * PATCH))
        x = torch.cat([self.tokens[:, :1], x] if self.before else [x, self.tokens], 1)
        if self.before > 1:
            # As DINOv2 adds its registers.
            x = torch.cat([x[:, :1], self.tokens[:, 1:], x[:, 1:]], 1)
        for block in self.blocks:
            x = block(x)
        return self.head(x[:, 0 if self.before else -1])


class Mixer(nn.Module):
    """Without attention. Its channels are as many as the patches of a coarser grid."""

    grid, before = (4, 8), 0

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.mix, self.head = (
            nn.Conv2d(3, WIDTH, PATCH, PATCH),
            nn.Linear(WIDTH, WIDTH),
            nn.Linear(WIDTH, 4),
        )
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.norm(self.mix(self.embed(x).flatten(2).transpose(1, 2)))
        return self.head(functional.adaptive_avg_pool1d(tokens.transpose(1, 2), 1).flatten(1))


CASES: dict[str, Callable[[], Transformer | Mixer]] = {
    "class-token": lambda: Transformer((4, 4), 1, 0, convolves=True),
    "registers": lambda: Transformer((3, 5), 5, 0, convolves=True),
    "token-last": lambda: Transformer((2, 4), 0, 1, convolves=False),
    "pooled": Mixer,
}


def heat_of(network: Transformer | Mixer, x: Tensor) -> Tensor:
    seen: list[Tensor] = []
    layer = network.get_submodule("norm" if isinstance(network, Mixer) else "blocks.1.norm1")
    layer.register_forward_hook(lambda _module, _inputs, y: seen.append(y))
    score = network(x)[0, 2]
    patches = slice(network.before, network.before + network.grid[0] * network.grid[1])
    weights = torch.autograd.grad(score, seen)[0][0, patches].mean(0)
    return (seen[0][0, patches] @ weights).relu().view(network.grid).detach()


def main() -> None:
    for name, make in CASES.items():
        torch.manual_seed(0)
        network, exporter = make(), "dynamo" if name == "registers" else "torchscript"
        x = torch.randn(1, 3, network.grid[0] * PATCH, network.grid[1] * PATCH)
        onnx_export.save(
            onnx_export.export(network, {"x": x}, ["y"], exporter, dynamic={}), FOLDER / f"{name}.onnx", {}
        )
        np.savez(FOLDER / f"{name}.npz", x=x, heat=heat_of(network, x))


if __name__ == "__main__":
    main()
