"""Watches a training loop. A step costs a few sums; only one that goes wrong is run again, to be recorded."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from torch.utils import _pytree as pytree

from tensorscope import capture, recording
from tensorscope.custom_functions import is_floating
from tensorscope.debugging import NonFinite

# A larger model's step is long beside a wait for it, and a copy of its weights would cost too much memory.
MOST_COPIED_BYTES = 1 << 30


def outputs_in(result: Any) -> list[Any]:
    return [tensor for _, tensor in capture.leaves_of(result, "") if is_floating(tensor)]


def are_finite(tensors: list[Any]) -> bool:
    """With one wait for each device. Only a total that is not finite, as large values make it too, is looked into."""
    by_device: dict[Any, list[Any]] = {}
    for tensor in tensors:
        by_device.setdefault(tensor.device, []).append(tensor._values() if tensor.is_sparse else tensor.detach())
    for device, group in by_device.items():
        totals = [x.sum() for x in group] if device.type == "cpu" else torch._foreach_norm(group)
        if not math.isfinite(torch.stack(totals).sum().item()) and not all(x.isfinite().all() for x in group):
            return False
    return True


def copy_all(targets: list[Any], sources: list[Any]) -> None:
    with torch.no_grad():
        torch._foreach_copy_(targets, sources)


def is_checked_late(parameters: list[Any]) -> bool:
    """A GPU that is waited for in each step stands idle while the next is launched."""
    on_one_gpu = len({x.device for x in parameters}) == 1 and parameters[0].is_cuda
    is_plain = all(type(x) is torch.nn.Parameter for x in parameters)
    return on_one_gpu and is_plain and sum(x.nbytes for x in parameters) <= MOST_COPIED_BYTES


class Peak:
    """The greatest magnitude in some tensors, which comes from their device without a wait."""

    def __init__(self, tensors: list[Any]) -> None:
        with torch.no_grad():
            peak = torch.stack(torch._foreach_norm(tensors, math.inf)).max()
        self.value = peak.to("cpu", non_blocking=True)
        self.arrival = torch.cuda.current_stream(peak.device).record_event() if peak.is_cuda else None

    def is_finite(self) -> bool:
        if self.arrival is not None:
            self.arrival.synchronize()
        return math.isfinite(self.value.item())


@dataclass
class Scaled:
    """What a GradScaler multiplied, and by how much."""

    loss: Any
    scale: Any


@dataclass
class Call:
    """What it takes to repeat one forward pass, for as long as the weights stay."""

    number: int
    args: Any
    kwargs: Any
    numbers: dict[Any, Any]
    python_numbers: Any
    autocast: dict[str, Any]
    modes: list[bool]
    buffers: list[Any]
    outputs: list[Any] = field(default_factory=list)
    # The gradients that reached the outputs, by position.
    seeds: dict[int, Any] = field(default_factory=dict)


@dataclass
class Step:
    """The calls since the last backward pass, as one more has ended."""

    calls: list[Call]
    scaled: Scaled | None
    peak: Peak | None = None


class Watcher:
    def __init__(self, model: Any, path: Path) -> None:
        self.model, self.path = getattr(model, "_orig_mod", model), path
        self.modules, self.parameters = list(self.model.modules()), list(self.model.parameters())
        self.devices = list(dict.fromkeys([torch.device("cpu"), *(each.device for each in self.parameters)]))
        # A normalisation in training reads no statistics, and in eval mode changes none.
        self.stateful = [
            x for x in self.modules if x._buffers and not isinstance(x, torch.nn.modules.batchnorm._NormBase)
        ]
        self.calls: list[Call] = []
        self.count = 0
        self.scaled: Scaled | None = None
        self.is_repeating = False
        # The last step, until its check is in, and its weights, which an optimiser changes meanwhile.
        self.unchecked: Step | None = None
        self.weights = [torch.empty_like(x) for x in self.parameters] if is_checked_late(self.parameters) else []

    def buffers(self) -> list[Any]:
        return [x for module in self.stateful for x in module._buffers.values() if x is not None]

    def before(self, _module: Any, args: Any, kwargs: Any) -> None:
        if self.is_repeating:
            return
        self.check_outputs()
        self.count += 1
        args, kwargs = pytree.tree_map_only(torch.Tensor, lambda x: x.detach().clone(), (args, kwargs))
        numbers = {x: torch.get_device_module(x).get_rng_state(x) for x in self.devices if x.type != "cpu"}
        autocast = {x.type: torch.get_autocast_dtype(x.type) for x in self.devices if torch.is_autocast_enabled(x.type)}
        numbers[None] = torch.get_rng_state()
        modes, buffers = [x.training for x in self.modules], [x.detach().clone() for x in self.buffers()]
        # A step may call the model a few times before its backward pass.
        self.calls = [
            *self.calls[-7:],
            Call(self.count, args, kwargs, numbers, random.getstate(), autocast, modes, buffers),
        ]

    def after(self, _module: Any, _args: Any, result: Any) -> None:
        if self.is_repeating:
            return
        call, outputs = self.calls[-1], outputs_in(result)
        call.outputs = [x.detach().clone() for x in outputs]
        for position, output in enumerate(outputs):
            if output.requires_grad:
                output.register_hook(partial(call.seeds.__setitem__, position))
        if not any(x.requires_grad for x in outputs):
            self.check_outputs()
            self.calls.pop()

    def check_outputs(self) -> None:
        """Those of a call that no backward pass has followed yet."""
        if not all(are_finite(call.outputs) for call in self.calls):
            self.settle()
            self.blame(Step(self.calls, None))
        for call in self.calls:
            call.outputs = []

    def check_step(self) -> None:
        self.settle()
        step, self.scaled = Step([replace(call) for call in self.calls], self.scaled), None
        self.calls = [replace(call, outputs=[]) for call in self.calls if not call.seeds]
        gradients = [x.grad for x in self.parameters if x.grad is not None]
        tensors = [x for x in (*gradients, *(x for call in step.calls for x in call.outputs)) if x.numel()]
        if self.weights and tensors and all(x.device == self.weights[0].device and not x.is_sparse for x in tensors):
            step.peak, self.unchecked = Peak(tensors), step
            copy_all(self.weights, self.parameters)
        elif not are_finite(tensors):
            self.blame(step)

    def settle(self) -> None:
        """If the last step was at fault, the model is left with the weights that it had then."""
        step, self.unchecked = self.unchecked, None
        if step is None or step.peak is None or step.peak.is_finite():
            return
        present = [x.detach().clone() for x in self.parameters]
        copy_all([x.data for x in self.parameters], self.weights)
        self.blame(step)
        copy_all([x.data for x in self.parameters], present)

    def blame(self, step: Step) -> None:
        """A GradScaler expects the overflows that its scale causes: those that are gone without it."""
        for call in step.calls:
            if not are_finite(call.outputs):
                self.save(call, "an output", None)
        reached = [call for call in step.calls if call.seeds]
        scale = float(step.scaled.scale) if step.scaled else 1.0
        is_excused = step.scaled is not None and scale > 1 and are_finite([step.scaled.loss])
        for call in reached:
            seeds = {position: seed.float() / scale for position, seed in call.seeds.items() if seed is not None}
            if is_excused and not are_finite(list(seeds.values())):
                continue
            if (call is reached[-1] and not is_excused) or not self.gives_finite_gradients(call, seeds):
                self.save(call, "a gradient", seeds)

    @contextmanager
    def as_it_was(self, call: Call) -> Iterator[None]:
        with ExitStack() as context:
            context.enter_context(capture.leaving_no_trace(self.modules, self.devices))
            context.enter_context(mock.patch.object(self, "is_repeating", True))
            context.enter_context(torch.enable_grad())
            for kind, dtype in call.autocast.items():
                context.enter_context(torch.autocast(kind, dtype, cache_enabled=False))
            for device, state in call.numbers.items():
                torch.set_rng_state(state) if device is None else torch.get_device_module(device).set_rng_state(
                    state, device
                )
            random.setstate(call.python_numbers)
            for module, mode in zip(self.modules, call.modes, strict=True):
                module.training = mode
            for buffer, before in zip(self.buffers(), call.buffers, strict=False):
                buffer.data.copy_(before)
            yield

    def gives_finite_gradients(self, call: Call, seeds: dict[int, Any]) -> bool:
        with self.as_it_was(call):
            args, kwargs = pytree.tree_map_only(torch.Tensor, torch.clone, (call.args, call.kwargs))
            total = Seeded(seeds)(self.model(*args, **kwargs))
            learnt = [x for x in self.parameters if x.requires_grad]
            return are_finite(list(torch.autograd.grad(total, learnt, materialize_grads=True)))

    def save(self, call: Call, subject: str, seeds: dict[int, Any] | None) -> None:
        self.calls = []
        with self.as_it_was(call):
            recording.write(
                self.path, capture.capture(self.model, call.args, call.kwargs, Seeded(seeds) if seeds else None)
            )
        message = (
            f"{subject} of call {call.number} of the model is not finite; open that step with `tensorscope {self.path}`"
        )
        raise NonFinite(message, self.path)


@dataclass
class Seeded:
    """A loss that gives each output the gradient that the loop's own gave it."""

    seeds: dict[int, Any]

    def __call__(self, result: Any) -> Any:
        outputs = outputs_in(result)
        first, *rest = ((outputs[position] * seed).sum() for position, seed in self.seeds.items())
        return sum(rest, first)


@contextmanager
def watching(model: Any, path: Path) -> Iterator[None]:
    watcher = Watcher(model, path)
    plain_backward, plain_scale = torch.autograd.backward, torch.amp.GradScaler.scale
    depth = 0

    def backward(*args: Any, **kwargs: Any) -> None:
        nonlocal depth
        # A checkpoint goes backward inside the backward pass.
        depth += 1
        try:
            plain_backward(*args, **kwargs)
        finally:
            depth -= 1
        if depth == 0:
            watcher.check_step()

    def scale(scaler: Any, loss: Any) -> Any:
        scaled = plain_scale(scaler, loss)
        if scaler.is_enabled():
            watcher.scaled = Scaled(pytree.tree_leaves(loss)[0].detach(), scaler._get_scale_async().clone())
        return scaled

    with (
        model.register_forward_pre_hook(watcher.before, with_kwargs=True, prepend=True),
        model.register_forward_hook(watcher.after),
        mock.patch.object(torch.autograd, "backward", backward),
        mock.patch.object(torch.amp.GradScaler, "scale", scale),
    ):
        try:
            yield
        except Exception:
            # A NaN that has reached the weights often makes the loop itself fail.
            watcher.settle()
            raise
        watcher.settle()
        watcher.check_outputs()
