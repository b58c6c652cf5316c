"""Makes an exporter's unoptimised graph fit to look at, without touching a weight or a layer that reads one."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import onnx
from onnx import helper, numpy_helper
from reports import RefusalError
from tensor_files import bytes_of, plain

PARAMETERS_KEY = "tensorscope.parameters"
LARGEST_FILE = 2**31 - 1
LARGEST_FOLDED = 4096
# What exporters spell lists of sizes and axes with.
FOLDED = {
    *("Abs", "Add", "Cast", "CastLike", "Concat", "ConstantOfShape", "Equal", "Gather", "Identity", "Mul", "Neg"),
    *("Reshape", "Shape", "Size", "Slice", "Sqrt", "Squeeze", "Sub", "Transpose", "Unsqueeze", "Where"),
}


def bodies_of(node: Any) -> list[Any]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def nodes_in(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for body in bodies_of(node):
            yield from nodes_in(body)


def reads_of(node: Any) -> set[str]:
    names = set(node.input)
    for body in bodies_of(node):
        names.update(output.name for output in body.output)
        names.update(*map(reads_of, body.node))
    return names


def keep_only(entries: Any, names: set[str]) -> None:
    for index in reversed(range(len(entries))):
        if entries[index].name not in names:
            del entries[index]


def rename(graph: Any, new_name: Callable[[str], str]) -> None:
    for entry in [*graph.input, *graph.output, *graph.initializer, *graph.value_info, *graph.node]:
        entry.name = new_name(entry.name)
    for node in graph.node:
        node.input[:] = list(map(new_name, node.input))
        node.output[:] = list(map(new_name, node.output))
        for body in bodies_of(node):
            rename(body, new_name)


def restore_tensors(model: Any, tensors: Mapping[str, Any]) -> None:
    for initializer in model.graph.initializer:
        if initializer.name in tensors and initializer.raw_data:
            initializer.raw_data = bytes_of(plain(tensors[initializer.name]))


def restore_parameters(model: Any, parameters: Mapping[str, Any]) -> None:
    """Finds again the weights that a script keeps in lists, as recurrent layers do, and that became literals."""
    graph = model.graph
    stored = {initializer.name for initializer in graph.initializer}
    lost = defaultdict(list)
    for name, tensor in parameters.items():
        if name not in stored:
            lost[tuple(tensor.shape), bytes_of(plain(tensor))].append(name)
    found = {}
    for node in nodes_in(graph) if lost else []:
        if node.op_type == "Constant" and node.attribute[0].HasField("t"):
            literal = node.attribute[0].t
            if names := lost.get((tuple(literal.dims), literal.raw_data)):
                name = found[node.output[0]] = names.pop(0) if len(names) > 1 else names[0]
                node.output[0] += " (literal)"
                if name not in stored:
                    stored.add(name)
                    graph.initializer.append(literal)
                    graph.initializer[-1].name = name
    rename(graph, lambda name: found.get(name, name))


def name_nodes(nodes: Sequence[Any], modules: Sequence[Sequence[str]]) -> None:
    """Names nodes as the TorchScript exporter does, "/features/0/Conv", where torch.export only numbers them."""
    counts: Counter[str] = Counter()
    for node, path in zip(nodes, modules, strict=True):
        name = "/".join(["", *path, node.op_type])
        node.name = f"{name}_{counts[name]}" if counts[name] else name
        counts[name] += 1
        # The rest is stack traces, with the paths of whoever made the file.
        node.ClearField("metadata_props")


def fold_literals(model: Any) -> None:
    from onnx.reference import ReferenceEvaluator

    opsets = {entry.domain: entry.version for entry in model.opset_import}
    known: dict[str, Any] = {}
    for node in model.graph.node:
        is_literal = node.op_type == "Constant" and node.ByteSize() < 16 * LARGEST_FOLDED
        if node.domain or not (is_literal or node.op_type in FOLDED) or not all(name in known for name in node.input):
            continue
        if node.op_type == "ConstantOfShape" and math.prod(known[node.input[0]].tolist()) > LARGEST_FOLDED:
            continue
        try:
            (value,) = ReferenceEvaluator(node, opsets=opsets).run(None, {name: known[name] for name in node.input})
            literal = numpy_helper.from_array(value)
        except Exception:
            # The node is right as it stands.
            continue
        if value.size <= LARGEST_FOLDED:
            known[node.output[0]] = value
            node.CopyFrom(helper.make_node("Constant", [], node.output, node.name, value=literal))


def drop_unused(graph: Any) -> None:
    needed = {output.name for output in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed |= reads_of(graph.node[index]) - {""}
    keep_only(graph.initializer, needed)
    keep_only(graph.value_info, needed)


def tidy(model: Any, state: Sequence[str], parameters: Sequence[str]) -> None:
    """Afterwards the initializers are entries of the state_dict, and the metadata says which are parameters."""
    graph = model.graph
    keep_only(graph.input, {each.name for each in graph.input} - {each.name for each in graph.initializer})
    stored = set(state)
    for tensor in graph.initializer:
        if tensor.name not in stored:
            graph.node.insert(0, helper.make_node("Constant", [], [tensor.name], tensor.name, value=tensor))
    keep_only(graph.initializer, stored)
    fold_literals(model)
    drop_unused(graph)
    if parameters:
        model.metadata_props.add(key=PARAMETERS_KEY, value="\n".join(parameters))


def serialised(model: onnx.ModelProto) -> bytes:
    if sum(len(tensor.raw_data) for tensor in model.graph.initializer) > LARGEST_FILE:
        raise RefusalError("its weights are more than 2 GiB; export it to ONNX with external data, and open that")
    return bytes(model.SerializeToString())
