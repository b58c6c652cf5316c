"""Plants faults at seeded random places in ONNX models, and checks that `diff` and `run` name the right layers.

The models themselves must raise no alarm.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

Planter = Callable[[onnx.ModelProto, np.random.Generator], str | None]


def change_weight(
    model: onnx.ModelProto, random: np.random.Generator, change: Callable[[np.ndarray], np.ndarray], kinds: str
) -> str | None:
    """Gives the layer that alone reads the weight; None if the model has no weight of these NumPy kinds."""
    uses = Counter(name for node in model.graph.node for name in node.input)
    readers = {
        node.input[index]: node.name
        for node in model.graph.node
        for op, index in [("Conv", 1), ("Gemm", 1), ("MatMul", 1), ("QLinearConv", 3), ("DequantizeLinear", 0)]
        if node.op_type == op
    }
    weights = [
        weight
        for weight in model.graph.initializer
        if weight.name in readers
        and uses[weight.name] == 1
        and len(weight.dims) >= 2
        and onnx.helper.tensor_dtype_to_np_dtype(weight.data_type).kind in kinds
    ]
    if not weights:
        return None
    weight = weights[random.integers(len(weights))]
    weight.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(weight).copy()), weight.name))
    return str(readers[weight.name])


def flip_weights(model: onnx.ModelProto, random: np.random.Generator) -> str | None:
    """Changes the sign of one weight in a hundred."""
    return change_weight(model, random, lambda w: np.where(random.random(w.shape) < 0.01, -w, w), "fi")


def overflow(model: onnx.ModelProto, random: np.random.Generator) -> str | None:
    return change_weight(model, random, lambda w: np.copysign(3e38, w).astype(w.dtype), "f")


def wrong_epsilon(model: onnx.ModelProto, random: np.random.Generator) -> str | None:
    """Puts 0.01 in the place of a normalisation's."""
    found = [(node, each) for node in model.graph.node for each in node.attribute if each.name == "epsilon"]
    if not found:
        return None
    node, attribute = found[random.integers(len(found))]
    attribute.f = 0.01
    return str(node.name)


def call(program: Path, *arguments: str | Path) -> Any:
    done = subprocess.run([program, *arguments, "--json"], capture_output=True, text=True, check=False)
    return json.loads(done.stdout) if done.stdout else sys.exit(done.stderr)


def misses(program: Path, file: Path, options: list[str], rounds: int, scratch: Path) -> int:
    def alarms(model: Path) -> list[str]:
        problems = call(program, "run", model, "--keep", "all", *options)["problems"]
        return [problem["layer"] for problem in problems if problem["severity"] != "note"]

    verdicts = [("healthy", not alarms(file))]
    verdicts.append(("healthy", call(program, "diff", file, "--against", "cpu", *options)["first_difference"] is None))
    random = np.random.default_rng(0)
    planters: list[Planter] = [flip_weights, wrong_epsilon, overflow]
    for plant in planters * rounds:
        model = onnx.load(file)
        if (layer := plant(model, random)) is None:
            continue
        onnx.save(model, scratch)
        named = call(program, "diff", scratch, "--against", file, *options)["first_difference"]
        verdicts.append((f"{plant.__name__} at {layer}, named {named}", named == layer))
        if plant is overflow:
            verdicts.append((f"the problem at {layer}", alarms(scratch)[:1] == [layer]))
    failed = [what for what, holds in verdicts if not holds]
    print(f"{file.name}: {len(verdicts) - len(failed)} of {len(verdicts)} right", *failed, sep="\n  ", flush=True)
    return len(failed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to tensorscope-cli.")
    parser.add_argument("program", type=Path, help="tensorscope-cli")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3, help="of each kind of fault")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder) / "planted.onnx"
        counts = [misses(arguments.program, file, options, arguments.rounds, scratch) for file in arguments.models]
    return int(any(counts))


if __name__ == "__main__":
    sys.exit(main())
