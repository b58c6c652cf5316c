"""Notes the ATen operators that a model calls while it really runs.

Below autograd, PyTorch has not yet taken `linear` or `layer_norm` apart, so they arrive as the author wrote them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.weak import WeakIdKeyDictionary

from tensorscope import draws
from tensorscope.graph import Computed, Graph, Json, Name, argument_of, kind_of, meta_of
from tensorscope.origins import Origins

MOST_KEPT_BYTES = 256 << 20
# Each gives its input back if there is nothing to do.
IDLE = ("to", "contiguous", "type_as", "resolve_conj", "resolve_neg", "lift_fresh")


@dataclass
class Stored:
    """A tensor that the model holds. `kind` is "parameter", "buffer" or "tensor_constant"."""

    name: str
    kind: str
    tensor: Any
    # Its values before the run, if the run changes them.
    before: Any = None


def place_of(tensor: Any) -> tuple[Any, ...]:
    return tensor.device, tensor.data_ptr() or id(tensor), tensor.dtype, tensor.shape, tensor.stride()


def tensors_in(item: Any) -> list[Any]:
    return [leaf for leaf in pytree.tree_leaves(item) if isinstance(leaf, torch.Tensor)]


class Recorder(TorchDispatchMode):
    """If it `keeps_values`, it also notes what PyTorch computed and drew."""

    def __init__(self, operators: frozenset[str], keeps_values: bool) -> None:
        super().__init__()
        self.operators, self.keeps_values = operators, keeps_values
        self.graph, self.origins = Graph(), Origins()
        self.used: dict[Name, Stored] = {}
        self.values: dict[Name, Any] = {}
        self.decision: str | None = None  # Where Python first took a value out of a tensor.
        self.draws = 0
        # For TorchScript: whether dropout is only noted, and the arguments of the next operator as they were computed.
        self.rests = False
        self.announced: tuple[Any, dict[str, Any]] | None = None
        self._names = WeakIdKeyDictionary()
        self._stored: dict[tuple[Any, ...], Stored] = {}
        self._placeholders: dict[str, Name] = {}
        self._counts: Counter[str] = Counter()
        self._kept_bytes = 0
        self._is_paused = False

    @contextmanager
    def recording(self) -> Iterator[None]:
        with torch._C._AutoDispatchBelowAutograd(), self:
            yield

    @contextmanager
    def paused(self) -> Iterator[None]:
        before, self._is_paused = self._is_paused, True
        try:
            yield
        finally:
            self._is_paused = before

    @contextmanager
    def subgraph(self) -> Iterator[Graph]:
        outer = self.graph, self.keeps_values, self._names.copy()
        self.graph, self.keeps_values = Graph(), False
        try:
            yield self.graph
        finally:
            self.graph, self.keeps_values, self._names = outer

    def unique(self, stem: str) -> str:
        text = stem
        while self._counts[text]:
            self._counts[stem] += 1
            text = f"{stem}_{self._counts[stem] - 1}"
        self._counts[text] += 1
        return text

    def hold(self, name: str, kind: str, tensor: Any) -> None:
        """A tied weight keeps its first name."""
        if tensor.layout == torch.strided and place_of(tensor) not in self._stored:
            self._stored[place_of(tensor)] = Stored(self.unique(name), kind, tensor)

    def bind(self, stem: str, value: Any, reads: list[Name] | None = None) -> Name:
        """Names a result of what was read, or else an input."""
        varies = reads is None or any(name.varies for name in reads)
        is_unsized = any(name.is_unsized or name.kind != "as_tensor" for name in reads or [])
        if not isinstance(value, torch.Tensor):
            return Name(self.unique(stem), kind_of(value), None, varies)
        name = self._names[value] = Name(self.unique(stem), "as_tensor", meta_of(value, is_unsized), varies, is_unsized)
        return name

    def name_of(self, tensor: Any) -> Name:
        if (known := self._names.get(tensor)) is not None:
            name: Name = known
            return name
        meta = meta_of(tensor)
        if place_of(tensor) not in self._stored:
            self.hold("tensor", "parameter" if tensor.requires_grad and tensor.is_leaf else "tensor_constant", tensor)
        stored = self._stored[place_of(tensor)]
        if stored.name not in self._placeholders:
            varies = stored.kind != "tensor_constant"
            self._placeholders[stored.name] = Name(self.unique(f"held {stored.name}"), "as_tensor", meta, varies)
            self.used[self._placeholders[stored.name]] = stored
        return self._placeholders[stored.name]

    def with_names(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.with_names(item) for item in value]
        return self.name_of(value) if torch.is_tensor(value) else value.name if isinstance(value, Computed) else value

    def place_of_node(self) -> dict[str, str]:
        return self.origins.metadata()

    def add_node(self, target: str, arguments: Mapping[str, Json], outputs: list[Name], **metadata: str) -> None:
        metadata |= self.place_of_node() | ({} if torch.is_grad_enabled() else {"no_grad": "1"})
        inputs = [{"name": name, "arg": argument} for name, argument in arguments.items()]
        results = [name.argument() for name in outputs]
        self.graph.nodes.append({"target": target, "inputs": inputs, "outputs": results, "metadata": metadata})

    def note(self, target: str, stem: str, given: Mapping[str, Any], results: list[Any], **metadata: str) -> list[Name]:
        """Adds a node whose results have been computed."""
        named = {key: self.with_names(value) for key, value in given.items()}
        reads = [leaf for leaf in pytree.tree_leaves(named) if isinstance(leaf, Name)]
        names = [self.bind(stem, result, reads) for result in results]
        self.add_node(target, {key: argument_of(value) for key, value in named.items()}, names, **metadata)
        return names

    def keep(self, name: Name, tensor: Any) -> None:
        self._kept_bytes += tensor.numel() * tensor.element_size()
        self.values[name] = tensor.detach().to("cpu", copy=True)

    def note_decision(self, tensors: list[Any]) -> None:
        if self.decision is None and any(self.name_of(tensor).varies for tensor in tensors):
            line = self.origins.current_line()
            self.decision = f"{Path(line[0]).name}:{line[1]}" if line else "one place"

    def restore(self) -> None:
        """Undoes what the model has written into its own tensors, without autograd's noticing."""
        for stored in self._stored.values():
            if stored.before is not None:
                stored.tensor.data.copy_(stored.before)

    def compute(self, function: Any, *args: Any, **kwargs: Any) -> Any:
        """What the model gets from an operator."""
        return function(*args, **kwargs)

    def _before_writing(self, tensors: list[Any]) -> None:
        for tensor in tensors:
            self.name_of(tensor)
        memory = {tensor.untyped_storage().data_ptr() for tensor in tensors}
        for stored in self.used.values():
            if stored.before is None and stored.tensor.untyped_storage().data_ptr() in memory:
                stored.before = stored.tensor.detach().clone()

    def _decomposed(self, function: Any, args: Any, kwargs: Any) -> Any:
        with self:
            result = function.decompose(*args, **kwargs)
            if result is NotImplemented and function in decomposition_table:
                result = self._by_reference(decomposition_table[function], args, kwargs)
        return result

    def _by_reference(self, decomposition: Any, args: Any, kwargs: Any) -> Any:
        """Some end in PyTorch's `prims`, and then the operator's own name says more."""
        start = len(self.graph.nodes)
        result = decomposition(*args, **kwargs)
        if all(node["target"].startswith("torch.ops.aten.") for node in self.graph.nodes[start:]):
            return result
        del self.graph.nodes[start:]
        return NotImplemented

    def __torch_dispatch__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self._is_paused or function.namespace == "profiler":
            return function(*args, **kwargs)
        if function is torch.ops.aten._convolution.default:
            function, args = torch.ops.aten.convolution.default, args[:9]
        schema = function._schema
        called = schema.name.partition("::")[2]
        name = called if called.endswith("__") else called.removesuffix("_")
        is_known = (
            function.namespace == "aten" and name in self.operators and not any(x.is_out for x in schema.arguments)
        )
        is_known = is_known and function is not torch.ops.aten.where.default
        if not is_known and (result := self._decomposed(function, args, kwargs)) is not NotImplemented:
            return result

        given = dict(zip((argument.name for argument in schema.arguments), args, strict=False)) | kwargs
        written = [given.get(x.name) for x in schema.arguments if x.alias_info and x.alias_info.is_write]
        self._before_writing(tensors_in([written, given.get("running_mean"), given.get("running_var")]))
        if self.announced is not None and self.announced[0] is function:
            given |= self.announced[1]
        if self.rests and name in (*draws.DROPOUTS, draws.ATTENTION):
            actual = given | ({"dropout_p": 0.0} if name == draws.ATTENTION else {"train": False})
            given, args, kwargs = given | {"train": False}, (), actual
        elif self.keeps_values and name in draws.WITH_MODES and (kept := draws.kept_by(name, given)) is not None:
            self.hold("kept", "tensor_constant", kept)
            given["kept"] = kept
        result = self.compute(function, *args, **kwargs)
        return self._noted(function, name, given, result, bool(written))

    def _noted(self, function: Any, name: str, given: dict[str, Any], result: Any, writes: bool) -> Any:
        first = next(iter(given.values()), None)
        if result is first and not writes:
            if name in IDLE:
                return result
            result = self.compute(torch.ops.aten.alias, result)
        results = tensors_in(result)
        if not results:
            if not name.startswith(("_assert", "sym_", "is_")) or name == "is_nonzero":
                self.note_decision(tensors_in(given))
            return result
        is_random = torch.Tag.nondeterministic_seeded in function.tags and name not in draws.WITH_MODES
        self.draws += is_random
        if is_random and self.keeps_values:
            self._note_draw(name, results, first if writes else None)
            return result
        names = self.note(f"torch.ops.{function}", name, given, results, **({"writes": "1"} if writes else {}))
        by_mask = name == "index" and any(index.dtype == torch.bool for index in tensors_in(given["indices"]))
        for each, tensor in zip(names, results, strict=True):
            if by_mask or (name != "index" and torch.Tag.dynamic_output_shape in function.tags):
                each.is_unsized, each.meta = True, meta_of(tensor, True)
            if (
                self.keeps_values
                and self._kept_bytes < MOST_KEPT_BYTES
                and not function.is_view
                and "empty" not in name
            ):
                self.keep(each, tensor)
        return result

    def _note_draw(self, name: str, results: list[Any], into: Any) -> None:
        for result in results:
            drawn = result.detach().clone()
            self.hold(f"drawn by {name}", "tensor_constant", drawn)
            fresh = result if into is None else drawn.clone()
            self.note("torch.ops.aten.recorded_draw.default", name, {"self": drawn}, [fresh])
            if into is not None:
                self.note("torch.ops.aten.copy_.default", "copy", {"self": into, "src": fresh}, [into], writes="1")
