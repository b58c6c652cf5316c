"""Runs a model in the runtime that it is deployed with, for a comparison."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime

from tensorscope.reports import RefusalError, cause_of

# The numbers of fields in onnx.proto.
GRAPH, NODE, RESULT, OUTPUT, NAME = 7, 1, 2, 12, 1


def protobuf_field(number: int, content: bytes) -> bytes:
    header, size = bytearray([number << 3 | 2]), len(content)
    while size >= 0x80:
        header.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes(header) + bytes([size]) + content


def fields_in(message: memoryview, number: int) -> Iterator[memoryview]:
    """Those of this number that are texts or messages."""
    at = 0

    def varint() -> int:
        nonlocal at
        value = shift = 0
        while True:
            value, shift, at = value | (message[at] & 0x7F) << shift, shift + 7, at + 1
            if message[at - 1] < 0x80:
                return value

    while at < len(message):
        field, kind = divmod(varint(), 8)
        size = varint() if kind in (0, 2) else 8 if kind == 1 else 4
        if kind == 2 and field == number:
            yield message[at : at + size]
        at += size if kind != 0 else 0


def outputs_of_nodes(model: bytes) -> set[bytes]:
    """Tensorscope also has the tensors inside the model's functions, which ONNX Runtime cannot give."""
    graphs = fields_in(memoryview(model), GRAPH)
    return {bytes(name) for graph in graphs for node in fields_in(graph, NODE) for name in fields_in(node, RESULT)}


def with_outputs(model: bytes, names: list[str]) -> bytes:
    """Protobuf merges a message with what is appended to it, so this needs no `onnx`."""
    outputs = (protobuf_field(OUTPUT, protobuf_field(NAME, name.encode())) for name in names)
    return model + protobuf_field(GRAPH, b"".join(outputs))


def run_onnxruntime(file: Path, folder: Path) -> None:
    """The folder has inputs.npz and names.json, which lists the inner tensors, and gets tensors.npz."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(file.parent))
    content, inner = file.read_bytes(), json.loads((folder / "names.json").read_text(encoding="utf-8"))
    written = outputs_of_nodes(content)
    model = with_outputs(content, [name for name in inner if name.encode() in written])
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        names = [
            each.name for each in session.get_outputs() if each.type.startswith("tensor") and "bfloat" not in each.type
        ]
        with np.load(folder / "inputs.npz") as inputs:
            results = session.run(names, dict(inputs))
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise RefusalError(f"ONNX Runtime {onnxruntime.__version__} cannot run it: {cause_of(error)}") from None
    # By position, as a tensor may be called "file".
    np.savez(folder / "tensors.npz", *results)
    (folder / "names.json").write_text(json.dumps(names), encoding="utf-8")
