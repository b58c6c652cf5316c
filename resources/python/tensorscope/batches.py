"""Leaves the size of the batch open, by seeing how the numbers of a graph change with it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorscope.graph import Graph, Json, Name, argument_of, names_in

SIZES = (2, 3, 7)


class UnlikeError(Exception):
    """The graphs differ in more than multiples of the batch."""


class Merger:
    def __init__(self, first_input: Name) -> None:
        self.nodes: list[Json] = []
        self.batch = self.number("torch.ops.aten.sym_size.int", {"self": first_input, "dim": 0}, {})

    def number(self, target: str, given: dict[str, Any], metadata: Json) -> Name:
        name = Name(f"batch size {len(self.nodes)}", "as_sym_int")
        inputs = [{"name": key, "arg": argument_of(value)} for key, value in given.items()]
        self.nodes.append({"target": target, "inputs": inputs, "outputs": [name.argument()], "metadata": metadata})
        return name

    def integer(self, values: Sequence[int], metadata: Json) -> int | Name:
        slope = (values[1] - values[0]) // (SIZES[1] - SIZES[0])
        offset = values[0] - slope * SIZES[0]
        if list(values) != [slope * size + offset for size in SIZES]:
            raise UnlikeError
        if slope == 0:
            return offset
        scaled = self.batch if slope == 1 else self.number("_operator.mul", {"a": self.batch, "b": slope}, metadata)
        return scaled if offset == 0 else self.number("_operator.add", {"a": scaled, "b": offset}, metadata)

    def argument(self, alike: Sequence[Json], metadata: Json) -> Json:
        if all("as_int" in each for each in alike):
            return argument_of(self.integer([each["as_int"] for each in alike], metadata))
        if all("as_ints" in each and len(each["as_ints"]) == len(alike[0]["as_ints"]) for each in alike):
            return argument_of(
                [self.integer(x, metadata) for x in zip(*(each["as_ints"] for each in alike), strict=True)]
            )
        texts = [[name.text for name in names_in(each)] or each for each in alike]
        if texts.count(texts[0]) != len(texts):
            raise UnlikeError
        return alike[0]


def open_sizes(names: Sequence[Name], example: int) -> None:
    metas = [name.meta for name in names if name.meta]
    for axis, sizes in enumerate(zip(*(meta["sizes"] for meta in metas), strict=False)):
        if sizes.count(sizes[0]) != len(sizes):
            is_batch = [size.get("as_int") for size in sizes] == list(SIZES)
            symbol = {
                "expr_str": "Symbol('batch')" if is_batch else "",
                "hint": {"as_int": example} if is_batch else sizes[0],
            }
            metas[0]["sizes"][axis] = {"as_expr": symbol}


def merge_into_first(graphs: Sequence[Graph], example: int) -> None:
    """The graphs were recorded for batches of the SIZES. Raises UnlikeError, after which none can be used."""
    for graph in graphs:
        graph.prune()
    if any(
        [node["target"] for node in graph.nodes] != [node["target"] for node in graphs[0].nodes] for graph in graphs
    ):
        raise UnlikeError
    merger = Merger(graphs[0].inputs[0])
    for nodes in zip(*(graph.nodes for graph in graphs), strict=True):
        for given in zip(*(node["inputs"] for node in nodes), strict=False):
            given[0]["arg"] = merger.argument([each["arg"] for each in given], nodes[0]["metadata"])
        for results in zip(*(names_in(node["outputs"]) for node in nodes), strict=False):
            open_sizes(results, example)
        merger.nodes.append(nodes[0])
    for inputs in zip(*(graph.inputs for graph in graphs), strict=True):
        open_sizes(inputs, example)
    graphs[0].nodes = merger.nodes
