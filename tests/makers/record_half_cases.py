"""Records what PyTorch's float16 autocast makes of products and their gradients, in tests/data/half.npz."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# Each case's function and the shapes of its inputs. tests/operators/PrecisionTest.cpp has the same functions.
CASES: dict[str, tuple[Callable[..., Tensor], list[tuple[int, ...]]]] = {
    "matmul": (torch.matmul, [(2, 37, 50), (2, 50, 35)]),
    "vector": (torch.matmul, [(1, 300), (300, 9)]),
    "conv": (partial(functional.conv2d, stride=2, padding=1), [(2, 9, 8, 7), (18, 9, 3, 3), (18,)]),
    "depthwise": (partial(functional.conv2d, padding=1, groups=6), [(1, 6, 7, 7), (6, 1, 3, 3), (6,)]),
    "transposed": (partial(functional.conv_transpose2d, stride=2), [(1, 17, 4, 5), (17, 6, 3, 3), (6,)]),
}


def main() -> None:
    torch.manual_seed(0)
    arrays: dict[str, Tensor] = {}
    for name, (function, shapes) in CASES.items():
        inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
        # PyTorch's own float16 kernels for the CPU round some partial sums, which a GPU's do not.
        result = function(*(each.half().float() for each in inputs)).half().float()
        with torch.autocast("cpu", torch.float16):
            torch.testing.assert_close(function(*inputs).float(), result, rtol=5e-3, atol=5e-2)
        upstream = torch.randn_like(result)
        result.backward(upstream)
        arrays |= {f"{name}.result": result.detach().half(), f"{name}.upstream": upstream}
        for position, each in enumerate(inputs):
            arrays[f"{name}.{position}"] = each.detach()
        for position, gradient in enumerate(each.grad for each in inputs[:2]):
            assert gradient is not None
            arrays[f"{name}.{position}.gradient"] = gradient.half()
    file = Path(__file__).resolve().parents[2] / "tests/data/half.npz"
    np.savez_compressed(file, allow_pickle=False, **{name: array.numpy() for name, array in arrays.items()})


if __name__ == "__main__":
    main()
