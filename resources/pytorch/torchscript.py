"""TorchScript files, traced or scripted."""

import contextlib
import importlib.util
import inspect
import io
import itertools
import pickle
import shlex
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import inputs
import torch
from reports import RefusalError, cause_of, report_stage
from tensor_files import tensors_in

# Recent versions of PyTorch have these only here, and no longer as torch.jit.load and torch.jit.save.
from torch.jit import _recursive, _serialization
from torch.utils._python_dispatch import TorchDispatchMode

OPSETS = (17, 20)
MOST_TRIALS = 27
INNER = "tensorscope_inner"
RECURRENT = ("aten::lstm", "aten::gru", "aten::rnn_tanh", "aten::rnn_relu")


def load(path: Path) -> Any:
    return _serialization.load(str(path), map_location="cpu")


def tensors_of(module: Any) -> dict[str, Any]:
    return dict(module.state_dict())


def parameter_names(module: Any) -> list[str]:
    return [name for name, _ in module.named_parameters(remove_duplicate=False)]


def dropout_rates(module: Any) -> dict[str, float]:
    """Of the attention and recurrent modules. Tracing keeps only the latter's, as an argument."""
    rates = {}
    for path, each in module.named_modules():
        if isinstance(rate := getattr(each, "dropout", None), float):
            rates[path] = rate
        elif each._c._has_method("forward"):
            for node in each.graph.nodes():
                if node.kind() in RECURRENT and isinstance(rate := node.inputsAt(5).toIValue(), float):
                    rates[path] = rate
    return rates


class DrawCounter(TorchDispatchMode):  # type: ignore[misc]
    draws = 0

    def __torch_dispatch__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.draws += function.__name__.startswith(("bernoulli", "native_dropout", "normal", "rand", "uniform"))
        return function(*args, **(kwargs or {}))


def draws_in_training(module: Any, examples: Sequence[Any]) -> int:
    """Up to where it fails, as BatchNorm does on one value."""
    counter = DrawCounter()
    with contextlib.suppress(Exception), counter:
        run_aside(module.train(), examples)
    module.eval()
    return counter.draws


def serialised(module: Any, extra: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    _serialization.save(module, stream, _extra_files=extra)
    return stream.getvalue()


class ShapeReader(pickle.Unpickler):
    """Reads the example inputs that tracing recorded, as tensors without values."""

    def find_class(self, module: str, name: str) -> Any:
        if name == "_rebuild_tensor_v2":
            return lambda dtype, _offset, shape, *_: torch.empty(shape, dtype=dtype, device="meta")
        if name.endswith("Storage"):
            return getattr(torch, name).dtype
        return lambda first=None, *_: first

    def persistent_load(self, storage: Any) -> Any:
        return storage[1]


def traced_inputs(path: Path) -> list[Any]:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith("/traced_inputs.pkl"):
                return list(ShapeReader(io.BytesIO(archive.read(name))).load().get("forward", []))
    return []


def input_names(module: Any) -> list[str]:
    """The arguments of forward() that have no default."""
    if not module._c._has_method("forward"):
        raise RefusalError("it has no forward method; script or trace a module that has one")
    needed = [argument for argument in module.forward.schema.arguments[1:] if not argument.has_default_value()]
    for argument in needed:
        if str(argument.type) not in ("Tensor", "Optional[Tensor]"):
            raise RefusalError(
                f"its argument {argument.name} is a {argument.type}; wrap it in a module that takes only tensors"
            )
    return [argument.name for argument in needed]


def without_defaults(module: Any, names: Sequence[str]) -> Any:
    """The exporter wants every argument, and only tensors. So a module with others is called by one without."""
    if len(module.forward.schema.arguments) == 1 + len(names):
        return module
    outer = torch.nn.Module()
    outer.add_module(INNER, module)
    outer = _recursive.create_script_module(outer, lambda _: [], share_types=False)
    outer.define(f"def forward(self, {', '.join(names)}):\n    return self.{INNER}({', '.join(names)})\n")
    return outer.eval()


def run_aside(module: Any, examples: Sequence[Any]) -> Any:
    """Leaves the buffers as they were, which a model that was traced while training would not."""
    before = [(buffer, buffer.clone()) for buffer in module.buffers()]
    try:
        with torch.jit.optimized_execution(False):
            return module(*[example.clone() for example in examples])
    finally:
        with torch.no_grad():
            for buffer, values in before:
                buffer.copy_(values)


def example_inputs(module: Any, path: Path, names: Sequence[str], hints: Sequence[inputs.Hint]) -> list[Any]:
    stored = {name: x for name, x in zip(names, traced_inputs(path), strict=False) if torch.is_tensor(x)}
    shapes = inputs.shapes_for(names, stored, hints, inputs.likely_shape(dict(module.named_parameters())))
    floating = next((p.dtype for p in module.parameters() if p.is_floating_point()), torch.float32)
    choices = [inputs.likely_dtypes(name, names, stored.get(name), hints, floating) for name in names]
    failures = []
    for dtypes in itertools.islice(itertools.product(*choices), MOST_TRIALS):
        examples = [torch.ones(shapes[name], dtype=dtype) for name, dtype in zip(names, dtypes, strict=True)]
        try:
            run_aside(module, examples)
        except Exception as error:
            failures.append(cause_of(error))
        else:
            return examples
    asked = [{"name": name, "shape": "x".join(map(str, shape))} for name, shape in shapes.items()]
    given = " and ".join(f"{each['name']} of {each['shape'].replace('x', '×')}" for each in asked)
    raise RefusalError(f"it does not run on {given}: {failures[0]}", asked)


def takes_any_batch(module: Any, examples: Sequence[Any]) -> bool:
    try:
        batch = len(examples[0]) + 1
        larger = [example.new_ones(batch, *example.shape[1:]) for example in examples]
        return all(len(result) == batch for result in tensors_in(run_aside(module, larger)))
    except Exception:
        return False


def dropout(graph: Any, x: Any, ratio: Any, training: Any) -> Any:
    """The exporter's own rule leaves Dropout out of a model in eval mode."""
    return graph.op("Dropout", x, ratio, training).setType(x.type())


def channel_dropout(graph: Any, x: Any, ratio: Any, training: Any) -> Any:
    def integers(*values: int) -> Any:
        return graph.op("Constant", value_t=torch.tensor(values, dtype=torch.int64))

    # The mask has x's first two sizes and then ones.
    if (rank := x.type().dim()) is not None:
        ones = integers(*[1] * (rank - 2))
    else:
        count = graph.op("Shape", graph.op("Shape", x, start_i=2))
        ones = graph.op("ConstantOfShape", count, value_t=torch.tensor([1]))
    sizes = graph.op("Concat", graph.op("Shape", x, end_i=2), ones, axis_i=0)
    mask = graph.op("ConstantOfShape", sizes, value_t=torch.ones(1, dtype=x.type().dtype() or torch.float32))
    return graph.op("Mul", x, graph.op("Dropout", mask, ratio, training)).setType(x.type())


def export(module: Any, examples: Sequence[Any], opset: int, **names: Any) -> bytes:
    torch.onnx.register_custom_op_symbolic("aten::dropout", dropout, opset)
    torch.onnx.register_custom_op_symbolic("aten::feature_dropout", channel_dropout, opset)
    legacy = {"dynamo": False} if "dynamo" in inspect.signature(torch.onnx.export).parameters else {}
    stream = io.BytesIO()
    torch.onnx.export(
        module,
        tuple(examples),
        stream,
        opset_version=opset,
        # Folding would merge BatchNorm into convolutions, and weights that are not inputs are merged if equal.
        do_constant_folding=False,
        keep_initializers_as_inputs=True,
        **names,
        **legacy,
    )
    return stream.getvalue()


def by_recording(module: Any, examples: Sequence[Any], names: Sequence[str], outputs: Sequence[str], cause: str) -> Any:
    if importlib.util.find_spec("onnxscript") is None:
        advice = f"there is another way, for which run `{shlex.quote(sys.executable)} -m pip install onnxscript`"
        raise RefusalError(f"PyTorch cannot convert it: {cause}; {advice}")
    report_stage("Recording a run", 0.6)
    try:
        import recording

        return recording.to_onnx(module, examples, names, outputs)
    except Exception as error:
        raise RefusalError(f"PyTorch cannot convert it: {cause}; nor record a run: {cause_of(error)}") from None


def to_onnx(module: Any, path: Path, hints: Sequence[inputs.Hint], any_batch: bool) -> Any:
    import dropouts
    import onnx
    import tidying

    module.eval()
    names = input_names(module)
    outer = without_defaults(module, names)
    examples = example_inputs(module, path, names, hints)
    result = run_aside(module, examples)
    outputs = ["output", *(f"output_{index}" for index in range(1, len(tensors_in(result))))]
    if isinstance(result, dict) and len(result) == len(outputs) and not {*result} & {*names, *tensors_of(module)}:
        outputs = list(map(str, result))
    batched = {name: {0: "batch"} for name in names} if any_batch and takes_any_batch(module, examples) else None
    # The exporter runs the model, which moves the statistics of one that was traced while training.
    buffers = {name: buffer.clone() for name, buffer in module.named_buffers()}
    failures = []
    for axes, opset in itertools.product([batched, None] if batched else [None], OPSETS):
        try:
            content = export(outer, examples, opset, input_names=names, output_names=outputs, dynamic_axes=axes)
        except Exception as error:
            failures.append(error)
        else:
            model = onnx.load_from_string(content)
            tidying.rename(model.graph, lambda name: name.replace(f"/{INNER}/", "/").removeprefix(f"{INNER}."))
            tidying.restore_parameters(model, dict(module.named_parameters()))
            break
    else:
        model = by_recording(module, examples, names, outputs, cause_of(failures[0]))
    tidying.restore_tensors(model, buffers)
    dropouts.restore(model.graph, dropout_rates(module))
    dropouts.note_lost(model, draws_in_training(module, examples))
    return model
