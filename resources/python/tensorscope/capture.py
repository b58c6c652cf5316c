"""Captures one call of a live module or function, and leaves it as it was."""

from __future__ import annotations

import dataclasses
import inspect
import operator
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch
from torch.nn.modules import module as modules
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree

from tensorscope import draws, programs
from tensorscope.custom_functions import is_floating, recording_custom_functions
from tensorscope.graph import Name
from tensorscope.pt2 import Capture
from tensorscope.recorder import Recorder, tensors_in


class Onlooker(TorchFunctionMode):  # type: ignore[misc]
    """Sees values leave by ways that are no operators. Its presence also keeps attention off its fused paths."""

    def __init__(self, recorder: Recorder | None) -> None:
        super().__init__()
        self.recorder = recorder

    def __torch_function__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if self.recorder is not None and getattr(function, "__name__", "") in ("tolist", "numpy", "__array__"):
            self.recorder.note_decision(tensors_in(args))
        return function(*args, **(kwargs or {}))


def leaves_of(item: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The tensors of a result, under the keys that lead to them. A sequence's go on with the name before."""
    if dataclasses.is_dataclass(item) and not isinstance(item, Mapping):
        item = {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if isinstance(item, torch.Tensor):
        yield name, item
    elif isinstance(item, Mapping | list | tuple):
        for key, inner in item.items() if isinstance(item, Mapping) else ((name, each) for each in item):
            yield from leaves_of(inner, str(key))


def add_outputs(recorder: Recorder, result: Any, stem: str = "output") -> list[Name]:
    """The recorder must be recording."""
    names = []
    for key, tensor in leaves_of(result, stem):
        name = recorder.name_of(tensor)
        if name in recorder.used or name in recorder.graph.inputs or name in recorder.graph.outputs:
            name = recorder.name_of(torch.ops.aten.alias(tensor))
        name.text = name.text if name.text == key else recorder.unique(key)
        recorder.graph.outputs.append(name)
        names.append(name)
        if recorder.keeps_values:
            with recorder.paused():
                recorder.keep(name, tensor)
    return names


def argument_names(model: Any, count: int) -> list[str]:
    try:
        parameters = inspect.signature(model.forward if isinstance(model, torch.nn.Module) else model).parameters
    except (TypeError, ValueError):
        return [f"input_{index}" for index in range(count)]
    names = [name for name, each in parameters.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    rest = next((name for name, each in parameters.items() if each.kind == each.VAR_POSITIONAL), "input")
    return names + [f"{rest}_{index}" for index in range(count - len(names))]


class Inputs:
    """A call's arguments, whose tensors are named as torch.export names them."""

    def __init__(self, model: Any, args: Any, kwargs: Mapping[str, Any]) -> None:
        args = tuple(args) if isinstance(args, tuple | list) else (args,)
        paths, self.layout = pytree.tree_flatten_with_path((args, dict(kwargs)))
        self.leaves = [leaf for _, leaf in paths]
        names = argument_names(model, len(args))
        self.names = {}
        for index, ((side, first, *rest), leaf) in enumerate(paths):
            if isinstance(leaf, torch.Tensor):
                keys = [getattr(key, "key", getattr(key, "idx", getattr(key, "name", ""))) for key in rest]
                self.names[index] = "_".join(map(str, [first.key if side.idx else names[first.idx], *keys]))

    def copies(self) -> dict[int, Any]:
        return {index: self.leaves[index].detach().clone() for index in self.names}

    def call(self, model: Any, tensors: Mapping[int, Any]) -> Any:
        leaves = [tensors.get(index, leaf) for index, leaf in enumerate(self.leaves)]
        args, kwargs = pytree.tree_unflatten(leaves, self.layout)
        return model(*args, **kwargs)


def held_by(function: Any) -> dict[str, Any]:
    """The modules and tensors that a callable can reach, by the names that it has for them."""
    owner = getattr(function, "__self__", function)
    if isinstance(owner, torch.nn.Module):
        return {"": getattr(owner, "_orig_mod", owner)}
    if not inspect.isfunction(function):
        return {}
    variables = inspect.getclosurevars(function)
    known = {**variables.globals, **variables.nonlocals}
    return {name: value for name, value in known.items() if isinstance(value, torch.nn.Module | torch.Tensor)}


def make_known(recorder: Recorder, held: Mapping[str, Any]) -> dict[Any, str]:
    """Gives each module's path."""
    paths: dict[Any, str] = {}
    for prefix, each in held.items():
        if isinstance(each, torch.Tensor):
            recorder.hold(prefix, "parameter" if each.requires_grad and each.is_leaf else "tensor_constant", each)
            continue
        for name, tensor in each.named_parameters(prefix):
            recorder.hold(name, "parameter", tensor)
        for path, module in each.named_modules(prefix=prefix):
            paths.setdefault(module, path)
            for name, tensor in module.named_buffers(path, recurse=False):
                is_saved = name.rpartition(".")[2] not in module._non_persistent_buffers_set
                recorder.hold(name, "buffer" if is_saved else "tensor_constant", tensor)
    return paths


@contextmanager
def following_modules(recorder: Recorder, paths: dict[Any, str]) -> Iterator[None]:
    stack = recorder.origins.modules

    def enter(module: Any, _args: Any) -> None:
        # One that nothing was seen to hold goes by its class.
        if module not in paths and next(module.parameters(), None) is not None:
            paths.update(make_known(recorder, {recorder.unique(type(module).__name__): module}))
        stack.append(paths.get(module, stack[-1] if stack else ""))

    def leave(*_: Any) -> None:
        del stack[-1:]

    with modules.register_module_forward_pre_hook(enter), modules.register_module_forward_hook(leave, always_call=True):
        yield


@contextmanager
def leaving_no_trace(known: list[Any], devices: list[Any], recorder: Recorder | None = None) -> Iterator[None]:
    """Puts back the random numbers, the modules' attributes and buffers, and whatever else the recorder saw written."""
    numpy = sys.modules.get("numpy")
    numbers = random.getstate(), numpy.random.get_state() if numpy else None
    tables = [(table, dict(table)) for module in known for table in (vars(module), module._buffers)]
    buffers = [(buffer, buffer.detach().clone()) for module in known for buffer in module.buffers(recurse=False)]
    # A weight's cast that autocast kept from a recording would have no gradient, and one from before no weight.
    torch.clear_autocast_cache()
    try:
        with draws.same_numbers(devices):
            yield
    finally:
        torch.clear_autocast_cache()
        random.setstate(numbers[0])
        if numpy:
            numpy.random.set_state(numbers[1])
        for table, before in tables:
            table.clear()
            table.update(before)
        for buffer, before in buffers:
            buffer.data.copy_(before)
        if recorder is not None:
            recorder.restore()


def total_of(loss: Any) -> Any:
    if not is_floating(loss):
        raise TypeError(f"the loss must be a floating tensor, not {type(loss).__name__}")
    return loss.sum() if loss.dim() else loss


def gradients_of(model: Any, inputs: Inputs, loss: Any, variables: dict[str, Any], names: dict[int, str]) -> Any:
    """Of the variables, and of the inputs that have `names`."""
    leaves = {index: x.requires_grad_(index in names) for index, x in inputs.copies().items()}
    variables = variables | {name: leaves[index] for index, name in names.items()}
    with Onlooker(None):
        total = total_of(loss(inputs.call(model, {index: x.clone() for index, x in leaves.items()})))
    found = torch.autograd.grad(total, list(variables.values()), materialize_grads=True)
    return {name: gradient.to_dense().cpu() for name, gradient in zip(variables, found, strict=True)}


def capture(model: Any, args: Any, kwargs: Mapping[str, Any], loss: Callable[[Any], Any] | None) -> Capture:
    model = getattr(model, "_orig_mod", model)
    inputs = Inputs(model, args, kwargs)
    recorder = Recorder(programs.operators(), keeps_values=True)
    with ExitStack() as context:
        context.enter_context(torch.inference_mode(False))
        context.enter_context(torch.enable_grad())
        tensors = inputs.copies()
        recorder.graph.inputs = [recorder.bind(inputs.names[index], x) for index, x in tensors.items()]
        names = {index: name.text for index, name in zip(tensors, recorder.graph.inputs, strict=True)}
        result = Capture(recorder, {names[index]: x.to("cpu", copy=True) for index, x in tensors.items()})
        result.name = getattr(model, "__name__", type(model).__name__).strip("<>")
        held = held_by(model) | {name or "loss": each for name, each in held_by(loss).items() if each is not model}
        paths = make_known(recorder, held)
        devices = [torch.device("cpu"), *(x.device for x in tensors.values())]
        devices += [each.device for module in paths for each in module.parameters(recurse=False)]

        recorder.origins.outermost = sys._getframe()
        with (
            leaving_no_trace(list(paths), devices, recorder),
            following_modules(recorder, paths),
            recording_custom_functions(recorder),
            recorder.recording(),
            Onlooker(recorder),
        ):
            outputs = inputs.call(model, tensors)
            if not add_outputs(recorder, outputs):
                raise TypeError(f"the model gave a {type(outputs).__name__} in which there is no tensor")
            if loss is not None:
                recorder.origins.modules.append("loss")
                (result.loss,) = add_outputs(recorder, total_of(loss(outputs)), "loss")
        recorder.origins.outermost = None

        if loss is not None:
            learnt = {
                x.name: x.tensor for x in recorder.used.values() if x.kind == "parameter" and x.tensor.requires_grad
            }
            # Some operators refuse to differentiate by an argument, such as class weights. Through a reentrant
            # checkpoint, autograd gives nothing without touching .grad.
            for is_variable in (torch.is_floating_point, operator.attrgetter("requires_grad")):
                wanted = {index: name for index, name in names.items() if is_variable(inputs.leaves[index])}
                with suppress(RuntimeError, ValueError), leaving_no_trace(list(paths), devices, recorder):
                    result.gradients = gradients_of(model, inputs, loss, learnt, wanted)
                    break
    if recorder.decision is not None:
        result.notes["caveat"] = (
            f"The code takes a value out of a tensor at {recorder.decision}, so this is the path that it took for the "
            "recorded inputs."
        )
    may_round = torch.backends.cudnn.allow_tf32 or torch.backends.cuda.matmul.allow_tf32
    result.rounds_products = may_round and any(device.type == "cuda" for device in devices)
    return result
