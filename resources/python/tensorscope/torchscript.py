"""Captures TorchScript files, traced or scripted."""

from __future__ import annotations

import io
import itertools
import pickle
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

# Recent versions of PyTorch have this only here, and no longer as torch.jit.load.
from torch.jit import _serialization
from torch.utils import _pytree as pytree

from tensorscope import batches, inputs, programs
from tensorscope.capture import add_outputs
from tensorscope.interpreter import Interpreter, Module
from tensorscope.pt2 import Capture
from tensorscope.recorder import Recorder
from tensorscope.reports import RefusalError, cause_of

MOST_TRIALS = 27


class ShapeReader(pickle.Unpickler):
    """Reads the example inputs that tracing recorded, as tensors without values."""

    def find_class(self, module: str, name: str) -> Any:
        if name == "_rebuild_tensor_v2":
            return lambda dtype, _offset, shape, *_: torch.empty(shape, dtype=dtype, device="meta")
        if name.endswith("Storage"):
            return getattr(torch, name).dtype
        return lambda first=None, *_: first

    def persistent_load(self, storage: Any) -> Any:
        return storage[1]


def member_of(path: Path, ending: str) -> bytes | None:
    with zipfile.ZipFile(path) as archive:
        return next((archive.read(name) for name in archive.namelist() if name.endswith(ending)), None)


@dataclass
class Slot:
    """A tensor among forward's arguments, with the example that tracing stored."""

    name: str
    stored: Any


def slots_for(name: str, kind: Any, stored: Any, keys: Sequence[str]) -> Any:
    """An argument with a Slot for each tensor. Where it was not traced, `keys` are what a dictionary may have."""
    if kind.kind() == "OptionalType":
        return slots_for(name, kind.getElementType(), stored, keys)
    if kind.kind() == "TensorType":
        return Slot(name, stored)
    if kind.kind() == "TupleType":
        return tuple(slots_for(f"{name}_{i}", x, stored and stored[i], keys) for i, x in enumerate(kind.elements()))
    if kind.kind() == "ListType" and stored:
        return [slots_for(f"{name}_{i}", kind.getElementType(), x, keys) for i, x in enumerate(stored)]
    if kind.kind() == "DictType" and (known := stored or dict.fromkeys(keys)):
        return {key: slots_for(f"{name}_{key}", kind.getValueType(), x, keys) for key, x in known.items()}
    raise RefusalError(f"its argument {name} is a {kind}; wrap it in a module that takes tensors")


def arguments_of(module: Any, traced: Sequence[Any]) -> list[Any]:
    """Those with defaults keep them."""
    if not module._c._has_method("forward"):
        raise RefusalError("it has no forward method; script or trace a module that has one")
    arguments = []
    parameters = zip(module.forward.schema.arguments, module.forward.inlined_graph.inputs(), strict=True)
    for (argument, value), stored in zip(
        list(parameters)[1:], itertools.chain(traced, itertools.repeat(None)), strict=False
    ):
        read = [use.user.inputsAt(1).toIValue() for use in value.uses() if use.user.kind() == "aten::__getitem__"]
        is_given = argument.has_default_value()
        keys = [key for key in read if key is not None]
        arguments.append(argument.default_value if is_given else slots_for(argument.name, argument.type, stored, keys))
    return arguments


def recorded(module: Any, arguments: list[Any], examples: Mapping[str, Any], is_training: bool = False) -> Recorder:
    recorder = Recorder(programs.operators(), keeps_values=False)
    copies = {name: example.clone() for name, example in examples.items()}
    recorder.graph.inputs = [recorder.bind(name, example) for name, example in copies.items()]
    for kind, tensors in (("parameter", module.named_parameters()), ("buffer", module.named_buffers())):
        for name, tensor in tensors:
            recorder.hold(name, kind, tensor)
    try:
        with torch.enable_grad(), recorder.recording():
            given = pytree.tree_map_only(Slot, lambda slot: copies[slot.name], arguments)
            if not add_outputs(
                recorder, Interpreter(recorder, is_training).call(Module(module._c, ""), "forward", given)
            ):
                raise RefusalError("it gives no tensor")
    finally:
        recorder.restore()
    return recorder


def first_that_runs(module: Any, arguments: list[Any], hints: Sequence[inputs.Hint]) -> tuple[Recorder, dict[str, Any]]:
    slots = [leaf for leaf in pytree.tree_leaves(arguments) if isinstance(leaf, Slot)]
    names, stored = [slot.name for slot in slots], {x.name: x.stored for x in slots if torch.is_tensor(x.stored)}
    shapes = inputs.shapes_for(names, stored, hints, inputs.likely_shape(dict(module.named_parameters())))
    floating = next((p.dtype for p in module.parameters() if p.is_floating_point()), torch.float32)
    choices = [inputs.likely_dtypes(name, names, stored.get(name), hints, floating) for name in names]
    failures = []
    for dtypes in itertools.islice(itertools.product(*choices), MOST_TRIALS):
        examples = {name: torch.ones(shapes[name], dtype=dtype) for name, dtype in zip(names, dtypes, strict=True)}
        try:
            return recorded(module, arguments, examples), examples
        except RefusalError:
            raise
        except Exception as error:
            failures.append(cause_of(error))
    asked = [{"name": name, "shape": "x".join(map(str, shape))} for name, shape in shapes.items()]
    given = " and ".join(f"{each['name']} of {each['shape'].replace('x', '×')}" for each in asked)
    raise RefusalError(f"it does not run on {given}: {failures[0]}", asked)


def with_batch(examples: Mapping[str, Any], size: int) -> dict[str, Any]:
    return {name: example.new_ones(size, *example.shape[1:]) for name, example in examples.items()}


def for_any_batch(module: Any, arguments: list[Any], examples: Mapping[str, Any]) -> Recorder:
    recorders = [recorded(module, arguments, with_batch(examples, size)) for size in batches.SIZES]
    # Tracing works out sizes as tensors, which are constants by now. Those that are still read must not be sizes.
    for each in recorders:
        each.graph.prune()
    constants = [[each.used[name].tensor for name in each.graph.free_names()] for each in recorders]
    if not all(first is other or torch.equal(first, other) for first, _, other in zip(*constants, strict=True)):
        raise batches.UnlikeError
    batches.merge_into_first([each.graph for each in recorders], len(next(iter(examples.values()))))
    return recorders[0]


def capture(path: Path, hints: Sequence[inputs.Hint], any_batch: bool) -> Capture:
    module = _serialization.load(str(path), map_location="cpu")
    traced = member_of(path, "/traced_inputs.pkl")
    arguments = arguments_of(module, ShapeReader(io.BytesIO(traced)).load().get("forward", []) if traced else [])
    recorder, examples = first_that_runs(module, arguments, hints)
    if recorder.decision is not None:
        raise RefusalError(f"it takes a list of values out of a tensor at {recorder.decision}, which is not supported")
    # The model decides how it runs. Whatever it cannot do on a larger batch, or in train mode, it need not.
    with suppress(Exception):
        recorder = for_any_batch(module, arguments, examples) if any_batch else recorder
    result = Capture(recorder, {}, labels=member_of(path, "/extra/labels.json"))
    result.notes["torchscript"] = "traced" if traced else "scripted"
    with suppress(Exception):
        if not traced and recorded(module, arguments, with_batch(examples, 2), True).draws > recorder.draws:
            result.notes["lost_in_training"] = (
                "the random numbers that it draws only in train mode, as for stochastic depth"
            )
    return result
