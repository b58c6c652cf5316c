"""Records a whole program, with its training loops, while autograd works as it always does.

The recorder sits below autograd, where operators are still whole, and lets each of them run through it.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import torch
from torch.nn.modules import module as modules
from torch.utils._python_dispatch import _disable_current_modes, _get_current_dispatch_mode_stack
from torch.utils.weak import WeakIdKeyDictionary

from tensorscope import custom_functions, draws
from tensorscope.assignments import FILE
from tensorscope.graph import Name, meta_of
from tensorscope.origins import TORCH
from tensorscope.recorder import Recorder, tensors_in
from tensorscope.trace_graph import Moment, Scope, Step, Traced, spent_in, steps_for

LONGEST_TRACE = 50_000
# A leaf's values count as an operation for so many bytes, and the trace is cut back after so many operations.
BYTES_PER_OPERATION, OPERATIONS_BETWEEN_CUTS = 8192, 5000
# A leaf of up to so many elements is compared at each use, as NumPy and BatchNorm write without a sign.
LARGEST_WATCHED = 1 << 16
AUTOGRAD = ("AutogradFunctionality", "AutogradOther", "AutogradNestedTensor", "ADInplaceOrView")
# Where PyTorch computes what is no part of a model.
CHORE_FILES = tuple(TORCH + each for each in ("optim/", "nn/init.py", "nn/utils/clip_grad.py", "utils/data/", "amp/"))
CHORE_FILES += (TORCH + "distributions/constraints.py",)
CHORES = ("_apply", "state_dict", "load_state_dict", "reset_parameters", "__deepcopy__", "__format__", "__array__")
# The numbers among these operators' arguments become tensors, so that boxes and cards can show them.
LITERALS = {"add", "sub", "rsub", "mul", "div", "pow", "where", "masked_fill"}


@contextmanager
def with_autograd(is_on: bool) -> Iterator[None]:
    with ExitStack() as guards:
        for key in () if torch.is_inference_mode_enabled() else AUTOGRAD:
            guards.enter_context(torch._C._SetExcludeDispatchKeyGuard(getattr(torch._C.DispatchKey, key), not is_on))
        yield


@contextmanager
def unrecorded() -> Iterator[None]:
    with _disable_current_modes(), with_autograd(True):
        yield


def memory_of(tensor: Any) -> int:
    return int(tensor.untyped_storage()._cdata)


def is_plain(tensor: Any) -> bool:
    is_wrapper = torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    return tensor.layout == torch.strided and not (tensor.is_nested or tensor.is_quantized or is_wrapper)


def has_changed(tensor: Any, before: Any) -> bool:
    if tensor.numel() > LARGEST_WATCHED or before.equal(now := tensor.cpu()):
        return False
    return now.shape != before.shape or not ((now == before) | (now.isnan() & before.isnan())).all()


class Tracer(Recorder):
    """A tensor that no recorded operator has made is a leaf, with the values that it has when it is read."""

    def __init__(self, operators: frozenset[str]) -> None:
        super().__init__(operators, keeps_values=True)
        self.latest: dict[int, Moment] = {}  # By line.
        self.types: dict[int, tuple[Any, Any]] = {}
        self.loss: Moment | None = None
        self.line_of_backward = 0
        self.has_changed_gradient = False
        self._time = self._load = 0
        self._lines: list[int] = []
        self._site: Any = None
        self._calls: list[tuple[str, Scope]] = [("", ())]
        self._paths: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
        self._owners: WeakKeyDictionary[Any, WeakSet[Traced]] = WeakKeyDictionary()  # By storage.
        self._known = WeakIdKeyDictionary()  # What a tensor's leaf is to be like.
        self._written: WeakSet[Traced] = WeakSet()  # The owners that a node has written to.
        self._depth = 0
        self._records_all = False

    @contextmanager
    def tracing(self) -> Iterator[None]:
        """It changes PyTorch for good, as the process ends with the program."""
        torch.backends.mha.set_fastpath_enabled(False)
        torch.autograd.backward = self._differentiating(torch.autograd.backward, "tensors", "grad_tensors", 1)
        torch.autograd.grad = self._differentiating(torch.autograd.grad, "outputs", "grad_outputs", 2)
        register = torch.Tensor.register_hook
        torch.Tensor.register_hook = lambda tensor, hook: register(tensor, self._watched(hook))
        base = torch.autograd.function._SingleLevelFunction
        base.apply = classmethod(lambda function, *args, **kwargs: self._applied(function, args, kwargs))
        try:
            with (
                modules.register_module_forward_pre_hook(self._enter),
                modules.register_module_forward_hook(lambda *_: self._calls.pop() and None, always_call=True),
                with_autograd(False),
                self,
            ):
                yield
        finally:
            del base.apply

    def note_assignment(self, line: int, *pairs: tuple[str, Any]) -> None:
        for variable, value in pairs:
            if isinstance(value, torch.nn.Module) and value not in self._paths:
                self._name_module(variable, value)
            elif isinstance(value, torch.Tensor) and is_plain(value):
                self._name_tensor(line, variable.strip("_") and variable, value)

    def show_unread_variables(self) -> None:
        for tensor, facts in list(self._known.items()):
            if facts.get("lines") and tensor not in self._names and tensor.numel() <= LARGEST_WATCHED:
                self.latest.setdefault(facts["lines"][0], Moment(self.name_of(tensor), self._time))

    def _is_active(self) -> bool:
        return self in _get_current_dispatch_mode_stack()

    def _name_module(self, variable: str, root: Any) -> None:
        for path, module in root.named_modules(prefix=variable):
            self._paths[module] = path
            for name, tensor in [*module.named_parameters(path, False), *module.named_buffers(path, False)]:
                self._known[tensor] = {"variable": name, "role": "weight"}

    def _name_tensor(self, line: int, variable: str, tensor: Any) -> None:
        self.types[line] = tensor.dtype, tensor.shape
        name = self._names.get(tensor)
        if tensor not in self._known or (line in self._known[tensor].get("lines", ())):
            self._known[tensor] = {"variable": variable, "lines": [line]}
        # A call's result takes the caller's name for it, but a mere second name changes nothing.
        if name is not None and (not name.variable or line in name.lines):
            name.variable = variable
            self._known[tensor] = {"variable": variable, "lines": [line]}
            if not name.role and not self._records_all:
                self.latest[line] = Moment(name, self._time)
        if name is not None and tensor.requires_grad and tensor.is_leaf and not name.role:
            # What it was made of only chose a variable's first values.
            self.latest = {each: moment for each, moment in self.latest.items() if moment.name is not name}

    def _enter(self, module: Any, _args: Any) -> None:
        outer, scope = self._calls[-1]
        if module not in self._paths and next(module.parameters(), None) is not None:
            self._name_module(type(module).__name__, module)
        path = self._paths.get(module, outer)
        self._time += 1
        inner = ((path.removeprefix(outer + "."), self._time),) if path != outer else ()
        self._calls.append((path, scope + inner))

    def _locate(self) -> bool:
        """Notes where the program is. False in one of PyTorch's chores."""
        self._lines, self._site = [], None
        frame: FrameType | None = sys._getframe(2)
        while frame is not None:
            code = frame.f_code
            if code.co_filename == FILE:
                self._site = self._site or (code, frame.f_lasti)
                self._lines += [] if frame.f_lineno in self._lines else [frame.f_lineno]
            elif not self._lines and (code.co_filename.startswith(CHORE_FILES) or code.co_name in CHORES):
                return False
            frame = frame.f_back
        return True

    def _traced(self, tensor: Any, **facts: Any) -> Traced:
        self._time += 1
        name = Traced(f"t{self._time}", meta=meta_of(tensor), time=self._time, memory=memory_of(tensor), **facts)
        self._names[tensor] = name
        if name.base is None:
            self._owners.setdefault(tensor.untyped_storage(), WeakSet()).add(name)
        return name

    def bind(self, stem: str, value: Any, reads: list[Name] | None = None) -> Name:
        shared = (each.owner for each in reads or [] if isinstance(each, Traced) and each.memory == memory_of(value))
        self._load += 1
        return self._traced(
            value, base=next(shared, None), lines=self._lines, site=self._site, scope=self._calls[-1][1]
        )

    def name_of(self, tensor: Any) -> Traced:
        if (known := self._names.get(tensor)) is not None:
            name: Traced = known
            return name
        facts = {"role": "variable" if tensor.dim() or tensor in self._known else "constant", "lines": self._lines[:1]}
        name = self._traced(tensor, **{"is_cut": tensor.grad_fn is not None} | facts | self._known.get(tensor, {}))
        with self.paused():
            name.requires_grad = tensor.requires_grad
            name.values = tensor.detach().to("cpu", copy=True)
        self._load += tensor.numel() * tensor.element_size() // BYTES_PER_OPERATION
        return name

    def hold(self, name: str, kind: str, tensor: Any) -> None:
        self._known[tensor] = {"variable": name, "role": "constant"}

    def keep(self, name: Name, tensor: Any) -> None:
        """The engine computes every value again."""

    def note_decision(self, tensors: list[Any]) -> None:
        """A trace is of one run anyway."""

    def _before_writing(self, tensors: list[Any]) -> None:
        """Leaves have their own copies."""

    def place_of_node(self) -> dict[str, str]:
        """A trace's names carry their own lines and scopes."""
        return {}

    def note(self, target: str, stem: str, given: Mapping[str, Any], results: list[Any], **metadata: str) -> list[Name]:
        result, given = results[0], dict(given)
        if stem in LITERALS and result.dtype in (torch.float32, torch.float64):
            for key in {"self", "other", "exponent", "value"}.intersection(given):
                if isinstance(given[key], int | float):
                    given[key] = torch.tensor(given[key], dtype=result.dtype)
            if stem == "rsub":
                target, given = "torch.ops.aten.sub.Tensor", given | {"self": given["other"], "other": given["self"]}
        before = self._names.get(result)
        names = super().note(target, stem, given, results, **metadata)
        made = self._names[result]
        if before is not None and made.base is None:
            made.base = before.owner
        for line in () if self._records_all or stem == "detach" else self._lines:
            self.latest[line] = Moment(made.owner if "writes" in metadata and before.base else made, self._time)
            self.types[line] = result.dtype, result.shape
        return names

    def compute(self, function: Any, *args: Any, **kwargs: Any) -> Any:
        with with_autograd(True):
            return function(*args, **kwargs)

    def _noted(self, function: Any, name: str, given: dict[str, Any], result: Any, writes: bool) -> Any:
        """An operand that is handed back in a list must keep its own name."""
        if isinstance(result, list | tuple) and not writes:
            operands = {id(each) for each in tensors_in(given)}
            result = type(result)(self.compute(torch.ops.aten.alias, x) if id(x) in operands else x for x in result)
        return super()._noted(function, name, given, result, writes)

    def _check(self, tensor: Any) -> None:
        """Lets go of a name that no longer stands for a tensor."""
        name = self._names.get(tensor)
        if name is not None and (
            name.owner.is_stale
            or name.memory != memory_of(tensor)
            or (tensor.requires_grad and tensor.is_leaf and not name.role and not tensor._is_view())
        ):
            del self._names[tensor]
        elif name is not None and name.role and name not in self._written and has_changed(tensor, name.values):
            self._forget(tensor)
            del self._names[tensor]
        elif name is not None and name.role and tensor.is_leaf and tensor.requires_grad != name.requires_grad:
            # Only what is made of it from now on counts for its gradient, or does not.
            del self._names[tensor]

    def _forget(self, tensor: Any, but: Traced | None = None) -> None:
        """Whatever lies in a tensor's memory has changed behind the graph."""
        owners = self._owners.get(tensor.untyped_storage(), WeakSet())
        for owner in [each for each in owners if each is not but]:
            owner.is_stale = True
            owners.remove(owner)

    def _only_sets_up(self, target: Any, others: list[Any]) -> bool:
        """Whether a write only gives a leaf other values, as an initialisation or an update does."""
        name = self._names.get(target)
        if name is not None and (not name.owner.role or name.owner in self._written):
            return False
        if not torch.is_grad_enabled():
            return True
        sources = [self._names.get(each) for each in others]
        return not any(each.requires_grad for each in [target, *others]) and (self.loss is not None or not any(sources))

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self._is_paused or function.namespace == "profiler":
            return function(*args, **kwargs)
        called = function._schema.name.partition("::")[2]
        is_chore = not self._locate() or called.startswith("_is_")
        operands = tensors_in((args, kwargs))
        schema = function._schema
        given = dict(zip((each.name for each in schema.arguments), args, strict=False)) | kwargs
        written = tensors_in([given.get(x.name) for x in schema.arguments if x.alias_info and x.alias_info.is_write])
        for tensor in () if is_chore else operands:
            self._check(tensor)
        draws_anew = torch.Tag.nondeterministic_seeded in function.tags and called.rstrip("_") not in draws.WITH_MODES
        makes_leaf = not operands or called.endswith("_like") or called.startswith(("new_", "lift_")) or draws_anew
        sets_up = written and self._only_sets_up(written[0], [x for x in operands if x is not written[0]])
        if is_chore or (not self._records_all and (makes_leaf or sets_up)):
            result = self.compute(function, *args, **kwargs)
            for tensor in written:
                self._forget(tensor)
            if draws_anew and isinstance(result, torch.Tensor) and result.grad_fn is not None:
                self._known[result] = {"is_cut": False}
            return result
        # A leaf must have its values from before the operator.
        self.with_names(operands)
        for tensor in written:
            self._written.add(self.name_of(tensor).owner)
            self._forget(tensor, but=self.name_of(tensor).owner)
        self._depth += 1
        try:
            result = super().__torch_dispatch__(function, types, args, kwargs)
        finally:
            self._depth -= 1
        if len(self.graph.nodes) > 2 * LONGEST_TRACE and self._depth == 0:
            self._cut_back()
        return result

    def _cut_back(self) -> None:
        """Keeps what the lines last made, if that is not too much. Other tensors become leaves if they are read."""
        steps = [Step.of(node) for node in self.graph.nodes]
        spent = spent_in(steps, self.loss)
        self.latest = {line: moment for line, moment in self.latest.items() if moment.name not in spent}
        steps = steps_for(steps, [*self.latest.values(), *filter(None, [self.loss])])
        if len(steps) > LONGEST_TRACE:
            steps, self.latest, self.loss = [], {}, None
        self.graph.nodes = [step.node for step in steps]
        kept = {name for step in steps for name in step.reads + step.results}
        for tensor, name in list(self._names.items()):
            if name not in kept or name.owner in self._written:
                del self._names[tensor]
        self._load = -len(steps)

    def _differentiating(self, original: Callable[..., Any], outputs: str, seeds: str, place: int) -> Any:
        """One of autograd's two entrances, whose arguments have these names, and the seeds that place."""

        def differentiate(*args: Any, **kwargs: Any) -> Any:
            is_traced = self._is_active() and torch._C._functorch.peek_interpreter_stack() is None
            with unrecorded():
                result = original(*args, **kwargs)
            if is_traced and self._locate():
                roots = tensors_in(args[0] if args else kwargs[outputs])
                self._note_loss(roots, tensors_in(args[place] if len(args) > place else kwargs.get(seeds)))
                self._note_gradients(tensors_in(result))
            return result

        return differentiate

    def _note_loss(self, roots: list[Any], seeds: list[Any]) -> None:
        self.line_of_backward = self._lines[0] if self._lines else 0
        with torch.enable_grad():
            terms = [root * seed.detach() for root, seed in zip(roots, seeds, strict=False)] + roots[len(seeds) :]
            total = terms[0] if len(terms) == 1 else sum((each.sum() for each in terms[1:]), terms[0].sum())
        with self.paused():
            self._check(total)
        self.loss = Moment(self.name_of(total), self._time)
        self.loss.name.is_spent = True
        if self._load > OPERATIONS_BETWEEN_CUTS:
            self._cut_back()

    def _note_gradients(self, returned: list[Any]) -> None:
        for gradient in returned:
            self._known[gradient] = {"is_spent": True}
        for tensor, facts in list(self._known.items()):
            if (tensor.is_leaf or tensor.retains_grad) and tensor.grad is not None:
                self._known[tensor.grad] = {"variable": f"{facts.get('variable', '')}.grad", "is_spent": True}

    def _watched(self, hook: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def watch(gradient: Any) -> Any:
            changed = hook(gradient)
            self.has_changed_gradient |= changed is not None and changed is not gradient
            return changed

        return watch

    def _applied(self, function: Any, args: Any, kwargs: Any) -> Any:
        """A custom autograd.Function is recorded in silence, and then runs for autograd."""
        apply = super(torch.autograd.function._SingleLevelFunction, function).apply
        if self._records_all or not self._is_active():
            return apply(*args, **kwargs)
        if function is torch.utils.checkpoint.CheckpointFunction:
            return custom_functions.applied(self, function, args, kwargs)
        with self.paused():
            for tensor in tensors_in(args):
                self._check(tensor)
        self._records_all, self._depth = True, self._depth + 1
        try:
            with redirect_stdout(io.StringIO()), draws.same_numbers([torch.device("cpu")]):
                recorded = custom_functions.applied(self, function, args, kwargs)
        finally:
            self._records_all, self._depth = False, self._depth - 1
        with unrecorded():
            result = apply(*args, **kwargs)
        for stand_in, tensor in zip(tensors_in(recorded), tensors_in(result), strict=True):
            name = self._names[tensor] = self.name_of(stand_in)
            name.memory = memory_of(tensor)
            self.latest |= dict.fromkeys(self._lines, Moment(name, self._time))
        return result
