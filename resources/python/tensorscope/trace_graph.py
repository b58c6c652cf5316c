"""The graph of a whole program, which is cut back to what its lines last made."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from tensorscope.graph import Json, Name, names_in

# The calls of modules that something lies in, outermost first: each one's name and number.
Scope = tuple[tuple[str, int], ...]


@dataclass(eq=False)
class Traced(Name):
    """A tensor of a program, with where it comes from."""

    time: int = 0
    variable: str = ""
    lines: list[int] = field(default_factory=list)  # Innermost call first.
    site: tuple[CodeType, int] | None = None  # The instruction that made it.
    scope: Scope = ()
    base: Traced | None = None  # Whose memory it is a view of.
    memory: int = 0  # Its address.
    # A leaf's values, and what it is: a "variable", a "weight" or a "constant".
    values: Any = None
    role: str = ""
    requires_grad: bool = False
    is_stale: bool = False  # Of an owner, whose memory has changed without a node.
    is_spent: bool = False  # A gradient or an earlier loss. What is made of one is shown only for the loss's sake.
    is_cut: bool = False  # A leaf here, through which PyTorch's gradient goes on.

    @property
    def owner(self) -> Traced:
        return self.base or self


@dataclass(frozen=True)
class Moment:
    """A tensor as it was at some time. It may be written to later."""

    name: Traced
    time: int


def traced_in(item: Any) -> list[Traced]:
    return [name for name in names_in(item) if isinstance(name, Traced)]


@dataclass(eq=False)
class Step:
    """A node, with its operands."""

    node: Json
    reads: list[Traced]
    results: list[Traced]

    @classmethod
    def of(cls, node: Json) -> Step:
        return cls(node, traced_in(node["inputs"]), traced_in(node["outputs"]))

    @property
    def written(self) -> Traced | None:
        return self.reads[0].owner if "writes" in self.node["metadata"] else None


def steps_for(steps: list[Step], wanted: Iterable[Moment]) -> list[Step]:
    """Those that made some tensors, or wrote to the memory that they or their operands lie in."""
    waiting = sorted(wanted, key=lambda moment: moment.time)
    needed: set[Traced] = set()
    kept = []
    for step in reversed(steps):
        while waiting and waiting[-1].time >= step.results[0].time:
            name = waiting.pop().name
            needed |= {name, name.owner}
        if step.written in needed or needed.intersection(step.results):
            kept.append(step)
            needed.update(step.reads, (name.owner for name in step.reads))
    return kept[::-1]


def spent_in(steps: list[Step], loss: Moment | None) -> set[Traced]:
    """What is made of a gradient or of an earlier loss, as an update or a running total is."""
    spent: set[Traced] = set()
    for step in steps:
        if any(name in spent or (name.is_spent and not (loss and name is loss.name)) for name in step.reads):
            spent.update(step.results, filter(None, [step.written]))
    return spent
