"""The uses of ONNX's operators whose results record_operator_cases.py records for the tests."""

import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

NAN, INF = math.nan, math.inf


@dataclass(frozen=True)
class Case:
    op: str
    inputs: tuple[np.ndarray | None, ...]
    attributes: dict[str, Any]
    version: int
    outputs: int
    pytorch: Callable[..., torch.Tensor] | None


def case(
    op: str,
    *inputs: np.ndarray | None,
    version: int = 21,
    outputs: int = 1,
    pytorch: Callable[..., torch.Tensor] | None = None,
    **attributes: Any,
) -> Case:
    return Case(op, inputs, attributes, version, outputs, pytorch)


def sample(*shape: int, seed: int = 0) -> np.ndarray:
    """Quarters from -3 to 3, which are short to write and depend only on the arguments."""
    random = np.random.default_rng(zlib.crc32(repr((shape, seed)).encode()))
    return np.asarray(random.integers(-12, 13, shape) / 4, np.float32)


def positive(*shape: int, seed: int = 0) -> np.ndarray:
    return np.abs(sample(*shape, seed=seed)) + np.float32(0.25)


def floats(values: Any) -> np.ndarray:
    return np.array(values, np.float32)


def integers(values: Any, dtype: str = "int64") -> np.ndarray:
    return np.array(values, dtype)


def arithmetic() -> Iterator[Case]:
    line = floats([-20, -2.5, -1, -0.5, 0, 0.25, 1.5, 2.5, 20, NAN])
    for op in ("Abs", "Ceil", "Floor", "Neg", "Round", "Reciprocal", "Sqrt", "Exp", "Log", "Erf", "Relu", "Sigmoid"):
        yield case(op, line)
    for op in ("Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh"):
        yield case(op, line)
    yield from (case(op, integers([-3, 0, 7])) for op in ("Abs", "Neg", "Sign", "BitwiseNot"))
    yield case("Sign", line[:-1])
    special = floats([-INF, -1, NAN, INF])
    yield from (case(op, special) for op in ("IsNaN", "IsInf"))
    yield from (case("IsInf", special, detect_negative=0), case("IsInf", special, detect_positive=0))
    for op in ("Add", "Sub", "Mul", "Div", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"):
        yield case(op, sample(2, 1, 2), floats([[0.5], [-1.25]]))
        yield case(op, integers([-7, 7, 2**40 + 1, 2]), integers([2, -2, 3, 2]))
    yield case("Add", integers([250, 3], "uint8"), integers([10, 4], "uint8"))
    yield case("Mul", floats([300, 0.1]).astype("float16"), floats([300, 3]).astype("float16"))
    truths = integers([[0], [1]], "bool"), integers([0, 1], "bool")
    yield from (case(op, *truths) for op in ("And", "Or", "Xor", "Equal"))
    yield case("Not", truths[0])
    for op in ("BitwiseAnd", "BitwiseOr", "BitwiseXor"):
        yield case(op, integers([12, -5], "int32"), integers([10, 6], "int32"))
    for direction in ("LEFT", "RIGHT"):
        yield case("BitShift", integers([200, 5], "uint8"), integers([1, 2], "uint8"), direction=direction)
    yield from (case("Mod", integers([-7, 7, 7]), integers([3, -3, 3]), fmod=fmod) for fmod in (0, 1))
    yield case("Mod", floats([-7.5, 7.5]), floats([2, -2]), fmod=1)
    yield case("Pow", floats([-2, -2, 0, 4]), floats([3, 0.5, 0, -0.5]))
    yield from (case("Pow", floats([-2, 1.5]), integers(3)), case("Pow", integers([9, 3]), floats([0.5, 2])))
    yield from (case(op, sample(2, 2), sample(2), sample()) for op in ("Max", "Min", "Sum", "Mean"))
    yield from (case(op, floats([NAN, 1]), floats([0, NAN])) for op in ("Max", "Min"))
    yield from (case("Clip", line, floats(-1), floats(2)), case("Clip", line, None, floats(0)))
    yield from (case("Clip", line, floats(0)), case("Clip", line[:-1], version=10, min=0.0, max=6.0))
    yield case("Where", truths[0], sample(2), sample(2, 2))
    yield from (case("Cast", floats([-2.75, 0, 0.1, 300.5]), to=code) for code in (6, 7, 9, 10, 11))
    yield case("CastLike", integers([-1, 257]), integers([0], "uint8"))


def activations() -> Iterator[Case]:
    line = floats([-100, -2.5, -0.5, -0.001, 0, 0.25, 1.5, 4, 100])
    for op in ("Gelu", "HardSwish", "Mish", "Softplus", "Softsign", "Selu", "Shrink", "Dropout"):
        yield case(op, line)
    for op in ("Celu", "Elu", "HardSigmoid", "LeakyRelu", "ThresholdedRelu"):
        yield from (case(op, line), case(op, line, alpha=0.5))
    yield from (case("Gelu", line, approximate="tanh"), case("Shrink", line, bias=0.5, lambd=1.5))
    yield case("Swish", line, version=24, pytorch=torch.nn.functional.silu)
    yield case("PRelu", sample(1, 2, 3), floats([[0.25], [-2]]))
    yield case("Dropout", sample(3), floats(0.5), outputs=2)
    for op in ("Softmax", "LogSoftmax", "Hardmax"):
        yield from (case(op, sample(2, 2, 2), axis=1, version=version) for version in (11, 13))
        yield case(op, floats([[1000, 999, -1000]]))
    yield case("Softmax", floats([[0, -INF, 1]]))


def products() -> Iterator[Case]:
    for a, b in (((2, 3), (3, 2)), ((2, 1, 2, 3), (2, 3, 1)), ((3,), (2, 3, 2)), ((2, 2, 3), (3,)), ((2, 0), (0, 2))):
        yield case("MatMul", sample(*a), sample(*b))
    yield case("MatMul", integers([[1, -2], [3, 4]]), integers([[5], [6]]))
    yield case("Gemm", sample(2, 3), sample(4, 3), sample(4), transB=1)
    yield case("Gemm", sample(3, 2), sample(3, 4), sample(2, 1), transA=1, alpha=0.5, beta=-2.0)
    yield case("Einsum", sample(2, 2, 3), sample(2, 3, 2), equation="bij,bjk->bki")
    yield case("Einsum", sample(2, 3, 3), equation="...ii->...i")
    yield case("Einsum", sample(2, 3), sample(3), sample(4), equation="ij,j,k")
    x, weight = sample(1, 2, 4, 5), sample(2, 2, 2, 3)
    yield case("Conv", x, weight, sample(2), pads=[1, 0, 0, 2], strides=[2, 1])
    yield case("Conv", sample(2, 2, 5), sample(4, 1, 2), group=2, dilations=[2])
    yield case("Conv", sample(1, 1, 3, 3, 3), sample(1, 1, 2, 2, 2))
    yield from (case("Conv", x, weight, auto_pad=mode, strides=[1, 2]) for mode in ("SAME_UPPER", "SAME_LOWER"))
    x = sample(1, 2, 2, 2)
    yield case("ConvTranspose", x, weight, sample(2), strides=[2, 2], pads=[0, 1, 1, 1], output_padding=[1, 0])
    yield case("ConvTranspose", sample(2, 2, 3), sample(2, 2, 2), group=2, dilations=[2])
    for mode in ("SAME_UPPER", "SAME_LOWER"):
        yield case("ConvTranspose", x, weight, auto_pad=mode, strides=[1, 2])
    yield case("ConvTranspose", x, weight, strides=[2, 2], output_shape=[3, 4])


def pools() -> Iterator[Case]:
    x = sample(1, 2, 4, 5)
    for op in ("MaxPool", "AveragePool", "LpPool"):
        yield case(op, x, kernel_shape=[3, 2], strides=[2, 2], pads=[1, 0, 1, 1])
        yield case(op, x, kernel_shape=[3, 2], strides=[2, 2], ceil_mode=1)
        yield case(op, x, kernel_shape=[3, 2], strides=[2, 2], auto_pad="SAME_LOWER")
        yield case(op, sample(2, 1, 6), kernel_shape=[2], dilations=[2])
    yield case("AveragePool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1], count_include_pad=1)
    distinct = (np.arange(24, dtype=np.float32) * 7 % 24).reshape(1, 2, 3, 4)
    yield from (case("MaxPool", distinct, outputs=2, kernel_shape=[2, 2], storage_order=order) for order in (0, 1))
    yield from (case(op, sample(2, 2, 2, 2)) for op in ("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"))


def normalizations() -> Iterator[Case]:
    x, scale, bias = sample(2, 4, 1, 2), sample(4), sample(4, seed=1)
    yield case("BatchNormalization", x, scale, bias, sample(4, seed=2), positive(4), epsilon=0.25)
    yield case("BatchNormalization", x, scale, bias, sample(4, seed=2), positive(4), training_mode=1, outputs=3)
    yield case("InstanceNormalization", sample(1, 4, 3), scale, bias)
    yield case("GroupNormalization", x, scale, bias, num_groups=2)
    yield case("LayerNormalization", sample(2, 4), scale, bias)
    yield case("LayerNormalization", sample(2, 2, 3), sample(2, 3), axis=1, outputs=3)
    yield case("RMSNormalization", sample(2, 4), scale, version=23)
    yield from (case("LpNormalization", floats([[3, -4], [0, 0]]), p=p) for p in (1, 2))
    yield case("MeanVarianceNormalization", x)
    yield case("LRN", x, size=3, alpha=0.5, beta=0.75, bias=2.0)
    yield case("LRN", x, size=5)


def reductions() -> Iterator[Case]:
    for name in ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"):
        x = positive(2, 2, 3) if name == "LogSum" else sample(2, 2, 3)
        yield case("Reduce" + name, x, integers([0, -1]), keepdims=0)
        yield case("Reduce" + name, x[0], version=11, axes=[1])
    yield from (case("ReduceSum", sample(2, 2), noop_with_empty_axes=noop) for noop in (0, 1))
    yield from (case("ReduceMean", integers([1, 2, -8], "int32")), case("ReduceSum", sample(2, 0), integers([1])))
    yield case("ReduceLogSumExp", floats([1000, 1001]))
    ties = floats([[1, 3, 3, 1], [2, 2, 0, 0]])
    for op in ("ArgMax", "ArgMin"):
        yield from (case(op, ties), case(op, ties, axis=-1, keepdims=0, select_last_index=1))
    yield from (case("TopK", ties, integers([3]), outputs=2, largest=largest) for largest in (0, 1))
    yield case("TopK", ties, outputs=2, version=9, k=1, axis=0)
    yield from (case("CumSum", ties, integers(1)), case("CumSum", ties, integers(-1), exclusive=1, reverse=1))
    yield case("CumProd", ties, integers(1), version=26, pytorch=lambda x, axis: x.cumprod(int(axis)))


def shapes() -> Iterator[Case]:
    x = sample(2, 1, 3)
    yield from (case("Identity", x), case("Size", x), case("Shape", x), case("Shape", x, start=-2, end=9))
    yield from (case("Reshape", x, integers([0, -1])), case("Reshape", sample(0, 3), integers([3, 0]), allowzero=1))
    yield from (case("Flatten", x, axis=axis) for axis in (0, -1, 3))
    yield from (case("Squeeze", x), case("Squeeze", x[:1], integers([-2])), case("Squeeze", x, version=11, axes=[1]))
    yield from (case("Unsqueeze", x, integers([-1, 0])), case("Unsqueeze", x, version=11, axes=[2]))
    yield from (case("Transpose", x), case("Transpose", x, perm=[1, 2, 0]))
    yield from (case("Expand", x, integers([2, 1])), case("Tile", x, integers([1, 2, 2])))
    yield from (case("DepthToSpace", sample(1, 8, 1, 2), blocksize=2, mode=mode) for mode in ("DCR", "CRD"))
    yield case("SpaceToDepth", sample(1, 2, 2, 4), blocksize=2)
    yield from (case("Constant", value=sample(2)), case("ConstantOfShape", integers([2, 1])))
    yield case("ConstantOfShape", integers([3]), value=integers([7]))
    yield from (case("EyeLike", sample(2, 3), k=1), case("EyeLike", sample(3, 2), k=-1, dtype=7))
    yield case("OneHot", integers([[0, -1], [5, 1]]), integers(3), floats([-1, 2]), axis=1)
    yield case("Range", integers(10), integers(3), integers(-3))
    yield case("Range", floats(1), floats(2.1), floats(0.25))


def slices() -> Iterator[Case]:
    x = sample(3, 4)
    yield from (case("Concat", x, sample(3, 1), sample(3, 0), axis=-1), case("Split", x, outputs=2, axis=1, version=13))
    yield from (case("Split", x, integers([1, 2]), outputs=2), case("Split", sample(5), outputs=3, num_outputs=3))
    yield case("Slice", x, integers([1, -3]), integers([2**63 - 1, -1]))
    yield case("Slice", x, integers([-1]), integers([-(2**63)]), integers([1]), integers([-2]))
    yield from (case("Slice", x, integers([2]), integers([1])), case("Slice", x, version=9, starts=[1], ends=[9]))
    for mode in ("constant", "reflect", "edge", "wrap"):
        yield case("Pad", x, integers([0, 2, 1, 0]), mode=mode)
    yield case("Pad", x, integers([-1, 2]), floats(9), integers([1]))
    yield case("Pad", x, version=10, pads=[1, 0, 0, 0], value=1.5)
    yield case("CenterCropPad", x, integers([6, 1]))
    yield from (case("Gather", x, integers([[0, -1]]), axis=1), case("Gather", x, integers(2, "int32")))
    yield case("GatherElements", x, integers([[2, -1], [0, 1]]))
    yield from (
        case("GatherND", x, integers([[2, -1], [0, 1]])),
        case("GatherND", x, integers([[1]] * 3), batch_dims=1),
    )
    yield case("Scatter", x, integers([[1, 2]]), sample(1, 2), version=10)
    for reduction in ("add", "mul", "max", "min"):
        yield case("ScatterElements", x, integers([[1, 1, -1]]), sample(1, 3), axis=1, reduction=reduction)
    yield case("ScatterND", x, integers([[2], [0]]), sample(2, 4))
    yield case("ScatterND", x, integers([[1, 1], [1, 1]]), sample(2), reduction="add")
    yield from (case("Trilu", x), case("Trilu", x, integers(-1), upper=0))
    yield case("NonZero", floats([[0, 2], [-1, 0]]))
    yield from (case("Compress", x, integers([0, 1, 1], "bool"), axis=1), case("Compress", x, integers([1], "bool")))


def resizes() -> Iterator[Case]:
    x, sizes = sample(1, 1, 2, 5), integers([1, 1, 3, 3])
    for coordinates in ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"):
        for mode in ("nearest", "linear", "cubic"):
            yield case("Resize", x, None, None, sizes, mode=mode, coordinate_transformation_mode=coordinates)
    for rounding in ("round_prefer_ceil", "floor", "ceil"):
        yield case("Resize", x, None, floats([1, 1, 2, 0.5]), nearest_mode=rounding)
    yield case("Resize", x, None, None, integers([1, 1, 2, 2]), mode="linear", antialias=1)
    yield case("Resize", x, None, None, sizes, mode="cubic", exclude_outside=1, cubic_coeff_a=-0.5)
    yield case("Resize", x, None, None, integers([3, 3]), axes=[2, 3], keep_aspect_ratio_policy="not_larger")
    for mode in ("linear", "cubic"):
        shrunk = floats([1, 1, 1, 0.7])
        yield case("Resize", x, None, shrunk, mode=mode, coordinate_transformation_mode="align_corners")
    region = floats([0, 0, 0, 0.5, 1, 1, 1, 1.25])
    crop = "tf_crop_and_resize"
    yield case(
        "Resize", x, region, None, sizes, mode="linear", coordinate_transformation_mode=crop, extrapolation_value=9.0
    )
    yield case("Resize", x, floats([1, 1, 1.5, 0.6]), version=10)
    yield from (case("Upsample", x, floats([1, 1, 2, 1.5]), version=9, mode=mode) for mode in ("nearest", "linear"))


def all_cases() -> list[Case]:
    families = (arithmetic, activations, products, pools, normalizations, reductions, shapes, slices, resizes)
    return [each for family in families for each in family()]
