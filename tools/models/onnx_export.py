"""Writes PyTorch modules as self-contained ONNX files."""

import inspect
import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch

EXPORTERS = ("torchscript", "dynamo")


def export(
    network: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    exporter: str = "torchscript",
    dynamic: Sequence[str] | Mapping[str, Mapping[int, str]] = ("batch",),
    fold: bool = True,
    opset: int = 17,
) -> onnx.ModelProto:
    """`dynamic` names the leading axes of every input, or any axes by input.

    TorchScript writes `opset`, dynamo its lowest, 18. Without `fold`, TorchScript keeps every parameter as it is
    and under its own name.
    """
    names = {"input_names": list(inputs), "output_names": list(outputs)}
    examples = tuple(inputs.values())
    axes = dynamic if isinstance(dynamic, Mapping) else {n: dict(enumerate(dynamic)) for n in [*inputs, *outputs]}
    network.eval()
    if exporter == "dynamo":
        shapes: Any = tuple(axes.get(name) for name in inputs)
        if inspect.getfullargspec(network.forward).varargs:
            shapes = (shapes,)
        program = torch.onnx.export(
            network, examples, dynamo=True, opset_version=18, dynamic_shapes=shapes, verbose=False, **names
        )
        return program.model_proto
    stream = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", torch.jit.TracerWarning)
        torch.onnx.export(
            network,
            examples,
            stream,
            dynamo=False,
            opset_version=opset,
            dynamic_axes=axes,
            do_constant_folding=fold,
            **names,
        )
    return onnx.load_from_string(stream.getvalue())


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)


def save(model: onnx.ModelProto, path: Path, metadata: Mapping[str, str]) -> None:
    """Leaves out the exporters' stack traces, which hold local paths."""
    for node in model.graph.node:
        node.ClearField("doc_string")
        for entry in [entry for entry in node.metadata_props if entry.key == "pkg.torch.onnx.stack_trace"]:
            node.metadata_props.remove(entry)
    for key, value in metadata.items():
        model.metadata_props.add(key=key, value=value)
    onnx.checker.check_model(model)
    write_atomically(path, model.SerializeToString())
