"""Calls of single operators from PyTorch's own test database, with what PyTorch gives for them."""

import random
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import torch
from torch.utils import _pytree as pytree

MOST_ELEMENTS = 3000
# PyTorch itself has no one answer for these: they draw numbers, leave memory as it is, or depend on where it lies.
WITHOUT_ONE_ANSWER = [
    "*empty*",
    "resize_*",
    "bernoulli",
    "cauchy",
    "exponential",
    "geometric",
    "log_normal",
    "multinomial",
    "normal*",
    "rand*",
    "uniform",
    "*dropout*",
    "*rrelu",
    "*fractional_max_pool*",
    "*_lowrank",
    "as_strided*partial_views",
    "jiterator*",
    "*max_unpool?d",
    "put",
]


@dataclass
class Sample:
    name: str
    function: object
    arguments: object
    seeds: dict = field(default_factory=dict)
    # By ("output" or "gradient", position): PyTorch's result, and how far that is from its own in float64.
    answers: dict = field(default_factory=dict)
    rounding: dict = field(default_factory=dict)

    def tensors(self):
        return [leaf for leaf in pytree.tree_leaves(self.arguments) if torch.is_tensor(leaf)]

    def __call__(self, tensors):
        remaining = iter(tensors)
        args, kwargs = pytree.tree_map_only(torch.Tensor, lambda _: next(remaining).clone(), self.arguments)
        return [leaf for leaf in pytree.tree_leaves(self.function(*args, **kwargs)) if torch.is_tensor(leaf)]

    def results(self, widens):
        inputs = [x.detach().double() if widens and x.is_floating_point() else x.detach() for x in self.tensors()]
        inputs = [x.contiguous().requires_grad_(y.requires_grad) for x, y in zip(inputs, self.tensors(), strict=True)]
        outputs = self(inputs)
        self.seeds = self.seeds or {i: torch.randn_like(y) for i, y in enumerate(outputs) if y.requires_grad}
        results = {("output", i): y.detach() for i, y in enumerate(outputs)}
        if self.seeds:
            variables = {("gradient", i): x for i, x in enumerate(inputs) if x.requires_grad}
            total = sum((outputs[i] * seed).sum() for i, seed in self.seeds.items())
            found = torch.autograd.grad(total, [*variables.values()], materialize_grads=True)
            results |= {key: gradient.to_dense() for key, gradient in zip(variables, found, strict=True)}
        return results

    def answer(self):
        self.answers = self.results(widens=False)
        with suppress(RuntimeError, ValueError):
            for key, exact in self.results(widens=True).items():
                if exact.dtype == torch.float64 and exact.numel() and exact.shape == self.answers[key].shape:
                    self.rounding[key] = float((exact - self.answers[key]).abs().nan_to_num(0, 0).max())


def is_plain(tensor):
    is_known = not tensor.is_complex() and tensor.dtype != torch.bfloat16
    return is_known and tensor.layout == torch.strided and tensor.numel() <= MOST_ELEMENTS


def sample_of(name, entry, given, rounds):
    """None where PyTorch refuses it, or no array could hold it."""
    sample = Sample(name, entry, ((given.input, *given.args), given.kwargs))
    if not all(map(is_plain, sample.tensors())):
        return None
    if rounds:
        whole = lambda x: (x.detach() * 4 / 9).round().add(0.0).requires_grad_() if x.requires_grad else x  # noqa: E731
        sample.arguments = pytree.tree_map_only(torch.Tensor, whole, sample.arguments)
    try:
        sample.answer()
    except (RuntimeError, ValueError, IndexError, AssertionError):
        return None
    return sample if sample.answers and all(map(is_plain, sample.answers.values())) else None


def drawn(dtype, count, seed=0, rounds=False, only=("*",)):
    """Up to `count` of each entry. If it `rounds`, the values are whole numbers, which land on kinks and ties."""
    from torch.testing._internal.common_methods_invocations import op_db

    for entry in op_db:
        matches = lambda globs, name=entry.full_name: any(fnmatchcase(name, glob) for glob in globs)  # noqa: E731
        if dtype not in entry.supported_dtypes("cpu") or matches(WITHOUT_ONE_ANSWER) or not matches(only):
            continue
        torch.manual_seed(number := zlib.crc32(f"{seed} {entry.full_name}".encode()))
        random.seed(number)
        learns = entry.supports_autograd and dtype.is_floating_point
        candidates = list(enumerate(entry.sample_inputs("cpu", dtype, requires_grad=learns, set_seed=False)))
        for index, given in random.sample(candidates, min(count, len(candidates))):
            if sample := sample_of(f"{entry.full_name} {index}", entry, given, rounds):
                yield sample
