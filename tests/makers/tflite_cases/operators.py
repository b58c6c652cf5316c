"""A few calls of each builtin operator, in each type that it has. `n` makes the tensors larger."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
from flatbuffers import flexbuffers

from tests.makers.tflite_cases.notation import (
    Operator,
    Tensor,
    bias,
    data,
    floats,
    given,
    like,
    options,
    random,
    result,
    stored,
    weight,
)

TYPES = ("float32", "int8", "uint8", "int16")
SAME, VALID = 0, 1
RELU, RELU_N1_TO_1, RELU6, TANH = 1, 2, 3, 4
INT32, INT64 = 2, 4


def call(name: str, inputs: Any, output: Any = None, table: str = "", **fields: Any) -> Operator:
    outputs = output if isinstance(output, list) else [output or like(inputs[0])]
    return Operator(name, inputs, outputs, options(table, **fields) if table else None)


def fixed(dtype: str, scale: float, zero: int) -> Tensor:
    """A result whose range the operator prescribes; the zero point is that of uint8."""
    if dtype in ("float32", "int16"):
        return Tensor(dtype, scale=None if dtype == "float32" else 2**-15)
    return Tensor(dtype, scale=scale, zero=zero - (128 if dtype == "int8" else 0))


def arithmetic(n: int) -> Iterator[Operator]:
    for dtype in TYPES:
        for name, fused in (("Add", RELU), ("Sub", 0), ("Mul", RELU6)):
            pair = [data(dtype, 2 * n, 6 * n), data(dtype, 6 * n, span=3)]
            more = {} if name == "Mul" else {"potScaleInt16": False}
            yield call(name.upper(), pair, result(dtype, 6), name, fusedActivationFunction=fused, **more)
        x = data(dtype, 2, 6)
        for name in ("MAXIMUM", "MINIMUM"):
            yield call(name, [x, like(x, 6)])
        for name in ("SELECT", "SELECT_V2"):
            yield call(name, [given(random.random((2, 6)) < 0.5, "bool"), x, like(x, 2, 6)], like(x))
    yield call("ADD", [data("int8", 24, 24), data("int8", 24)], result("int8", 6), "Add")
    yield call("MUL", [data("uint8", 24, 24), data("uint8", 24, 1)], result("uint8", 6), "Mul")
    shorts = [dataclasses.replace(data("int16", 9 * n), scale=scale) for scale in (2**-12, 2**-15)]
    yield call("ADD", shorts, like(shorts[0]), "Add")
    for dtype in ("float32", "int8"):
        yield call("SQUARED_DIFFERENCE", [data(dtype, 2 * n, 6 * n), data(dtype, 6 * n)], result(dtype, 16))
    for dtype in TYPES[:3]:
        divisor = data(dtype, 12 * n * n)
        divisor.values[divisor.values == divisor.zero] += 1
        yield call("DIV", [data(dtype, 12 * n * n), divisor], result(dtype, 8), "Div")
        for name in ("EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL", "NOT_EQUAL"):
            yield call(name, [data(dtype, 3 * n, 1), data(dtype, 4 * n)], result("bool"))
    for name in ("CEIL", "COS", "FLOOR", "NEG", "ROUND", "SIGN", "SIN", "SQUARE"):
        yield call(name, [floats(7)])
    for name in ("ADD_N", "ATAN2", "FLOOR_DIV", "FLOOR_MOD"):
        yield call(name, [floats(6), floats(6, low=0.3)])
    for name, table in (("ADD", "Add"), ("DIV", "Div"), ("FLOOR_DIV", ""), ("FLOOR_MOD", "")):
        yield call(name, [given([7, -7, 5, -9]), given([2, 2, -3, -4])], None, table)
    yield call("POW", [floats(6, low=0.5), floats(6)])
    for name in ("BITWISE_XOR", "RIGHT_SHIFT"):
        yield call(name, [given([77, -77, 5]), given([2, 3, 0])])
    for name in ("LOGICAL_AND", "LOGICAL_OR"):
        yield call(name, [given([0, 0, 1, 1], "bool"), given([0, 1, 0, 1], "bool")])
    yield call("LOGICAL_NOT", [given([0, 1], "bool")])
    for dtype in ("int32", "bool", "float32"):
        yield call("CAST", [floats(6)], result(dtype))


def activations(n: int) -> Iterator[Operator]:
    count = 24 * n * n
    for dtype in TYPES:
        yield call("LOGISTIC", [data(dtype, count, span=24)], fixed(dtype, 1 / 256, 0))
        yield call("TANH", [data(dtype, count, span=12)], fixed(dtype, 1 / 128, 128))
        yield call("SOFTMAX", [data(dtype, 3 * n, 8 * n, span=12)], fixed(dtype, 1 / 256, 0), "Softmax", beta=1)
        yield call("RELU", [data(dtype, count)], result(dtype, 3))
        yield call("LEAKY_RELU", [data(dtype, count)], result(dtype), "LeakyRelu", alpha=0.1)
    for dtype in TYPES[:3]:
        for name in ("RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "HARD_SWISH"):
            yield call(name, [data(dtype, count, span=16)], result(dtype, 12))
        yield call("HARD_SWISH", [data(dtype, count, span=2)], result(dtype, 2))
        yield call("PRELU", [data(dtype, 1, 2 * n, 2 * n, 4), stored(data(dtype, 1, 1, 4, span=1))], result(dtype))
        yield call("SOFTMAX", [data(dtype, 2 * n, 5, span=90)], fixed(dtype, 1 / 256, 0), "Softmax", beta=0.7)
        yield call("L2_NORMALIZATION", [data(dtype, 3 * n, 8)], fixed(dtype, 1 / 128, 128), "L2Norm")
    for dtype in ("float32", "int8", "int16"):
        for name in ("ABS", "EXP"):
            yield call(name, [data(dtype, count)], result(dtype, 12))
        for approximate in (False, True):
            yield call("GELU", [data(dtype, count, span=8)], result(dtype, 8), "Gelu", approximate=approximate)
        positive = floats(count, low=0.2) if dtype == "float32" else data(dtype, count, zero=-128 * (dtype == "int8"))
        positive.values = np.abs(positive.values | 1) if dtype == "int16" else positive.values
        for name in ("LOG", "RSQRT", "SQRT"):
            yield call(name, [positive], result(dtype, 12))
    for dtype in TYPES[:2]:
        yield call("ELU", [data(dtype, count)], result(dtype, 3))
    yield call("SOFTMAX", [data("int8", 3 * n, 8)], Tensor("int16", scale=2**-16, zero=-32768), "Softmax", beta=1)
    yield call("LOG_SOFTMAX", [floats(2, 5)])


def quantisers(n: int) -> Iterator[Operator]:
    for dtype in TYPES[1:]:
        yield call("QUANTIZE", [floats(24 * n * n)], result(dtype, 3))
        yield call("QUANTIZE", [given(np.arange(-6, 6) / 4, "float32")], Tensor(dtype, scale=0.5))
        yield call("DEQUANTIZE", [data(dtype, 12)], result())
        for other in ("int8", "uint8" if dtype != "int16" else "int16"):
            yield call("QUANTIZE", [data(dtype, 24 * n)], result(other, 3))
    yield call("DEQUANTIZE", [weight("int8", 3, 4, axis=1)], result())
    yield call("DEQUANTIZE", [stored([0.5, -3, 1e-3], "float16")], result())
    yield call("FAKE_QUANT", [floats(12)], None, "FakeQuant", min=-1.1, max=1.7, numBits=4)


def convolution(
    dtype: str, kind: str, shape: tuple[int, ...], size: tuple[int, int], filters: int, **fields: Any
) -> Operator:
    """`kind` is the weight's: "tensor" or "channel" for the scales of int8 beside any type, else that type's own."""
    x, is_depthwise = data(dtype, *shape), "depthMultiplier" in fields
    sizes = (1, *size, filters) if is_depthwise else (filters, *size, shape[3] // fields.pop("groups", 1))
    axis = None if kind != "channel" else 3 if is_depthwise else 0
    weights = weight("int8" if kind else dtype, *sizes, axis=axis)
    names = ("DEPTHWISE_CONV_2D", "DepthwiseConv2D") if is_depthwise else ("CONV_2D", "Conv2D")
    fields = {"strideW": 1, "strideH": 1} | fields
    return call(names[0], [x, weights, bias(x, weights, filters)], result(dtype, 12), names[1], **fields)


def products(n: int) -> Iterator[Operator]:
    kinds = [("float32", ""), ("float32", "channel"), ("int8", "channel"), ("uint8", ""), ("int16", "channel")]
    for dtype, kind in kinds:
        picture = (1, 4 * n, 5 * n, 3)
        yield convolution(dtype, kind, picture, (3, 2), 5, strideH=2, fusedActivationFunction=RELU6)
        yield convolution(dtype, kind, (2, 3, 3 * n, 9), (3, 3), 9, depthMultiplier=1, strideW=2)
        yield convolution(dtype, kind, picture, (2, 2), 6, depthMultiplier=2, dilationHFactor=2, padding=VALID)
        x, weights = data(dtype, 2 * n, 3, 7), weight("int8" if kind else dtype, 5, 7, axis=0 if kind else None)
        inputs: list[Any] = [x, weights, bias(x, weights, 5)]
        yield call("FULLY_CONNECTED", inputs, result(dtype, 8), "FullyConnected", fusedActivationFunction=RELU)
        more = {"keepNumDims": True, "asymmetricQuantizeInputs": True}
        inputs = [x, weight("int8" if kind else dtype, 5, 7), None]
        yield call("FULLY_CONNECTED", inputs, result(dtype, 8), "FullyConnected", **more)
        x, weights = (
            data(dtype, 1, 2 * n, 3, 2),
            weight("int8" if kind else dtype, 3, 3, 2, 2, axis=0 if kind else None),
        )
        for padding, extent in ((SAME, (4 * n, 6)), (VALID, (4 * n + 1, 6))):
            inputs = [stored([1, *extent, 3]), weights, x, bias(x, weights, 3)]
            yield call(
                "TRANSPOSE_CONV", inputs, result(dtype, 8), "TransposeConv", padding=padding, strideW=2, strideH=2
            )
    yield convolution("float32", "tensor", (2, 3, 3, 2), (2, 2), 3)
    for dtype in TYPES[:2]:
        yield convolution(dtype, "", (1, 3 * n, 3, 4), (2, 2), 4, groups=2, dilationWFactor=2)
    yield convolution("int8", "channel", (1, 3 * n, 3 * n, 5), (1, 1), 27, fusedActivationFunction=RELU_N1_TO_1)
    yield convolution("int8", "channel", (1, 4 * n, 4, 2), (3, 3), 16, dilationWFactor=2, dilationHFactor=3)
    yield convolution("int8", "channel", (1, 3 * n, 2, 20), (2, 1), 20, depthMultiplier=1)
    x, weights = data("int8", 3 * n, 6), weight("int8", 4, 6)
    nibbles = random.integers(-7, 8, (4, 6)).astype("int8")
    raw = ((nibbles.flat[::2] & 15) | (nibbles.flat[1::2] << 4)).tobytes()
    weights = dataclasses.replace(weights, dtype="int4", values=nibbles, raw=raw)
    yield call("FULLY_CONNECTED", [x, weights, None], result("int8", 0.5), "FullyConnected")
    for dtype in ("float32", "int8", "int16"):
        yield call("BATCH_MATMUL", [data(dtype, 2, 3 * n, 4), data(dtype, 4, 5 * n)], result(dtype, 16), "BatchMatMul")
        pair = [data(dtype, 2, 4, 3), data(dtype, 2, 5, 4)]
        yield call("BATCH_MATMUL", pair, result(dtype, 16), "BatchMatMul", adjX=True, adjY=True)
    pair = [floats(2, 3, 4), weight("int8", 4, 5)]
    yield call("BATCH_MATMUL", pair, None, "BatchMatMul", asymmetricQuantizeInputs=True)
    strides = {"strideD": 2, "strideW": 1, "strideH": 1}
    inputs = [floats(1, 3, 2, 3, 2), stored(floats(2, 2, 2, 2, 3)), stored(floats(3))]
    yield call("CONV_3D", inputs, None, "Conv3D", **strides)
    inputs = [stored([1, 4, 2, 2, 3]), stored(floats(2, 2, 2, 3, 2)), floats(1, 2, 2, 2, 2)]
    yield call("CONV_3D_TRANSPOSE", inputs, result(), "Conv3D", **strides)


def images(n: int) -> Iterator[Operator]:
    window = {"filterWidth": 2, "filterHeight": 3, "strideW": 1, "strideH": 2}
    for dtype in TYPES:
        x = data(dtype, 1, 3 * n, 4 * n, 2)
        yield call("AVERAGE_POOL_2D", [x], None, "Pool2D", **window)
        yield call("MAX_POOL_2D", [x], None, "Pool2D", padding=VALID, fusedActivationFunction=RELU, **window)
        for grid in ({}, {"alignCorners": True}, {"halfPixelCenters": True}):
            yield call("RESIZE_BILINEAR", [x, stored([5 * n + 2, 3 * n])], None, "ResizeBilinear", **grid)
            if dtype in TYPES[:2]:
                size = stored([7 * n, 2 * n + 1])
                yield call("RESIZE_NEAREST_NEIGHBOR", [x, size], None, "ResizeNearestNeighbor", **grid)
    yield call("L2_POOL_2D", [floats(1, 3, 4, 2)], None, "Pool2D", **window)
    damping = {"radius": 1, "bias": 1.5, "alpha": 0.3, "beta": 0.75}
    yield call("LOCAL_RESPONSE_NORMALIZATION", [floats(1, 1, 2, 5)], None, "LocalResponseNormalization", **damping)


def reductions(n: int) -> Iterator[Operator]:
    for dtype in TYPES:
        x = data(dtype, 2, 3, 3, 4 * n * n)
        yield call("MEAN", [x, stored([1, 2])], result(dtype, 2), "Reducer", keepDims=True)
        yield call("MEAN", [x, stored([-1])], None, "Reducer")
        yield call("SUM", [x, stored([1])], result(dtype, 12), "Reducer")
    for dtype in TYPES[:2]:
        x = data(dtype, 3, 5)
        for name in ("REDUCE_MAX", "REDUCE_MIN"):
            yield call(name, [x, stored([1])], None, "Reducer")
        yield call("ARG_MAX", [x, stored([1])], result("int64"), "ArgMax", outputType=INT64)
        yield call("ARG_MIN", [x, stored(0)], result("int32"), "ArgMin", outputType=INT32)
        yield call("TOPK_V2", [x, stored(2)], [like(x), result("int32")])
    yield call("REDUCE_PROD", [floats(2, 3), stored([1])], None, "Reducer")
    for name in ("REDUCE_ALL", "REDUCE_ANY"):
        yield call(name, [given([[0, 1], [1, 1], [0, 0]], "bool"), stored([1])], None, "Reducer")
    yield call("CUMSUM", [floats(2, 4), stored(1)], None, "Cumsum", exclusive=True, reverse=True)
    yield call("SEGMENT_SUM", [floats(4, 2), stored([0, 0, 1, 2])])
    yield call("UNSORTED_SEGMENT_SUM", [floats(4, 2), stored([2, 0, 2, 1]), stored(3)])


def moves() -> Iterator[Operator]:
    for dtype in TYPES[:3]:
        x, margins = data(dtype, 1, 2, 4, 2), stored([[0, 0], [1, 0], [1, 2], [0, 0]])
        yield call("PAD", [x, margins])
        yield call("PADV2", [x, margins, like(x, 1)])
        other = data(dtype, 1, 2, 1, 2) if dtype == "uint8" else like(x, 1, 2, 1, 2)
        yield call("CONCATENATION", [x, other], None, "Concatenation", axis=-2)
        yield call("SPACE_TO_BATCH_ND", [x, stored([2, 2]), stored([[1, 1], [0, 2]])])
    x = floats(1, 2, 4, 4)
    yield call("BATCH_TO_SPACE_ND", [floats(4, 2, 2, 1), stored([2, 2]), stored([[0, 1], [1, 0]])])
    yield call("BROADCAST_ARGS", [given([2, 1]), given([3])])
    yield call("BROADCAST_TO", [floats(2, 1), stored([2, 2, 3])])
    yield call("BUCKETIZE", [given([-1, 0, 0.5, 3], "float32")], result("int32"), "Bucketize", boundaries=[0, 1])
    yield call("DEPTH_TO_SPACE", [x], None, "DepthToSpace", blockSize=2)
    yield call("SPACE_TO_DEPTH", [x], None, "SpaceToDepth", blockSize=2)
    yield call("DYNAMIC_UPDATE_SLICE", [floats(3, 4), floats(2, 2), given([2, 1])])
    for table in (floats(4, 3), weight("int8", 4, 3), weight("int8", 4, 3, axis=0)):
        yield call("EMBEDDING_LOOKUP", [given([3, 0, 3]), table], result())
    yield call("EXPAND_DIMS", [floats(2, 3), stored(-1)])
    yield call("FILL", [stored([2, 3]), given(1.5, "float32")], result())
    yield call("GATHER", [x, given([[3, 0]])], None, "Gather", axis=2)
    yield call("GATHER", [floats(2, 4), given([[3], [1]])], None, "Gather", axis=1, batchDims=1)
    yield call("GATHER_ND", [floats(2, 3, 2), given([[1, 2], [0, 0]])])
    yield call("MATRIX_DIAG", [floats(2, 3)])
    yield call("MATRIX_SET_DIAG", [floats(2, 3, 2), floats(2, 2)])
    for mode in (0, 1):
        yield call("MIRROR_PAD", [floats(2, 3), stored([[1, 0], [2, 1]])], None, "MirrorPad", mode=mode)
    levels = [given(value, "float32") for value in (2, -1)]
    yield call("ONE_HOT", [given([1, 2, 5]), stored(3), *levels], result(), "OneHot", axis=0)
    yield call("PACK", [floats(2, 3), floats(2, 3)], None, "Pack", valuesCount=2, axis=1)
    yield call("RANGE", [stored(7), stored(0), stored(-2)])
    yield call("RANK", [x], result("int32"))
    yield call("RESHAPE", [floats(2, 3), stored([3, -1])])
    yield call("RESHAPE", [floats(2, 3)], None, "Reshape", newShape=[6, 1])
    yield call("REVERSE_SEQUENCE", [floats(2, 4), given([3, 2])], None, "ReverseSequence", seqDim=1)
    yield call("REVERSE_V2", [floats(2, 3), stored([1])])
    yield call("SCATTER_ND", [given([[2], [0], [2]]), floats(3, 2), stored([4, 2])], result())
    yield call("SHAPE", [x], result("int32"), "Shape", outType=INT32)
    yield call("SLICE", [x, stored([0, 1, 1, 0]), stored([1, 1, -1, 2])])
    inputs = [given([[0, 1], [1, 2]]), stored([2, 3]), floats(2), given(0.5, "float32")]
    yield call("SPARSE_TO_DENSE", inputs, result(), "SparseToDense")
    yield call("SPLIT", [stored(1), floats(2, 4)], [result(), result()], "Split", numSplits=2)
    yield call("SPLIT_V", [floats(2, 4), stored([1, -1]), stored(1)], [result(), result()], "SplitV", numSplits=2)
    yield call("SQUEEZE", [floats(1, 2, 1)], None, "Squeeze", squeezeDims=[2])
    bounds = [stored([0, 1, 3, 0]), stored([1, 2, 0, 3]), stored([1, 1, -2, 2])]
    yield call("STRIDED_SLICE", [x, *bounds], None, "StridedSlice", endMask=4, shrinkAxisMask=2)
    yield call("STRIDED_SLICE", [floats(6), stored([2]), stored([3]), stored([1])], None, "StridedSlice", offset=True)
    yield call("TILE", [floats(2, 2), stored([2, 3])])
    yield call("TRANSPOSE", [floats(2, 3, 2), stored([2, 0, 1])])
    for values in (given([3, 1, 3, 2]), given([3, 1, 2], "float32")):
        yield call("UNIQUE", [values], [like(values), result("int32")], "Unique")
    yield call("UNPACK", [floats(3, 2)], [result(), result()], "Unpack", num=2, axis=1)
    yield call("WHERE", [given([[0, 1], [1, 1]], "bool")], result("int64"))
    yield call("ZEROS_LIKE", [floats(3)])
    yield call("RFFT2D", [floats(2, 3, 6), stored([4, 8])], result("complex64"))
    for name in ("COMPLEX_ABS", "IMAG", "REAL"):
        yield call(name, [given([1 + 2j, -3j, 0.5], "complex64")], result())


def lstm_weights(dtype: str, features: int, units: int, is_coupled: bool = False, is_full: bool = False) -> list[Any]:
    """From the weights of the input gate to the projection's bias."""
    outputs = 2 if is_full else units
    gates = [None if is_coupled else 1, 1, 1, 1]
    made = [gate and weight(dtype, units, size) for size in (features, outputs) for gate in gates]
    made += [stored(floats(units)) if is_full and gate else None for gate in gates[:3]]
    made += [gate and stored(floats(units)) for gate in gates]
    return made + ([weight(dtype, outputs, units), stored(floats(outputs))] if is_full else [None, None])


def recurrences(n: int) -> Iterator[Operator]:
    def states(*sizes: int) -> list[Tensor]:
        return [Tensor("float32", state=(2, size)) for size in sizes]

    name, table, tanh = "UNIDIRECTIONAL_SEQUENCE_LSTM", "UnidirectionalSequenceLSTM", {"fusedActivationFunction": TANH}
    for dtype in TYPES[:2]:
        inputs = [floats(2, 3, 2), *lstm_weights(dtype, 2, 3), *states(3, 3)]
        yield call(name, inputs, None, table, asymmetricQuantizeInputs=True, **tanh)
    norms = [None, *(stored(floats(3)) for _ in range(3))]
    inputs = [floats(3, 2, 2), *lstm_weights("float32", 2, 3, True, True), *states(2, 3), *norms]
    yield call(name, inputs, None, table, timeMajor=True, cellClip=0.8, projClip=1.5, **tanh)
    yield call("LSTM", [floats(2, 2), *lstm_weights("float32", 2, 3), *states(3, 3)], None, "LSTM", **tanh)
    both = [*lstm_weights("float32", 2, 3), *lstm_weights("float32", 2, 3), *states(3, 3, 3, 3), *[None] * 9]
    inputs, table_of_both = [floats(2, 3, 2), *both], "BidirectionalSequenceLSTM"
    yield call("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, [result(), result()], table_of_both, timeMajor=False, **tanh)
    for power in (-11, -15):
        x, y, weights = data("int8", 2, 4 * n, 3, span=8), result("int8", 2), lstm_weights("int8", 3, 4 * n)
        weights[11:15] = [bias(x, each, 4 * n) for each in weights[:4]]
        kept = [dataclasses.replace(y, state=(2, 4 * n)), Tensor("int16", scale=2.0**power, state=(2, 4 * n))]
        made = call(name, [x, *weights, *kept, *[None] * 4], y, table, cellClip=10, **tanh)
        yield dataclasses.replace(made, intermediates=[*(result() for _ in range(4)), like(y)])
    plain = [weight("float32", 3, 2), weight("float32", 3, 3), stored(floats(3))]
    yield call("RNN", [floats(2, 2), *plain, *states(3)], None, "RNN", **tanh)
    yield call("UNIDIRECTIONAL_SEQUENCE_RNN", [floats(2, 3, 2), *plain, *states(3)], None, "SequenceRNN", **tanh)
    inputs = [floats(2, 3), weight("float32", 4, 3), weight("float32", 4, 2), stored(floats(2)), *states(8)]
    yield call("SVDF", inputs, None, "SVDF", rank=2)


def detection(n: int) -> Iterator[Operator]:
    count = 12 * n
    anchors = stored(floats(count, 4, low=0.3, high=0.6))
    settings: dict[str, float] = {
        "max_detections": 4,
        "max_classes_per_detection": 1,
        "num_classes": 3,
        "detections_per_class": 2,
    }
    settings |= {"nms_score_threshold": 0.3, "nms_iou_threshold": 0.4}
    settings |= {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
    for dtype, is_regular in (("float32", False), ("float32", True), ("uint8", False)):
        inputs = [data(dtype, 1, count, 4, span=8), data(dtype, 1, count, 4), anchors]
        inputs[2] = anchors if dtype == "float32" else stored(data(dtype, count, 4, span=0.6, zero=0))
        custom = bytes(flexbuffers.Dumps(settings | {"use_regular_nms": is_regular}))
        yield Operator("TFLite_Detection_PostProcess", inputs, [result() for _ in range(4)], custom)
    inputs = [floats(8, 4, low=0), floats(8, low=0), stored(4), stored(0.3, "float32"), stored(0.4, "float32")]
    yield call("NON_MAX_SUPPRESSION_V4", inputs, [result("int32"), result("int32")])
    yield call(
        "NON_MAX_SUPPRESSION_V5", [*inputs, stored(0.5, "float32")], [result("int32"), result(), result("int32")]
    )


def calls(n: int = 1) -> Iterator[Operator]:
    for family in (arithmetic, activations, quantisers, products, images, reductions, recurrences, detection):
        yield from family(n)
    yield from moves()
