"""The .pt2 files of torch.export."""

import ast
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from inputs import Hint

KEPT = torch.library.Library("tensorscope", "DEF")


def load(path: Path) -> Any:
    # From a stream, as PyTorch refuses a file whose name does not end in .pt2.
    with path.open("rb") as stream:
        return torch.export.load(stream)


def tensors_of(program: Any) -> dict[str, Any]:
    return dict(program.state_dict)


def parameter_names(program: Any) -> list[str]:
    return list(program.graph_signature.parameters)


def dropout_rates(program: Any) -> dict[str, float]:
    """Of the recurrent modules."""
    aten = torch.ops.aten
    recurrent = (aten.lstm.input, aten.gru.input, aten.rnn_tanh.input, aten.rnn_relu.input)
    names = program.graph_signature.inputs_to_parameters
    calls = [node.args for node in program.graph.nodes if node.target in recurrent]
    return {names.get(args[2][0].name, "").rpartition(".")[0]: args[5] for args in calls}


def serialised(program: Any, extra: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    torch.export.save(program, stream, extra_files={name: content.decode() for name, content in extra.items()})
    return stream.getvalue()


def stand_in(schema: str) -> Any:
    """An operator of our own that gives a tensor like its first argument. The exporter cannot take it apart."""
    name = KEPT.define(schema)
    KEPT.impl(name, lambda x, *_: torch.empty_like(x), "CompositeExplicitAutograd")
    return getattr(torch.ops.tensorscope, name).default


def keep_training_layers(program: Any) -> dict[Any, Callable[..., Any]]:
    """Replaces Dropout, which the exporter would leave out, and BatchNorm, of which it would lose the settings.

    Gives the ONNX for the replacements.
    """
    from onnxscript import opset18 as op

    def dropout(x: Any, ratio: float, training: bool) -> Any:
        flag = op.Cast(op.Constant(value_int=int(training)), to=9)
        return op.Dropout(x, op.Constant(value_float=ratio), flag)[0]

    def channel_dropout(x: Any, ratio: float, training: bool) -> Any:
        sizes = op.Concat(op.Shape(x, end=2), op.Constant(value_ints=[1] * (len(x.shape) - 2)), axis=0)
        return op.Mul(x, dropout(op.Expand(op.CastLike(op.Constant(value_float=1.0), x), sizes), ratio, training))

    def batch_norm(
        x: Any, scale: Any, bias: Any, mean: Any, variance: Any, training: bool, momentum: float, epsilon: float
    ) -> Any:
        def filled(value: float) -> Any:
            return op.CastLike(op.Constant(value_floats=[value] * mean.shape[0]), x)

        scale, bias = filled(1.0) if scale is None else scale, filled(0.0) if bias is None else bias
        settings = {"momentum": 1 - momentum, "epsilon": epsilon, "training_mode": training}
        result = op.BatchNormalization(x, scale, bias, mean, variance, **settings)
        return result[0] if isinstance(result, Sequence) else result

    plain = stand_in("dropout(Tensor x, float ratio, bool training) -> Tensor")
    by_channel = stand_in("channel_dropout(Tensor x, float ratio, bool training) -> Tensor")
    normalising = stand_in(
        "batch_norm(Tensor x, Tensor? scale, Tensor? bias, Tensor mean, Tensor variance, bool training, "
        "float momentum, float epsilon) -> Tensor"
    )
    aten = torch.ops.aten
    replacements = {
        **dict.fromkeys([aten.dropout.default, aten.dropout_.default], plain),
        **dict.fromkeys([aten.feature_dropout.default, aten.feature_dropout_.default], by_channel),
    }
    for node in program.graph.nodes:
        if node.op == "call_function" and node.target in replacements and len(node.args) == 3:
            node.target = replacements[node.target]
        elif node.target is aten.batch_norm.default and len(node.args) == 9 and node.args[3] is not None:
            node.target, node.args = normalising, node.args[:8]
    program.graph_module.recompile()
    return {plain: dropout, by_channel: channel_dropout, normalising: batch_norm}


def convert(program: Any, **names: Any) -> Any:
    table = keep_training_layers(program)
    # The optimiser would fold BatchNorm away, and rename and merge weights.
    options = {"dynamo": True, "optimize": False, "verbose": False, "custom_translation_table": table}
    return torch.onnx.export(program, **options, **names).model_proto


def modules_of(node: Any) -> list[str]:
    scopes = [entry.value for entry in node.metadata_props if entry.key == "pkg.torch.onnx.name_scopes"]
    paths = ast.literal_eval(scopes[0])[:-1] if scopes else []
    return [part for part in paths[-1].split(".") if part] if paths else []


def to_onnx(program: Any, _path: Path, _hints: Sequence[Hint], _any_batch: bool) -> Any:
    """The file says which shapes it takes, so no hints are needed."""
    import dropouts
    import tidying

    rates = dropout_rates(program)
    model = convert(program)
    nodes = list(tidying.nodes_in(model.graph))
    tidying.name_nodes(nodes, list(map(modules_of, nodes)))
    dropouts.restore(model.graph, rates)
    return model
