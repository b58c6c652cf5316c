"""Writes a capture in the layout of a .pt2, with Tensorscope's notes among its extra files."""

from __future__ import annotations

import ctypes
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from tensorscope.graph import Json, Name, meta_of, serialisable
from tensorscope.recorder import Recorder


@dataclass
class Capture:
    recorder: Recorder
    inputs: dict[str, Any]
    name: str = "model"
    loss: Name | None = None
    gradients: dict[str, Any] = field(default_factory=dict)
    rounds_products: bool = False
    notes: Json = field(default_factory=dict)
    labels: bytes | None = None


def dense(tensor: Any) -> Any:
    """A copy with memory of its own, which a gradient of zeros or a negated view may lack."""
    return torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu").copy_(tensor.detach())


def bytes_of(tensor: Any) -> bytes:
    """Of a dense tensor, and without NumPy."""
    size = tensor.numel() * tensor.element_size()
    return bytes((ctypes.c_char * size).from_address(tensor.data_ptr())) if size else b""


def add_tensors(archive: zipfile.ZipFile, folder: str, stem: str, tensors: Mapping[str, Any]) -> Json:
    table = {}
    for index, (name, tensor) in enumerate(tensors.items()):
        values = dense(tensor)
        archive.writestr(f"model/data/{folder}/{stem}_{index}", bytes_of(values))
        table[name] = {"path_name": f"{stem}_{index}", "use_pickle": False, "tensor_meta": meta_of(values)}
    return table


def program_of(capture: Capture) -> Json:
    graph, used = capture.recorder.graph, capture.recorder.used
    graph.prune()
    specs: list[Json] = [{"user_input": {"arg": name.argument()}} for name in graph.inputs]
    for name, stored in used.items():
        specs.append(
            {
                stored.kind: {
                    "arg": {"name": name},
                    f"{stored.kind}_name": stored.name,
                    "persistent": stored.kind == "buffer",
                }
            }
        )
    outputs = [
        {"loss_output": {"arg": {"name": name}}} if name is capture.loss else {"user_output": {"arg": name.argument()}}
        for name in graph.outputs
    ]
    body = graph.as_json()
    body["tensor_values"] |= {name.text: name.meta for name in used}
    return {
        "graph_module": {"graph": body, "signature": {"input_specs": specs, "output_specs": outputs}},
        "opset_version": {"aten": 10},
        "schema_version": {"major": 8, "minor": 0},
        "torch_version": torch.__version__.partition("+")[0],
    }


def write(path: Path, capture: Capture) -> None:
    recorder = capture.recorder
    with zipfile.ZipFile(path, "w") as archive:

        def add(name: str, content: Json) -> None:
            archive.writestr(f"model/{name}", json.dumps(content, default=serialisable), zipfile.ZIP_DEFLATED)

        archive.writestr("model/archive_format", "pt2")
        add("models/model.json", program_of(capture))
        for folder, is_constant in (("weights", False), ("constants", True)):
            held = [x for x in recorder.used.values() if (x.kind == "tensor_constant") == is_constant]
            tensors = {x.name: x.tensor if x.before is None else x.before for x in held}
            add(
                f"data/{folder}/model_{folder}_config.json", {"config": add_tensors(archive, folder, "tensor", tensors)}
            )
        add("extra/tensorscope/notes.json", capture.notes | {"sources": recorder.origins.sources})
        if capture.labels is not None:
            archive.writestr("model/extra/labels.json", capture.labels)
        if recorder.keeps_values:
            values = {name.text: tensor for name, tensor in recorder.values.items()}
            kinds = {"inputs": capture.inputs, "values": values, "gradients": capture.gradients}
            tables = {kind: add_tensors(archive, "answers", kind, tensors) for kind, tensors in kinds.items()}
            add("extra/tensorscope/answers.json", tables | {"rounds_products": capture.rounds_products})
