"""Converts a TorchScript model by recording one run of it, where PyTorch's exporter cannot follow its code.

Attention layers need this. The result holds for the example's shapes only.
"""

from collections.abc import Sequence
from typing import Any

import exported
import tidying
import torch
from tensor_files import tensors_in
from torch.fx.experimental.proxy_tensor import make_fx


def copies(tensors: Sequence[Any]) -> list[Any]:
    return [tensor.clone() for tensor in tensors]


def record(module: Any, examples: Sequence[Any]) -> Any:
    """Fails for a model that decides by its tensors' values, as one run would not stand for all."""

    def flat(*given: Any) -> list[Any]:
        return tensors_in(module(*given))

    # Weights that want gradients keep attention off its fused paths, which cannot be exported.
    for weight in module.parameters():
        weight.requires_grad_(weight.is_floating_point())
    # Tracing has already fixed every decision, but it computes sizes as tensors, whose values must be read.
    is_traced = not any(module.inlined_graph.findAllNodes(kind) for kind in ("prim::If", "prim::Loop"))
    with torch.jit.optimized_execution(False):
        recorded = make_fx(flat, pre_dispatch=True, _error_on_data_dependent_ops=not is_traced)(*copies(examples))
        recorded.graph.eliminate_dead_code()
        recorded.recompile()
        others = [torch.rand_like(x) if x.is_floating_point() else torch.zeros_like(x) for x in examples]
        results = []
        for function in (flat, recorded):
            torch.manual_seed(0)
            results.append(function(*copies(others)))
    if not all(torch.allclose(a, b, 1e-3, 1e-4, equal_nan=True) for a, b in zip(*results, strict=True)):
        raise ValueError("what it computes depends on its input's values")
    return recorded


def names_in(recorded: Any, module: Any) -> dict[str, str]:
    """The recording numbers the tensors that it met."""
    own: dict[int, str] = {}
    for name, tensor in module.state_dict(keep_vars=True).items():
        own.setdefault(id(tensor), name)
    met = {node.target: getattr(recorded, node.target) for node in recorded.graph.nodes if node.op == "get_attr"}
    return {number: own[id(tensor)] for number, tensor in met.items() if id(tensor) in own}


def guess_modules(graph: Any, weights: set[str]) -> list[list[str]]:
    """A node is in the module whose weight it reads. Others are in what their neighbours of that kind share."""
    owners = {name: name.split(".")[:-1] for name in weights}
    literals = {""}
    known: list[list[str] | None] = []
    for node in graph.node:
        known.append(next((owners[name] for name in node.input if name in owners), None))
        if all(name in literals for name in node.input):
            literals.update(node.output)
        elif known[-1] is not None and all(name in owners or name in literals for name in node.input):
            owners.update(dict.fromkeys(node.output, known[-1]))
    modules: list[list[str]] = []
    before: list[str] = []
    for index, own in enumerate(known):
        if own is not None:
            shared = [part for depth, part in enumerate(own, 1) if before[:depth] == own[:depth]]
            modules += [shared] * (index - len(modules)) + [own]
            before = own
    return modules + [[]] * (len(known) - len(modules))


def to_onnx(module: Any, examples: Sequence[Any], inputs: Sequence[str], outputs: Sequence[str]) -> Any:
    recorded = record(module, examples)
    names = names_in(recorded, module)
    for node in recorded.graph.nodes:
        # Tracing writes a convolution with cuDNN's settings after its own.
        if node.target is torch.ops.aten._convolution.default:
            node.target, node.args = torch.ops.aten.convolution.default, node.args[:9]
    recorded.recompile()
    program = torch.export.export(recorded, tuple(examples))
    model = exported.convert(program, input_names=list(inputs), output_names=list(outputs))
    tidying.rename(model.graph, lambda name: names.get(name, name))
    tidying.name_nodes(model.graph.node, guess_modules(model.graph, set(names.values())))
    return model
