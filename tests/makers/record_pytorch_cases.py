"""Records a call of each aten operator in tests/data/aten.jsonl, and saves small files in tests/data/pytorch.

Needs torch and expecttest, resources/python on the PYTHONPATH and tensorscope-cli on the PATH.
"""

import io
import json
import linecache
import math
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

import tensorscope
from tensorscope import programs
from tests.makers.case_encoding import encoded, encoded_attribute
from tests.python import samples, test_operators

FOLDER = Path(__file__).resolve().parents[2] / "tests/data"
MOST_ELEMENTS = 200
LEFT_OUT = ("device", "layout", "memory_format", "pin_memory", "cudnn_enable", "cudnn_enabled", "non_blocking")
MODEL = """import torch
from torch import nn


class Spread(nn.Module):
    def forward(self, x):
        size = x.square().mean(1, keepdim=True).sqrt()
        excess = (x - self.floor).sqrt()
        return excess / size


class Net(nn.Module):
    def __init__(self, floor):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(2, 4, 3, padding=1), nn.LayerNorm(36)
        self.spread, self.fc = Spread(), nn.Linear(36, 3)
        self.spread.floor = floor

    def forward(self, x):
        y = self.norm(self.conv(x).relu_().flatten(2))
        y[:, 0] *= 2
        y = nn.functional.scaled_dot_product_attention(y, y, y)
        return self.fc(self.spread(y.mean(1)))
"""


def attribute_of(value: Any) -> Any:
    if isinstance(value, bool | torch.dtype):
        return encoded_attribute(str(value).removeprefix("torch."))
    if isinstance(value, list | tuple):
        return {"floats" if any(isinstance(each, float) for each in value) else "ints": value}
    return {"float": str(value)} if isinstance(value, float) and not math.isfinite(value) else encoded_attribute(value)


def line_of(name: str, given: dict[str, Any], outputs: list[Any]) -> dict[str, Any]:
    slots: list[tuple[str, Any]] = []
    attributes = {}
    for key, value in given.items():
        parameter = "self" if key == "input" else key
        if value is None or any(map(torch.is_tensor, pytree.tree_leaves(value))):
            slots += [(parameter, each) for each in (value if isinstance(value, list | tuple) else [value])]
            continue
        attributes[parameter] = attribute_of(value)
        slots += [(parameter, None)] if parameter in ("self", "other") else []
    while slots and slots[-1][1] is None:
        slots.pop()
    return {
        "op": f"aten.{name}",
        "version": 10,
        "by": "PyTorch",
        "attributes": attributes,
        "parameters": [parameter for parameter, _ in slots],
        "inputs": [None if x is None else encoded(x.detach().numpy()) for _, x in slots],
        "outputs": [encoded(y.detach().numpy()) for y in outputs],
    }


def is_usual(name: str, tensors: list[Any]) -> bool:
    """Floats where it can take them, with several values, and pictures in batches."""
    first, last = tensors[0], tensors[-1]
    if name in ("sum", "to", "type_as", "hardtanh", "softmax", "amax", "logsumexp"):
        return bool(first.is_floating_point() and last.is_floating_point() and len(last.unique()) > 2)
    if name in ("diagonal", "max_pool3d_with_indices", "masked_select") and max(x.numel() for x in tensors) > 24:
        return False  # A check of some cells would miss the few with a gradient, and only a small mask has a shape.
    axes = re.search(r"pool(\d)d", name)
    return axes is None or (first.dim() == int(axes[1]) + 2 and first.is_floating_point())


class Calls(TorchDispatchMode):
    """Keeps the largest call of each operator that is still small, and has only finite values."""

    def __init__(self) -> None:
        super().__init__()
        self.best: dict[str, tuple[int, dict[str, Any]]] = {}

    def __torch_dispatch__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        name = function._schema.name.partition("::")[2]
        given = dict(zip((each.name for each in function._schema.arguments), args, strict=False)) | (kwargs or {})
        outputs = [y for y in pytree.tree_leaves(result) if torch.is_tensor(y)][
            : 1 if "embedding_bag" in name else None
        ]
        tensors = [x for x in pytree.tree_leaves(given) if torch.is_tensor(x)] + outputs
        size = sum(x.numel() for x in tensors)
        is_fit = name in programs.operators() and outputs and self.best.get(name, (0,))[0] < size <= MOST_ELEMENTS
        is_fit = is_fit and "empty" not in name and not given.get("train") and is_usual(name, tensors)
        if is_fit and all(samples.is_plain(x) and x.numel() and x.isfinite().all() for x in tensors):
            self.best[name] = size, line_of(name, {k: v for k, v in given.items() if k not in LEFT_OUT}, outputs)
        return result


def record_operators() -> None:
    calls = Calls()
    for sample in [*samples.drawn(torch.float32, 8), *test_operators.own_samples()]:
        if not test_operators.matches(sample.name, [*test_operators.MAY_BE_REFUSED, "as_strided*", "autocast"]):
            inputs = [
                x.detach() / 4 if x.is_floating_point() and x.abs().sum() > 2 * x.numel() else x.detach()
                for x in sample.tensors()
            ]
            with suppress(RuntimeError, ValueError), torch._C._AutoDispatchBelowAutograd(), calls:
                sample(inputs)
    lines = [json.dumps(line, separators=(",", ":"), allow_nan=False) for _, (_, line) in sorted(calls.best.items())]
    (FOLDER / "aten.jsonl").write_text("\n".join(lines) + "\n")
    print(f"{len(lines)} cases, by PyTorch {torch.__version__}")


def save_files(folder: Path) -> None:
    """They name no path of this machine."""
    linecache.cache["model.py"] = (len(MODEL), None, MODEL.splitlines(keepends=True), "model.py")
    names: dict[str, Any] = {"__name__": "model"}
    exec(compile(MODEL, "model.py", "exec"), names)
    torch.manual_seed(0)
    healthy, faulty, x = names["Net"](-9.0).eval(), names["Net"](0.0), torch.randn(1, 2, 6, 6)
    torch.save({"epoch": 3, "state_dict": healthy.state_dict()}, folder / "checkpoint.pth")
    tensorscope.record(folder / "healthy.tsrun", healthy, (x,), loss=torch.sum)
    tensorscope.record(folder / "nan.tsrun", faulty, (x,), loss=torch.sum)
    torch.export.save(torch.export.export(healthy, (x,)), saved := io.BytesIO())
    with zipfile.ZipFile(saved) as original, zipfile.ZipFile(folder / "exported.pt2", "w") as copy:
        for name in original.namelist():
            copy.writestr(name, original.read(name).replace(bytes(Path(torch.__file__).parents[1]), b"site-packages"))


if __name__ == "__main__":
    record_operators()
    (FOLDER / "pytorch").mkdir(exist_ok=True)
    save_files(FOLDER / "pytorch")
