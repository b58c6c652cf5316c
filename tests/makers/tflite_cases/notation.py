"""Writes .tflite files through LiteRT's own schema, and runs them on its reference kernels."""

import dataclasses
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

random = np.random.default_rng(21)


@dataclasses.dataclass(eq=False)
class Tensor:
    """An input if it has values, unless it is stored; else a result, a state or an intermediate."""

    dtype: str
    values: Any = None
    scale: Any = None
    zero: int = 0
    axis: int = 0
    stored: bool = False
    state: tuple[int, ...] | None = None
    sparsity: Any = None
    raw: bytes | None = None


def floats(*shape: int, low: float = -2.0, high: float = 2.0) -> Tensor:
    return Tensor("float32", random.uniform(low, high, shape).round(2).astype("float32"))


def given(values: Any, dtype: str = "int32") -> Tensor:
    return Tensor(dtype, np.array(values, dtype))


def stored(tensor: Any, dtype: str = "int32") -> Tensor:
    return dataclasses.replace(tensor if isinstance(tensor, Tensor) else given(tensor, dtype), stored=True)


def result(dtype: str = "float32", span: float = 4.0, zero: int | None = None) -> Tensor:
    """Quantised, if it is of 8 or 16 bits, over about so wide a range."""
    if dtype not in ("int8", "uint8", "int16"):
        return Tensor(dtype)
    if zero is None:
        zero = 0 if dtype == "int16" else int(random.integers(-40, 40)) + (128 if dtype == "uint8" else 0)
    return Tensor(dtype, scale=span * random.uniform(0.8, 1.2) / 256 ** np.dtype(dtype).itemsize, zero=zero)


def data(dtype: str, *shape: int, span: float = 4.0, zero: int | None = None) -> Tensor:
    if dtype == "float32":
        return floats(*shape, low=-span / 2, high=span / 2)
    limits = np.iinfo(dtype)
    values = random.integers(limits.min, limits.max, shape, endpoint=True).astype(dtype)
    return dataclasses.replace(result(dtype, span, zero), values=values)


def like(tensor: Tensor, *shape: int) -> Tensor:
    """With the same scale: a result or, with a shape, an input."""
    values = data(tensor.dtype, *shape).values if shape else None
    return dataclasses.replace(tensor, values=values, stored=False)


def weight(dtype: str, *shape: int, axis: int | None = None) -> Tensor:
    """For activations of this type; with an axis, it has a scale for each position along that."""
    if dtype in ("float32", "uint8"):
        return stored(data(dtype, *shape, span=1))
    scale = random.uniform(0.002, 0.005, shape[axis] if axis is not None else 1).astype("float32")
    return Tensor("int8", random.integers(-127, 128, shape).astype("int8"), scale, 0, axis or 0, stored=True)


def bias(x: Tensor, weights: Tensor, count: int) -> Tensor:
    if x.dtype == "float32":
        return stored(floats(count))
    scale = np.float32(x.scale) * np.float32(weights.scale)
    dtype = "int64" if x.dtype == "int16" else "int32"
    return Tensor(dtype, (random.uniform(-1, 1, count) / scale).astype(dtype), scale, stored=True)


def options(table: str, **fields: Any) -> Any:
    made = getattr(schema, table + "OptionsT")()
    for name, value in fields.items():
        if not hasattr(made, name):
            raise AttributeError(name)
        setattr(made, name, value)
    return made


@dataclasses.dataclass
class Operator:
    name: str
    inputs: list[Any]
    outputs: list[Any]
    options: Any = None
    intermediates: Any = ()


@dataclasses.dataclass
class Subgraph:
    operators: list[Operator]
    inputs: list[Any]
    outputs: list[Any]
    signature: str = ""


def alone(operator: Operator) -> list[Subgraph]:
    inputs = [each for each in operator.inputs if each and each.values is not None and not each.stored]
    return [Subgraph([operator], inputs, operator.outputs)]


def tensor_entry(tensor: Tensor, name: str, buffers: list[Any]) -> Any:
    entry = schema.TensorT(name=name, type=getattr(schema.TensorType, tensor.dtype.upper()))
    entry.shape = list(tensor.state or (() if tensor.values is None else tensor.values.shape))
    entry.isVariable, entry.sparsity = tensor.state is not None, tensor.sparsity
    if tensor.stored:
        entry.buffer = len(buffers)
        buffers.append(schema.BufferT(data=np.frombuffer(tensor.raw or tensor.values.tobytes(), "uint8")))
    if tensor.scale is not None:
        scales = np.atleast_1d(np.float32(tensor.scale))
        entry.quantization = schema.QuantizationParametersT(
            scale=scales, zeroPoint=[tensor.zero] * len(scales), quantizedDimension=tensor.axis
        )
    return entry


def operator_entry(operator: Operator, number: Any, codes: list[Any]) -> Any:
    code = getattr(schema.BuiltinOperator, operator.name, schema.BuiltinOperator.CUSTOM)
    custom = operator.name if code == schema.BuiltinOperator.CUSTOM else None
    codes.append(schema.OperatorCodeT(min(code, 127), custom, 2 if operator.name == "BROADCAST_TO" else 1, code))
    entry = schema.OperatorT(len(codes) - 1, number(operator.inputs), number(operator.outputs))
    entry.intermediates = number(operator.intermediates)
    table = type(operator.options).__name__.removesuffix("T")
    if isinstance(operator.options, bytes):
        entry.customOptions = list(operator.options)
    elif hasattr(schema.BuiltinOptions, table):
        entry.builtinOptionsType, entry.builtinOptions = getattr(schema.BuiltinOptions, table), operator.options
    elif operator.options:
        entry.builtinOptions2Type, entry.builtinOptions2 = getattr(schema.BuiltinOptions2, table), operator.options
    return entry


def model_of(subgraphs: list[Subgraph]) -> Any:
    model = schema.ModelT(3, [], [], buffers=[schema.BufferT()], signatureDefs=[], metadata=[])
    for index, subgraph in enumerate(subgraphs):
        numbers: dict[Tensor, int] = {}

        def number(tensors: Any, numbers: dict[Tensor, int] = numbers) -> list[int]:
            return [-1 if each is None else numbers.setdefault(each, len(numbers)) for each in tensors]

        entry = schema.SubGraphT(inputs=number(subgraph.inputs), outputs=number(subgraph.outputs))
        entry.operators = [operator_entry(each, number, model.operatorCodes) for each in subgraph.operators]
        entry.tensors = [tensor_entry(each, f"t{index}_{at}", model.buffers) for each, at in numbers.items()]
        model.subgraphs.append(entry)
        if subgraph.signature:
            sides = ([schema.TensorMapT(f"v{at}", at) for at in side] for side in (entry.inputs, entry.outputs))
            model.signatureDefs.append(schema.SignatureDefT(*sides, subgraph.signature, index))
    return model


def packed(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def answers(content: bytes, inputs: Any, kernels: Any = OpResolverType.BUILTIN_REF) -> dict[str, Any]:
    """The outputs by name, for inputs in order. A complex one gets an axis for its parts."""
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=kernels)
    for details, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.resize_tensor_input(details["index"], array.shape)
    interpreter.allocate_tensors()
    for details, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], array)
    interpreter.invoke()
    return {each["name"]: in_parts(interpreter.get_tensor(each["index"])) for each in interpreter.get_output_details()}


def in_parts(array: Any) -> Any:
    return np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else np.asarray(array)
