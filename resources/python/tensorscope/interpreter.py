"""Runs TorchScript node by node under a recorder, so that each operator's module and line are known.

What depends on shapes and settings is decided now. What depends on a tensor's values becomes `cond` or `while_loop`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import torch
from torch.utils import _pytree as pytree

from tensorscope import script_lines
from tensorscope.graph import Computed, Name, argument_of, operands_of
from tensorscope.recorder import Recorder
from tensorscope.reports import RefusalError

Values = dict[int, Any]
CPU = torch.device("cpu")
UNSET = object()
CALL = "tensorscope::call"
# In eval mode these leave out their dropout, and take fused paths that have no gradient.
ATTENDING = ("MultiheadAttention", "TransformerEncoder", "TransformerEncoderLayer")
NUMBER_TYPES = {bool: torch.bool, int: torch.int64, float: torch.float64}
TAKING_NUMBERS = {"Bool": bool, "Int": int, "IntImplicit": int, "Float": float, "FloatImplicit": float}
TAKING_ITEMS = (*TAKING_NUMBERS, "item", "ScalarImplicit", "is_nonzero")
ON_NUMBERS = {
    **{name: f"_operator.{name}" for name in ("add", "sub", "mul", "neg", "pow", "abs", "floordiv", "floor", "ceil")},
    **{name: f"_operator.{name}" for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{
        "div": "_operator.truediv",
        "remainder": "_operator.mod",
        "__and__": "_operator.and_",
        "__or__": "_operator.or_",
    },
    **{"__not__": "torch.sym_not", "max": "torch.sym_max", "min": "torch.sym_min", "sqrt": "torch._sym_sqrt"},
    **{"Int": "torch.sym_int", "Float": "torch.sym_float"},
}


def changing(method: str) -> Callable[..., Any]:
    return lambda container, *rest: (getattr(container, method)(*rest), container)[1]


# PyTorch's own would work on copies of the containers.
ON_CONTAINERS: dict[str, Callable[..., Any]] = {
    **{name: changing(name) for name in ("append", "extend", "insert", "clear", "reverse", "update")},
    **{"_set_item": changing("__setitem__"), "Delete": changing("__delitem__"), "add_": changing("extend")},
    **{"len": len, "__getitem__": operator.getitem, "__contains__": operator.contains, "list": list},
    **{"add": operator.add, "mul": operator.mul, "eq": operator.eq, "ne": operator.ne},
    **{"keys": list, "values": lambda x: list(x.values()), "items": lambda x: list(x.items()), "dict": dict},
    **{"pop": lambda x, *rest: x.pop(*rest), "get": lambda x, *rest: x.get(*rest), "copy": lambda x: x.copy()},
    "slice": lambda x, start, end, step: x[start:end:step],
}
PLAIN: dict[str, Callable[..., Any]] = {
    "prim::ListConstruct": lambda *items: list(items),
    "prim::DictConstruct": lambda *items: dict(zip(items[::2], items[1::2], strict=True)),
    "prim::TupleIndex": operator.getitem,
    "prim::Uninitialized": lambda: UNSET,
    "aten::__is__": operator.is_,
    "aten::__isnot__": operator.is_not,
    "aten::dict": dict,
    "aten::format": lambda text, *parts: text.format(*parts),
    "aten::device": lambda *_: CPU,
    **dict.fromkeys(["prim::unchecked_cast", "prim::unchecked_unwrap_optional", "aten::_unwrap_optional"], lambda x: x),
    **dict.fromkeys(["aten::cuda", "aten::cpu", "aten::wait", "prim::TupleUnpack", "prim::ListUnpack"], lambda x: x),
    **dict.fromkeys(["aten::warn", "prim::Print"], lambda *_: None),
}


class RaisedError(Exception):
    """The model's own `raise`."""


@dataclass
class Module:
    compiled: Any
    path: str
    changed: dict[str, Any] = field(default_factory=dict)

    def kind(self) -> str:
        return str(self.compiled._type().name())


def plain(value: Any) -> Any:
    return pytree.tree_map_only(Computed, lambda x: x.value, value)


def graph_of(method: Any) -> Any:
    """With functions inlined, but not the methods of modules."""
    graph = method.graph.copy()
    for node in graph.findAllNodes("prim::CallMethod"):
        if node.inputsAt(0).node().kind() != "prim::CreateObject":
            hidden = graph.create(CALL, list(node.inputs()), 1).s_("name", node.s("name")).insertBefore(node)
            hidden.copyMetadata(node)
            node.output().replaceAllUsesWith(hidden.output().setType(node.output().type()))
            node.destroy()
    torch._C._jit_pass_inline(graph)
    return graph


class Interpreter:
    def __init__(self, recorder: Recorder, is_training: bool = False) -> None:
        self.recorder, self.is_training = recorder, is_training
        self.modules: dict[str, Module] = {}
        self.callers: list[tuple[str, int] | None] = [None]

    def call(self, module: Module, method: str, args: list[Any]) -> Any:
        with self.recorder.paused():
            graph = graph_of(module.compiled._get_method(method))
        rested = self.recorder.rests
        self.recorder.rests = (
            module.kind() == "MultiheadAttention" and not self.is_training and module.compiled.hasattr("dropout")
        )
        self.recorder.origins.modules.append(module.path)
        try:
            return self.run(graph, {}, [module, *args])[0]
        finally:
            self.recorder.origins.modules.pop()
            self.recorder.rests = rested

    def run(self, block: Any, values: Values, args: list[Any]) -> list[Any]:
        values.update(zip((x.unique() for x in block.inputs()), args, strict=True))
        for node in block.nodes():
            result = self.evaluate(node, values, [values[x.unique()] for x in node.inputs()])
            outputs = [x.unique() for x in node.outputs()]
            is_single = len(outputs) == 1 and not node.kind().endswith(("Unpack", "::If", "::Loop"))
            values.update(zip(outputs, [result] if is_single else result if outputs else [], strict=True))
        return [values[x.unique()] for x in block.outputs()]

    def locate(self, node: Any) -> None:
        """Inside PyTorch's own modules, the line is the one that called them."""
        line = script_lines.line_of(node, self.recorder.origins.sources)
        is_own = line is not None and not script_lines.is_pytorchs(line[0])
        self.recorder.origins.line = line if is_own else self.callers[-1] or line

    def evaluate(self, node: Any, values: Values, args: list[Any]) -> Any:
        kind = node.kind()
        if kind in PLAIN:
            return PLAIN[kind](*args)
        if kind == "prim::Constant":
            type_kind = node.output().type().kind()
            return (
                None
                if type_kind == "FunctionType"
                else CPU
                if type_kind == "DeviceObjType"
                else node.output().toIValue()
            )
        if kind in ("prim::GetAttr", "prim::SetAttr", "prim::CreateObject", "prim::Enter", "prim::Exit"):
            return self.on_object(node, *args)
        if kind == "prim::TupleConstruct":
            return tuple(args)
        if kind == "prim::isinstance":
            return any(self.is_instance(args[0], each.kind()) for each in node.tys_("types"))
        if kind == "prim::RaiseException":
            raise RaisedError(args[0])
        if kind == "prim::If" and not isinstance(args[0], Computed):
            return self.run(list(node.blocks())[0 if args[0] else 1], values, [])
        if kind == "prim::Loop":
            return self.loop(node, values, args)
        if kind == "prim::If":
            return self.branch(node, values, args[0])
        name = kind.partition("::")[2]
        if args and isinstance(args[0], list | dict) and name in ON_CONTAINERS:
            return ON_CONTAINERS[name](*args)
        self.locate(node)
        if kind != CALL:
            return self.builtin(node, name, args)
        own = self.recorder.origins.line
        self.callers.append(own if own is not None and not script_lines.is_pytorchs(own[0]) else None)
        try:
            return self.call(args[0], node.s("name"), args[1:])
        finally:
            self.callers.pop()

    @staticmethod
    def is_instance(value: Any, kind: str) -> bool:
        types = {"Tensor": torch.Tensor, "Int": int, "Float": float, "Bool": bool, "String": str, "List": list}
        return isinstance(plain(value), (types | {"Tuple": tuple, "Dict": dict, "None": type(None)}).get(kind[:-4], ()))

    def on_object(self, node: Any, owner: Any = None, value: Any = None, *_: Any) -> Any:
        kind = node.kind()
        if kind == "prim::CreateObject":
            return SimpleNamespace(kind=str(node.output().type()))
        if kind in ("prim::Enter", "prim::Exit"):
            if owner.kind.endswith("no_grad"):
                owner.before = torch.is_grad_enabled() if kind == "prim::Enter" else owner.before
                torch.set_grad_enabled(kind == "prim::Exit" and owner.before)
            elif not owner.kind.endswith("record_function"):
                raise RefusalError(f"it has a block `with {owner.kind.rpartition('.')[2]}`, which is not supported")
            return None
        name = node.s("name")
        attributes = owner.changed if isinstance(owner, Module) else vars(owner)
        if kind == "prim::SetAttr":
            attributes[name] = value
        if name in attributes:
            return attributes[name]
        if name == "training":
            return self.is_training or owner.kind() in ATTENDING
        found = owner.compiled.getattr(name)
        if not isinstance(found, torch._C.ScriptModule):
            return found
        path = f"{owner.path}.{name}" if owner.path else name
        return self.modules.setdefault(path, Module(found, path))

    def computed(self, target: str, given: dict[str, Any], value: Any) -> Computed:
        return Computed(self.recorder.note(target, target.rpartition(".")[2], given, [value])[0], value)

    def builtin(self, node: Any, name: str, args: list[Any]) -> Any:
        if node.schema() == "(no schema)":
            raise RefusalError(f"it uses {node.kind()}, which is not supported")
        schema = torch._C.parse_schema(node.schema())
        packet = getattr(getattr(torch.ops, node.kind().partition("::")[0]), name)
        function = getattr(packet, schema.overload_name or "default")
        named = list(zip(schema.arguments, args, strict=False))
        first = self.recorder.name_of(args[0]) if args and isinstance(args[0], torch.Tensor) else None
        symbolic = {
            x.name: value for x, value in named if any(isinstance(y, Computed) for y in pytree.tree_leaves(value))
        }
        if first is not None and first.varies and name in TAKING_ITEMS:
            with self.recorder.paused():
                item = args[0].item()
            return self.converted(self.computed("torch.ops.aten.item", {"self": args[0]}, item), name)
        if first is not None and first.is_unsized and name in ("size", "numel", "len", "shape"):
            return self.measured(name, *args)
        if symbolic and name in ("NumToTensor", "tensor", "as_tensor") and isinstance(args[0], Computed):
            dtype = (len(args) > 1 and args[1]) or {bool: torch.bool, int: torch.int64}.get(type(args[0].value))
            function, named, symbolic = torch.ops.aten.scalar_tensor.default, [], {"s": args[0]}
            positional, keywords = [args[0].value], {"dtype": dtype}
        else:
            positional = [plain(value) for x, value in named if not x.kwarg_only] + plain(args[len(named) :])
            keywords = {x.name: plain(value) for x, value in named if x.kwarg_only}
        start, self.recorder.announced = len(self.recorder.graph.nodes), (function, symbolic)
        result = function(*positional, **keywords)
        self.recorder.announced = None
        if not symbolic or (self.was_noted(function, start)):
            return result
        if name == "Bool":
            return self.converted(args[0], name)
        if name not in ON_NUMBERS or not isinstance(result, bool | int | float):
            raise RefusalError(f"it passes a number that it has computed to {node.kind()}, which is not supported")
        return self.computed(ON_NUMBERS[name], dict(zip("ab", args, strict=False)), result)

    def was_noted(self, function: Any, start: int) -> bool:
        return any(node["target"] == f"torch.ops.{function}" for node in self.recorder.graph.nodes[start:])

    def converted(self, number: Computed, name: str) -> Computed:
        wanted = TAKING_NUMBERS.get(name, bool if name == "is_nonzero" else type(number.value))
        if type(number.value) is wanted:
            return number
        if wanted is bool:
            return self.computed("_operator.ne", {"a": number, "b": 0}, bool(number.value))
        return self.computed(f"torch.sym_{wanted.__name__}", {"a": number}, wanted(number.value))

    def measured(self, name: str, x: Any, axis: int | None = None) -> Any:
        if name == "numel":
            return self.computed("torch.ops.aten.sym_numel", {"self": x}, x.numel())
        if axis is None and name != "len":
            return [self.measured("size", x, each) for each in range(x.dim())]
        return self.computed("torch.ops.aten.sym_size", {"self": x, "dim": axis or 0}, x.shape[axis or 0])

    def in_graph(self, value: Any) -> Name:
        """Of a value that a subgraph takes or gives."""
        if isinstance(value, bool | int | float):
            value = self.computed(
                "torch.ops.aten.scalar_tensor", {"s": value, "dtype": NUMBER_TYPES[type(value)]}, value
            )
        if not isinstance(value, torch.Tensor | Computed):
            raise RefusalError(f"a branch or a loop that depends on values changes a {type(value).__name__}")
        name: Name = self.recorder.with_names(value)
        return name

    def like(self, value: Any, stem: str, reads: list[Name] | None, is_unsized: bool = False) -> Any:
        """A new tensor or number of the graph, with this one's example."""
        if not isinstance(value, torch.Tensor):
            return Computed(self.recorder.bind(stem, plain(value), reads), plain(value))
        with self.recorder.paused():
            copy = value.clone()
        name = self.recorder.bind(stem, copy, reads)
        name.varies, name.is_unsized = True, is_unsized or self.recorder.name_of(value).is_unsized
        return copy

    def branch(self, node: Any, values: Values, condition: Computed) -> list[Any]:
        blocks = list(node.blocks())
        self.locate(node)
        for side, block in enumerate(blocks):
            if any(each.kind() == "prim::RaiseException" for each in block.nodes()):
                holds = condition if side else self.computed("torch.sym_not", {"a": condition}, not condition.value)
                message = argument_of("the model raises an exception for these inputs")
                self.recorder.add_node(
                    "torch.ops.aten._assert_scalar", {"self": holds.name.argument(), "assert_msg": message}, []
                )
                return self.run(blocks[1 - side], values, [])
        graphs, sides = [], []
        for block in blocks:
            with self.recorder.subgraph() as graph:
                sides.append(self.run(block, dict(values), []))
                graphs.append((graph, [x if not torch.is_tensor(x) else self.recorder.name_of(x) for x in sides[-1]]))
        results = [second if first is UNSET else first for first, second in zip(*sides, strict=True)]
        differing = [i for i, (a, b) in enumerate(zip(*sides, strict=True)) if not are_one(a, b)]
        for graph, named in graphs:
            with self.recorder.subgraph() as rest:
                graph.outputs = [named[i] if isinstance(named[i], Name) else self.in_graph(named[i]) for i in differing]
            graph.nodes += rest.nodes
        operands = list(dict.fromkeys(name for graph, _ in graphs for name in graph.free_names()))
        for graph, _ in graphs:
            graph.inputs = operands
        for i in differing:
            sizes = [getattr(side[i], "shape", None) for side in sides]
            results[i] = self.like(sides[0 if condition.value else 1][i], "cond", None, sizes[0] != sizes[1])
        self.locate(node)
        bodies = {"true_fn": argument_of(graphs[0][0]), "false_fn": argument_of(graphs[1][0])}
        arguments = {"pred": condition.name.argument()} | bodies | {"operands": operands_of(operands)}
        self.recorder.add_node("torch.ops.higher_order.cond", arguments, [self.in_graph(results[i]) for i in differing])
        return results

    def loop(self, node: Any, values: Values, args: list[Any]) -> list[Any]:
        (block,), (most, goes_on, *carried), turn = node.blocks(), args, 0
        while not isinstance(goes_on, Computed) and not isinstance(most, Computed):
            if not goes_on or turn >= most:
                return carried
            goes_on, *carried = self.run(block, values, [turn, *carried])
            turn += 1
        state = [turn, goes_on, *carried]
        firsts = list(map(self.in_graph, state))
        with self.recorder.subgraph() as body:
            given = [self.like(each, "carried", None, True) for each in state]
            body.inputs = list(map(self.in_graph, given))
            nexts = self.run(block, dict(values), [given[0], *given[2:]])
            body.outputs = list(
                map(self.in_graph, [self.computed("_operator.add", {"a": given[0], "b": 1}, turn + 1), *nexts])
            )
        with self.recorder.subgraph() as test:
            is_within = self.computed("_operator.lt", {"a": given[0], "b": most}, True)
            test.outputs = [self.computed("_operator.and_", {"a": is_within, "b": given[1]}, True).name]
        test.inputs = body.inputs
        others = list(dict.fromkeys([*test.free_names(), *body.free_names()]))
        test.inputs = body.inputs = body.inputs + others
        results = [self.like(each, "while_loop", None, True) for each in state]
        self.locate(node)
        bodies = {"cond_fn": argument_of(test), "body_fn": argument_of(body)}
        lists = {"carried_inputs": operands_of(firsts), "additional_inputs": operands_of(others)}
        self.recorder.add_node("torch.ops.higher_order.while_loop", bodies | lists, list(map(self.in_graph, results)))
        return results[2:]


def are_one(first: Any, second: Any) -> bool:
    """Whether two branches give the same, or only one gives anything."""
    is_plain = not any(isinstance(x, torch.Tensor | Computed) for x in pytree.tree_leaves([first, second]))
    return first is second or first is UNSET or second is UNSET or (is_plain and first == second)
