"""A graph in the JSON of torch.export's schema, which is what Tensorscope reads."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

Json = dict[str, Any]
SCALAR_TYPES = {
    **{"uint8": 1, "int8": 2, "int16": 3, "int32": 4, "int64": 5, "float16": 6, "float32": 7, "float64": 8},
    **{"complex32": 9, "complex64": 10, "complex128": 11, "bool": 12, "bfloat16": 13, "uint16": 28},
    **{"float8_e4m3fn": 29, "float8_e5m2": 30, "uint32": 34, "uint64": 35},
}
UNKNOWN_SIZE = {"as_expr": {"expr_str": "", "hint": None}}


@dataclass(eq=False)
class Name:
    """A tensor or a computed number of the graph. It can be renamed until the graph is written."""

    text: str
    kind: str = "as_tensor"
    meta: Json | None = None
    # Whether an input or a weight goes into it, and whether their values decide its shape.
    varies: bool = False
    is_unsized: bool = False

    def argument(self) -> Json:
        return {self.kind: {"name" if self.kind == "as_tensor" else "as_name": self}}


@dataclass(eq=False)
class Computed:
    """A Python number that came out of a tensor, with its value in the example."""

    name: Name
    value: Any


@dataclass
class Graph:
    inputs: list[Name] = field(default_factory=list)
    nodes: list[Json] = field(default_factory=list)
    outputs: list[Name] = field(default_factory=list)

    def free_names(self) -> list[Name]:
        """What it reads but neither takes nor makes, in order."""
        own = {*self.inputs, *(name for node in self.nodes for name in names_in(node["outputs"]))}
        read = [*(name for node in self.nodes for name in names_in(node["inputs"])), *self.outputs]
        return [name for name in dict.fromkeys(read) if name not in own]

    def prune(self) -> None:
        """Drops the arithmetic on sizes and the tests that nothing reads. Other results are worth a look even so."""
        read, kept = set(self.outputs), []
        for node in reversed(self.nodes):
            results = list(names_in(node["outputs"]))
            is_data = any(name.varies and name.meta and name.meta["dtype"] in (6, 7, 8, 13) for name in results)
            if is_data or not results or node["metadata"].get("writes") or read.intersection(results):
                kept.append(node)
                read.update(names_in(node["inputs"]))
        self.nodes = kept[::-1]

    def as_json(self) -> Json:
        names = [*self.inputs, *names_in([node["outputs"] for node in self.nodes])]
        return {
            "inputs": [name.argument() for name in self.inputs],
            "outputs": [name.argument() for name in self.outputs],
            "nodes": self.nodes,
            "tensor_values": {name.text: name.meta for name in names if name.meta},
        }


def names_in(item: Any) -> Iterator[Name]:
    """Those of subgraphs are left out."""
    if isinstance(item, Name):
        yield item
    elif isinstance(item, dict | list):
        for inner in item.values() if isinstance(item, dict) else item:
            yield from names_in(inner)


def serialisable(item: Name | Graph) -> Any:
    return item.text if isinstance(item, Name) else item.as_json()


def type_number(dtype: Any) -> int:
    return SCALAR_TYPES.get(str(dtype).removeprefix("torch."), 0)


def meta_of(tensor: Any, is_unsized: bool = False) -> Json:
    if tensor.layout != torch.strided or tensor.is_nested or tensor.is_quantized:
        raise NotImplementedError("sparse, nested and quantised tensors cannot be captured")
    return {
        "dtype": type_number(tensor.dtype),
        "sizes": [UNKNOWN_SIZE if is_unsized else {"as_int": size} for size in tensor.shape],
        "strides": [{"as_int": stride} for stride in tensor.stride()],
        "storage_offset": {"as_int": tensor.storage_offset()},
        "device": {"type": tensor.device.type, "index": tensor.device.index},
        "requires_grad": tensor.requires_grad,
    }


def kind_of(number: Any) -> str:
    return "as_sym_bool" if isinstance(number, bool) else "as_sym_int" if isinstance(number, int) else "as_sym_float"


def real(number: float) -> float | str:
    return number if math.isfinite(number) else str(number)


def argument_of(value: Any) -> Json:
    """Of a value in which a Name stands for each tensor and each computed number."""
    if isinstance(value, Name):
        return value.argument()
    if isinstance(value, Graph):
        return {"as_graph": {"name": "", "graph": value}}
    if isinstance(value, bool | int | str):
        return {"as_bool" if isinstance(value, bool) else "as_int" if isinstance(value, int) else "as_string": value}
    if isinstance(value, float):
        return {"as_float": real(value)}
    if isinstance(value, torch.dtype):
        return {"as_scalar_type": type_number(value)}
    if isinstance(value, complex):
        return {"as_complex": {"real": real(value.real), "imag": real(value.imag)}}
    if not isinstance(value, list | tuple):
        return {"as_none": True}
    if any(item is None or (isinstance(item, Name) and item.kind == "as_tensor") for item in value):
        return {"as_optional_tensors": [{"as_tensor": {"name": item}} if item else {"as_none": True} for item in value]}
    if any(isinstance(item, Name) for item in value):
        return {"as_sym_ints": [{"as_name" if isinstance(item, Name) else "as_int": item} for item in value]}
    return {"as_floats": list(map(real, value))} if any(isinstance(x, float) for x in value) else {"as_ints": value}


def operands_of(names: list[Name]) -> Json:
    """A subgraph's operands, among which are numbers."""
    return {"as_tensors": [{"name": name} for name in names]}
