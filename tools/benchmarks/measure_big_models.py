"""Measures the command line and the window on models with very many layers, and with very large weights.

It writes the models itself, one at a time, and needs 3 GB of disk for that. Exits 1 if two boxes of a layout overlap,
and 2 if something could not be run. Needs numpy, onnx and a display, which may be Xvfb's.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx

from tools.command_line import CannotRunError, peak_megabytes

SHARD_BYTES = 4 << 20


def residual_stack(layers: int, width: int, scoped: bool) -> onnx.ModelProto:
    """Gated residual blocks of eight layers, all of which read one input. Its matrices are declared, and left empty."""
    nodes, matrices = [], []
    x = "x"
    for block in range(layers // 8):
        scope = f"/part.{block // 32}/block.{block % 32}/" if scoped else f"block{block}_"
        steps = {
            "gate": ("MatMul", x, "gate_weight"),
            "shifted": ("Add", "gate", "context"),
            "opening": ("Sigmoid", "shifted"),
            "value": ("MatMul", x, "value_weight"),
            "bounded": ("Tanh", "value"),
            "product": ("Mul", "opening", "bounded"),
            "update": ("MatMul", "product", "update_weight"),
            "sum": ("Add", x, "update"),
        }
        for name, (operator, *operands) in steps.items():
            inputs = [each if each in (x, "context") else scope + each for each in operands]
            nodes.append(onnx.helper.make_node(operator, inputs, [scope + name], scope + name))
            if operator == "MatMul":
                matrices.append(onnx.TensorProto(name=inputs[1], dims=[width] * 2, data_type=onnx.TensorProto.FLOAT))
        x = scope + "sum"
    ends = [onnx.helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, [8, width]) for n in ("x", "context", x)]
    graph = onnx.helper.make_graph(nodes, "stack", ends[:2], ends[2:], matrices)
    return onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=9)


def matrix_bytes(width: int) -> bytes:
    return bytes(np.random.default_rng(0).normal(0, 0.02, (width, width)).astype(np.float32).tobytes())


def write_single(folder: Path, layers: int, width: int, scoped: bool = True) -> Path:
    model = residual_stack(layers, width, scoped)
    values = matrix_bytes(width)
    for matrix in model.graph.initializer:
        matrix.raw_data = values
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def write_external(folder: Path, layers: int, width: int) -> Path:
    model = residual_stack(layers, width, True)
    values = matrix_bytes(width)
    with (folder / "weights").open("wb") as file:
        for matrix in model.graph.initializer:
            matrix.data_location = onnx.TensorProto.EXTERNAL
            for key, value in {"location": "weights", "offset": file.tell(), "length": len(values)}.items():
                matrix.external_data.add(key=key, value=str(value))
            file.write(values)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


def write_sharded(folder: Path, layers: int, width: int) -> Path:
    """A TensorFlow.js layers model."""
    dense = {"units": width, "use_bias": False, "activation": "tanh"}
    stack = [{"class_name": "InputLayer", "config": {"name": "x", "batch_input_shape": [None, width]}}]
    stack += [{"class_name": "Dense", "config": {"name": f"dense{i}", **dense}} for i in range(layers)]
    weights = [{"name": f"dense{i}/kernel", "shape": [width, width], "dtype": "float32"} for i in range(layers)]
    values = matrix_bytes(width)
    shards = [values[start : start + SHARD_BYTES] for start in range(0, len(values), SHARD_BYTES)] * layers
    paths = [f"shard{index}.bin" for index in range(len(shards))]
    for path, shard in zip(paths, shards, strict=True):
        (folder / path).write_bytes(shard)
    document = {
        "format": "layers-model",
        "modelTopology": {"class_name": "Sequential", "config": {"name": "stack", "layers": stack}},
        "weightsManifest": [{"paths": paths, "weights": weights}],
    }
    (folder / "model.json").write_text(json.dumps(document))
    return folder / "model.json"


DEEP: dict[str, Callable[[Path], Path]] = {
    f"{layers}-{'scoped' if scoped else 'flat'}": partial(write_single, layers=layers, width=16, scoped=scoped)
    for layers in (5000, 50000)
    for scoped in (False, True)
}
HEAVY: dict[str, Callable[[Path], Path]] = {
    "external-3gb": partial(write_external, layers=512, width=2048),
    "single-2gb": partial(write_single, layers=5120, width=512),
    "sharded-3gb": partial(write_sharded, layers=192, width=2048),
}


def output_of(command: Sequence[str | Path]) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise CannotRunError(f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout


def count_overlaps(boxes: Sequence[Mapping[str, float]]) -> int:
    overlaps = 0
    reaching: list[Mapping[str, float]] = []
    for box in sorted(boxes, key=lambda each: each["y"]):
        reaching = [other for other in reaching if other["y"] + other["height"] > box["y"]]
        overlaps += sum(-box["width"] < box["x"] - other["x"] < other["width"] for other in reaching)
        reaching.append(box)
    return overlaps


def measure(build: Path, model: Path, runs: bool) -> bool:
    cli = build / "bin/tensorscope-cli"
    drawing = ["graph", "--expand", "all", "--json"]
    layout = json.loads(output_of([cli, *drawing, model]))
    overlaps = count_overlaps(layout["boxes"] + layout["terminals"])
    print(f"  {len(layout['boxes'])} boxes, {overlaps} overlaps")
    print(f"  loading takes {layout['load_ms']:.0f} ms, and layout {layout['layout_ms']:.0f} ms")
    for command in [drawing, ["info"]] + [[name, "--backend", "cpu"] for name in ("run", "grad") if runs]:
        start = time.perf_counter()
        peak = peak_megabytes([cli, *command, model])
        print(f"  {'`' + command[0] + '`':<24} {1000 * (time.perf_counter() - start):6.0f} ms, peak {peak:4.0f} MB")
    window = output_of([build / "tests/bin/bench_scale", model, "--backend", "cpu", *(["--backward"] if runs else [])])
    print("".join(f"  {line}\n" for line in window.splitlines()), end="", flush=True)
    return overlaps == 0


def main() -> int:
    writers = DEEP | HEAVY
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, metavar="BUILD", help="the build folder")
    parser.add_argument("names", nargs="*", metavar="MODEL", help=f"a file, or {', '.join(writers)} (default: those)")
    arguments = parser.parse_args()
    verdicts = []
    for name in arguments.names or writers:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            model = writers[name](Path(folder)) if name in writers else Path(name)
            try:
                verdicts.append(measure(arguments.build, model, name not in HEAVY))
            except (CannotRunError, OSError) as error:
                parser.exit(2, f"{name}: {error}\n")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
