"""Records a custom autograd.Function with its own backward."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import torch
import torch.utils.checkpoint

from tensorscope.graph import Graph, argument_of, operands_of
from tensorscope.recorder import Recorder, tensors_in


class Context(SimpleNamespace):
    """Stands in for autograd's, which makes none while a model is being recorded."""

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def ignore(self, *_: Any) -> None:
        pass

    def mark_non_differentiable(self, *tensors: Any) -> None:
        self.constants = tensors

    mark_dirty = set_materialize_grads = save_for_forward = ignore


def is_floating(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and bool(value.is_floating_point())


def backward_of(recorder: Recorder, function: Any, context: Context, args: Any, results: list[Any]) -> Graph | None:
    """None if it is not plain arithmetic on tensors."""
    decision, draws, recorder.decision = recorder.decision, recorder.draws, None
    with recorder.paused():
        upstream = [torch.ones_like(result) for result in results]
    try:
        with recorder.subgraph() as graph:
            graph.inputs = [recorder.bind("gradient", each) for each in upstream]
            with torch.no_grad():
                given = function.backward(context, *upstream)
                for x, gradient in zip(args, given if isinstance(given, tuple) else (given,), strict=False):
                    if is_floating(x):
                        summed = torch.zeros_like(x) if gradient is None else gradient.sum_to_size(x.shape)
                        graph.outputs.append(recorder.name_of(summed))
        return graph if recorder.decision is None and recorder.draws == draws else None
    except Exception:
        return None
    finally:
        recorder.decision = decision


def applied(recorder: Recorder, function: Any, args: Any, kwargs: Any) -> Any:
    if function is torch.utils.checkpoint.CheckpointFunction:
        return args[0](*args[2:])
    context = Context(saved_tensors=(), constants=(), needs_input_grad=tuple(map(is_floating, args)))
    inputs = recorder.with_names([x for x in args if is_floating(x)])
    start = len(recorder.graph.nodes)
    with torch.no_grad():
        if function.setup_context is torch.autograd.Function.setup_context:
            result = function.forward(context, *args, **kwargs)
        else:
            result = function.forward(*args, **kwargs)
            function.setup_context(context, args, result)
    if not torch.is_grad_enabled() or not inputs:
        return result
    results = tensors_in(result)
    backward = backward_of(recorder, function, context, args, results)
    made = recorder.with_names(results)
    with recorder.paused():
        joined = {
            id(x): x if any(x is each for each in context.constants) else torch.ops.aten.alias(x) for x in results
        }
    if backward is None:
        for node in recorder.graph.nodes[start:]:
            node["metadata"]["custom_function"] = "1"
        for x in results:
            recorder.note("torch.ops.aten.alias.default", "alias", {"self": x}, [joined[id(x)]], custom_function="1")
    else:
        saved = backward.free_names()
        backward.inputs += saved
        lists = {"inputs": operands_of(inputs), "results": operands_of(made), "saved": operands_of(saved)}
        arguments = lists | {"backward": argument_of(backward), "function": argument_of(function.__name__)}
        with recorder.paused():
            shown = [torch.ops.aten.alias(x) if joined[id(x)] is x else joined[id(x)] for x in results]
        outputs = [recorder.bind(function.__name__, x, [*inputs, *made]) for x in shown]
        recorder.add_node("torch.ops.tensorscope.autograd_function", arguments, outputs)
    return tuple(joined.get(id(x), x) for x in result) if isinstance(result, tuple) else joined.get(id(result), result)


@contextmanager
def recording_custom_functions(recorder: Recorder) -> Iterator[None]:
    """`quantise = Quantise.apply` is bound before this begins, so it is the method that it calls which is replaced."""
    base = torch.autograd.function._SingleLevelFunction
    base.apply = classmethod(lambda function, *args, **kwargs: applied(recorder, function, args, kwargs))
    try:
        yield
    finally:
        del base.apply
