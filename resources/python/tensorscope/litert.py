"""Runs a TensorFlow Lite model on LiteRT's reference kernels, for a comparison."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tensorscope.reports import RefusalError, cause_of

Arrays = dict[str, Any]


def started(file: Path) -> Any:
    return Interpreter(
        model_path=str(file),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )


def tensors_of(interpreter: Any, subgraph: int) -> Arrays:
    """Those that hold numbers. A complex one gets an axis for its parts."""
    tensors = {}
    for details in interpreter.get_tensor_details(subgraph):
        try:
            array = np.asarray(interpreter.get_tensor(details["index"], subgraph))
        except ValueError:  # It has no memory, as nothing uses it.
            continue
        if array.dtype.kind == "c":
            array = np.stack([array.real, array.imag], -1)
        if array.dtype.kind in "biuf":
            tensors[f"{subgraph}:{details['index']}"] = array
    return tensors


def run_signature(file: Path, key: str, inputs: Arrays) -> Arrays:
    """In an interpreter of its own, so that it finds the variables as they begin."""
    interpreter = started(file)
    runner = interpreter.get_signature_runner(key)
    subgraph = runner._subgraph_index
    runner(**{name: inputs[f"{subgraph}:{each['index']}"] for name, each in runner.get_input_details().items()})
    return tensors_of(interpreter, subgraph)


def run_model(file: Path, inputs: Arrays) -> Arrays:
    interpreter = started(file)
    if len(keys := interpreter.get_signature_list()) > 1:
        return {name: array for key in keys for name, array in run_signature(file, key, inputs).items()}
    given = {each["index"]: inputs[f"0:{each['index']}"] for each in interpreter.get_input_details()}
    for index, array in given.items():
        interpreter.resize_tensor_input(index, array.shape)
    interpreter.allocate_tensors()
    for index, array in given.items():
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    return tensors_of(interpreter, 0)


def run(file: Path, folder: Path) -> None:
    """The folder has inputs.npz, and gets tensors.npz and names.json. Tensors are called "SUBGRAPH:TENSOR"."""
    try:
        with np.load(folder / "inputs.npz") as inputs:
            tensors = run_model(file, dict(inputs))
    except (RuntimeError, ValueError) as error:
        raise RefusalError(f"LiteRT cannot run it: {cause_of(error)}") from None
    np.savez(folder / "tensors.npz", *tensors.values())
    (folder / "names.json").write_text(json.dumps(list(tensors)), encoding="utf-8")
