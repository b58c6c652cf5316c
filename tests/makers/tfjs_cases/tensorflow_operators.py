"""TensorFlow's operators one at a time. Those that only TensorFlow.js has are answered by the steps they stand for."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from tests.makers.tfjs_cases.notation import Answer, as_attribute, flags, floats, ints, longs, singles

PICTURE = floats(1, 5, 6, 2)
MATRIX = floats(3, 4)
CUBE = floats(2, 3, 4)
ONES = [1, 1, 1, 1]


def case(op: str, *inputs: Any, by: Callable[..., Any] | None = None, outputs: int = 9, **attributes: Any) -> Answer:
    """An input may be a list, where the operator takes any number."""
    if by is None:
        raw = getattr(tf.raw_ops, op)
        arguments = dict(zip(inspect.signature(raw).parameters, inputs, strict=False))
        renamed = {"axis" if name == "squeeze_dims" else name: value for name, value in attributes.items()}
        results = raw(**arguments, **renamed)
    else:
        results = by(*inputs)
    return Answer(
        f"tensorflow.{op}",
        1,
        "TensorFlow",
        {name: as_attribute(value) for name, value in attributes.items()},
        tf.nest.flatten(inputs),
        [np.asarray(result) for result in tf.nest.flatten(results)][:outputs],
    )


def elementwise() -> Iterator[Answer]:
    anywhere = "Abs Asinh Atan Ceil Cos Cosh Elu Erf Erfc Exp Expm1 Floor LeakyRelu LogSoftmax Neg OnesLike Reciprocal"
    anywhere += " Relu Selu Sigmoid Sign Sin Sinh Softmax Softplus Softsign Square Tanh ZerosLike"
    yield from (case(op, MATRIX) for op in anywhere.split())
    yield from (case(op, MATRIX) for op in ["Identity", "Snapshot", "StopGradient"])
    yield from (case(op, floats(6, low=-0.9, high=0.9)) for op in ["Acos", "Asin", "Atanh", "Log1p", "Tan"])
    yield from (case(op, floats(6, low=1, high=4)) for op in ["Acosh", "Log", "Rsqrt", "Sqrt"])
    yield from (case(op, singles([-1.5, -0.5, 0.5, 0.7, 2.5])) for op in ["Rint", "Round"])
    yield from (case(op, singles([1, np.nan, np.inf, -np.inf])) for op in ["IsFinite", "IsInf", "IsNan"])
    yield case("Relu6", floats(8, low=-4, high=10))
    yield case("LeakyRelu", MATRIX, alpha=0.1)
    yield case("Prelu", PICTURE, floats(1, 1, 2), by=lambda x, a: tf.nn.relu(x) - a * tf.nn.relu(-x))
    yield case("CheckNumerics", MATRIX, message="here")
    yield case("EnsureShape", MATRIX, shape=[3, 4])
    yield case("PlaceholderWithDefault", MATRIX, shape=[3, 4])
    yield case("FakeQuantWithMinMaxVars", MATRIX, singles(-1), singles(1), by=lambda x, *_: x)
    yield case("Print", MATRIX, by=tf.identity)
    yield case("IdentityN", [MATRIX, CUBE])
    of_two = "Add AddV2 Atan2 Div FloorDiv FloorMod Maximum Minimum Mod Mul RealDiv SquaredDifference Sub"
    yield from (case(op, MATRIX, floats(4)) for op in of_two.split())
    yield case("Atan2", singles([0, 1, -1, 0]), singles([1, 0, 0, 0]))
    yield from (case(op, ints([7, -7, 7, -7]), ints([2, 2, -2, -2])) for op in ["Div", "FloorDiv", "FloorMod", "Mod"])
    yield from (case(op, MATRIX, singles([1, 0, -2, 0])) for op in ["DivNoNan", "MulNoNan"])
    yield case("MulNoNan", singles([np.inf, np.nan]), singles(0))
    yield case("Pow", floats(4, low=0.5), floats(4))
    compared = ["Equal", "Greater", "GreaterEqual", "Less", "LessEqual", "NotEqual"]
    yield from (case(op, singles([1, 2, 3]), singles(2)) for op in compared)
    yield from (case(op, ints([12, 5]), ints([10, 3])) for op in ["BitwiseAnd", "BitwiseOr", "BitwiseXor"])
    yield from (case(op, flags([0, 0, 1, 1]), flags([0, 1, 0, 1])) for op in ["LogicalAnd", "LogicalOr"])
    yield case("LogicalNot", flags([0, 1]))
    yield case("AddN", [MATRIX, MATRIX * 2, -MATRIX])
    yield from (case("Cast", MATRIX, DstT=name) for name in ["int32", "bool", "float32"])
    yield case("ClipByValue", MATRIX, singles(-1), singles(0.5))
    yield case("Select", flags([1, 0, 1]), floats(3, 3), floats(3, 3, seed=1))
    yield case("SelectV2", flags([1, 0, 1]), floats(3, 3), singles(7))


def products() -> Iterator[Answer]:
    weights, depthwise, bias = floats(3, 2, 2, 3), floats(2, 3, 2, 2), floats(3)
    for op, kernel in [("Conv2D", weights), ("DepthwiseConv2dNative", depthwise)]:
        yield case(op, PICTURE, kernel, strides=[1, 2, 2, 1], padding="SAME")
        yield case(op, PICTURE, kernel, strides=ONES, padding="VALID")
        yield case(op, PICTURE, kernel, strides=ONES, padding="EXPLICIT", explicit_paddings=[0, 0, 2, 0, 0, 1, 0, 0])
    yield case("Conv2D", PICTURE, weights, strides=ONES, padding="SAME", dilations=[1, 2, 3, 1])
    yield case("Conv2D", floats(1, 3, 3, 4), floats(2, 2, 2, 4), strides=ONES, padding="VALID")
    yield case(
        "Conv2D",
        floats(1, 2, 5, 4),
        weights,
        by=lambda x, w: tf.transpose(tf.nn.conv2d(tf.transpose(x, [0, 2, 3, 1]), w, [2, 1], "SAME"), [0, 3, 1, 2]),
        strides=[1, 1, 2, 1],
        padding="SAME",
        data_format="NCHW",
    )
    volume, cubic = floats(1, 2, 3, 3, 2), floats(2, 2, 2, 2, 2)
    yield case("Conv3D", volume, cubic, strides=[1, 1, 2, 1, 1], padding="SAME")
    yield case("Conv3DBackpropInputV2", ints([1, 3, 4, 4, 2]), cubic, volume, strides=[1] * 5, padding="VALID")
    for size, padding in [([1, 5, 6, 2], "SAME"), ([1, 6, 5, 2], "SAME"), ([1, 8, 7, 2], "VALID")]:
        yield case(
            "Conv2DBackpropInput", ints(size), weights, floats(1, 3, 3, 3), strides=[1, 2, 2, 1], padding=padding
        )

    def convolved(x: Any, w: Any, b: Any) -> Any:
        return tf.nn.conv2d(x, w, 2, "SAME") + b

    def deep(x: Any, w: Any, b: Any) -> Any:
        return tf.nn.relu6(tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME") + b)

    window: dict[str, Any] = {"strides": [1, 2, 2, 1], "padding": "SAME"}
    endings: list[tuple[str, list[np.ndarray], Callable[..., Any]]] = [
        ("Relu", [], lambda *a: tf.nn.relu(convolved(*a))),
        ("Elu", [], lambda *a: tf.nn.elu(convolved(*a))),
        ("Sigmoid", [], lambda *a: tf.sigmoid(convolved(*a))),
        ("LeakyRelu", [], lambda *a: tf.nn.leaky_relu(convolved(*a), 0.2)),
        ("Add", [floats(1, 3, 3, 3)], lambda *a: convolved(*a[:3]) + a[3]),
        ("Prelu", [floats(1, 1, 3)], lambda *a: tf.nn.relu(convolved(*a[:3])) - a[3] * tf.nn.relu(-convolved(*a[:3]))),
    ]
    for step, more, by in endings:
        yield case("_FusedConv2D", PICTURE, weights, bias, *more, by=by, fused_ops=["BiasAdd", step], **window)
    yield case(
        "_FusedConv2D",
        *[PICTURE, weights, bias, -bias, floats(3, seed=1), floats(3, low=1)],
        by=lambda x, w, scale, offset, m, v: tf.nn.batch_normalization(convolved(x, w, 0), m, v, offset, scale, 0.01),
        fused_ops=["FusedBatchNorm"],
        epsilon=0.01,
        **window,
    )
    for op in ["FusedDepthwiseConv2dNative", "_FusedDepthwiseConv2dNative"]:
        yield case(op, PICTURE, depthwise, floats(4), by=deep, fused_ops=["BiasAdd", "Relu6"], **window)
    yield case(
        "_FusedMatMul",
        *[MATRIX, floats(3, 4, seed=1), bias],
        by=lambda a, b, c: tf.nn.relu(a @ b.T + c),
        transpose_b=True,
        fused_ops=["BiasAdd", "Relu"],
    )
    yield case("MatMul", MATRIX, floats(3, 2), transpose_a=True)
    yield case("BatchMatMul", CUBE, floats(2, 2, 4), adj_y=True)
    yield case("BatchMatMulV2", CUBE, floats(1, 3, 2), adj_x=True)
    yield case("BatchMatMulV3", CUBE, floats(4, 2), Tout="float32")
    yield case("BiasAdd", PICTURE, floats(2))
    yield case("BiasAdd", PICTURE, floats(5), data_format="NCHW")
    yield case("Einsum", [CUBE, floats(4, 2)], equation="abc,cd->adb")


def windows() -> Iterator[Answer]:
    for op in ["AvgPool", "MaxPool"]:
        for padding in ["SAME", "VALID"]:
            yield case(op, PICTURE, ksize=[1, 2, 3, 1], strides=[1, 2, 2, 1], padding=padding)
        yield case(f"{op}3D", floats(1, 3, 2, 3, 2), ksize=[1, 2, 2, 2, 1], strides=[1, 2, 1, 2, 1], padding="SAME")
    strided: dict[str, Any] = {"strides": [1, 2, 1, 1], "padding": "SAME"}
    for whole in [False, True]:
        yield case("MaxPoolWithArgmax", floats(2, 3, 3, 2), ksize=[1, 2, 2, 1], include_batch_in_index=whole, **strided)
    yield case("Dilation2D", PICTURE, floats(2, 3, 2), rates=[1, 2, 1, 1], **strided)
    statistics = [floats(2), floats(2, seed=1), floats(2, seed=2), floats(2, low=0.5)]
    for op in ["FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"]:
        yield case(op, PICTURE, *statistics, outputs=1, epsilon=0.01, is_training=False)
    yield case("FusedBatchNormV3", PICTURE, *statistics, outputs=3, is_training=True, exponential_avg_factor=0.25)
    yield case("LRN", floats(1, 2, 2, 6), depth_radius=2, bias=1.5, alpha=0.3, beta=0.75)
    yield case("LRN", floats(1, 1, 2, 3))
    for op in ["ResizeBilinear", "ResizeNearestNeighbor"]:
        grids: list[dict[str, Any]] = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
        yield from (case(op, floats(1, 3, 6, 2), ints([5, 4]), **grid) for grid in grids)
    boxes = singles([[0.1, 0.15, 0.8, 0.9], [0.9, -0.3, 0.2, 1.2]])
    for method, size in [("bilinear", [2, 3]), ("nearest", [2, 3]), ("bilinear", [1, 1])]:
        yield case(
            "CropAndResize", floats(2, 4, 5, 2), boxes, ints([1, 0]), ints(size), method=method, extrapolation_value=9.0
        )
    yield case("DepthToSpace", floats(1, 1, 2, 8), block_size=2)
    yield case("SpaceToDepth", floats(1, 2, 4, 2), block_size=2)
    yield case("SpaceToBatchND", floats(2, 3, 4, 1), ints([2, 3]), ints([[1, 0], [0, 2]]))
    yield case("BatchToSpaceND", floats(12, 2, 2, 1), ints([2, 3]), ints([[1, 0], [0, 2]]))


def reductions() -> Iterator[Answer]:
    for op in ["EuclideanNorm", "Max", "Mean", "Min", "Prod", "Sum"]:
        yield case(op, CUBE, ints([0, -1]))
        yield case(op, CUBE, ints(1), keep_dims=True)
    yield case("Sum", MATRIX, ints([]))
    yield case("Mean", ints([1, 2, 4]), ints(0))
    yield from (case(op, flags([[1, 0], [1, 1], [0, 0]]), ints(1)) for op in ["All", "Any"])
    yield case("ArgMax", CUBE, ints(1))
    yield case("ArgMin", CUBE, ints(-1), output_type="int32")
    for op in ["Cumprod", "Cumsum"]:
        yield case(op, MATRIX, ints(1))
        yield case(op, MATRIX, ints(0), exclusive=True, reverse=True)
    yield case("TopKV2", MATRIX, ints(2))
    rows, groups = floats(4, 2), ints([0, 0, 2, 2])
    yield from (case(op, rows, groups) for op in ["SegmentMean", "SegmentSum"])
    yield from (case(f"SparseSegment{op}", rows, ints([3, 1, 1, 0]), groups) for op in ["Mean", "SqrtN", "Sum"])
    yield case("UnsortedSegmentSum", CUBE, ints([[2, 0, -1], [2, 2, 0]]), ints(4))
    yield from (case("Bincount", ints([1, 3, 1, 7]), ints(4), weights) for weights in [singles([]), floats(4)])


def moves() -> Iterator[Answer]:
    yield from (case(op, CUBE) for op in ["Rank", "Shape", "Size"])
    yield case("ShapeN", [CUBE, MATRIX], out_type="int64")
    yield case("BroadcastArgs", ints([2, 1]), ints([3]))
    yield case("BroadcastTo", floats(3, 1), ints([2, 3, 2]))
    yield case("ExpandDims", MATRIX, ints(-1))
    yield case("Reshape", CUBE, ints([4, -1]))
    yield case("Squeeze", floats(1, 3, 1))
    yield case("Squeeze", floats(1, 3, 1), squeeze_dims=[-1])
    yield case("Tile", floats(2, 2), ints([2, 3]))
    yield case("Transpose", CUBE, ints([2, 0, 1]))
    yield case("Concat", ints(1), [MATRIX, floats(3, 1)])
    yield case("ConcatV2", [MATRIX, floats(1, 4)], ints(-2))
    yield case("Pack", [MATRIX, -MATRIX], axis=-1)
    yield case("Unpack", CUBE, num=3, axis=1)
    yield case("Split", ints(-1), CUBE, num_split=2)
    yield case("SplitV", CUBE, ints([1, -1, 1]), ints(2), num_split=3)
    yield case("Slice", CUBE, ints([1, 0, 1]), ints([1, -1, 2]))
    slices: list[tuple[list[int], list[int], list[int], dict[str, Any]]] = [
        ([0, 1], [1, 9], [1, 1], {}),
        ([0, 2, -1], [0, 0, -9], [1, -1, -2], {"begin_mask": 1, "end_mask": 3}),
        ([-1, 0, 0, 1], [0, 0, 0, 2], [1, 1, 1, 1], {"shrink_axis_mask": 9, "ellipsis_mask": 2, "new_axis_mask": 4}),
        ([0, 0], [0, 0], [1, 1], {"ellipsis_mask": 1, "new_axis_mask": 2}),
        ([0, 2], [0, 1], [-1, 1], {"begin_mask": 1, "end_mask": 1}),
    ]
    yield from (case("StridedSlice", CUBE, ints(a), ints(b), ints(step), **masks) for a, b, step, masks in slices)
    amounts = ints([[1, 0], [2, 3]])
    yield case("Pad", MATRIX, amounts)
    yield case("PadV2", MATRIX, amounts, singles(5))
    yield from (case("MirrorPad", MATRIX, amounts, mode=mode) for mode in ["REFLECT", "SYMMETRIC"])
    yield case("ReverseV2", CUBE, ints([0, -1]))
    yield from (case("MatrixBandPart", CUBE, ints(lower), ints(upper)) for lower, upper in [(-1, 0), (1, 2)])
    yield case("Fill", ints([2, 3]), singles(1.5))
    yield case("LinSpace", singles(1), singles(2), ints(5))
    yield case("Range", ints(7), ints(0), ints(-3))


def indexing() -> Iterator[Answer]:
    yield case("Gather", MATRIX, ints([2, 0]))
    yield case("GatherV2", CUBE, ints([[3, 0]]), ints(-1))
    yield case("GatherV2", CUBE, ints([[3, 0], [1, 1]]), ints(2), batch_dims=1)
    yield case("GatherNd", CUBE, ints([[1, 2], [0, 0]]))
    yield case("OneHot", ints([1, -1, 2]), ints(3), singles(5), singles(1), axis=0)
    yield case("ScatterNd", ints([[1], [2], [1]]), MATRIX, ints([3, 4]))
    for op in ["Add", "Max", "Min", "Update"]:
        yield case(f"TensorScatter{op}", MATRIX, ints([[2], [0]]), floats(2, 4))
    places = longs([[0, 1], [2, 0], [2, 3]])
    yield case("SparseToDense", places, longs([3, 4]), floats(3), singles(7))
    yield case("SparseToDense", ints([1, 3]), ints([5]), ints(1), ints(0))
    yield case("SparseReshape", places, longs([3, 4]), longs([2, -1, 2]))
    yield case("SparseFillEmptyRows", places, floats(3), longs([4, 4]), singles(7))
    yield case("DynamicPartition", floats(4, 2), ints([1, 0, 1, 1]), num_partitions=3)
    for op in ["DynamicStitch", "ParallelDynamicStitch"]:
        yield case(op, [ints([2, 0]), ints(1)], [floats(2, 3), floats(3)])
    yield from (case(op, singles([[1, 3, 3, 7]]), singles([[0, 3, 9]])) for op in ["LowerBound", "UpperBound"])
    yield case("ListDiff", ints([4, 1, 2, 1]), ints([2, 9]))
    yield case("Unique", ints([4, 1, 4, 2]))
    yield case("Unique", floats(3))
    yield case("Where", flags([[0, 1], [1, 1]]))
    boxes = singles(
        [[0, 0, 1, 1], [0, 0.1, 1, 1.1], [1, 0.9, 0, -0.1], [0, 10, 1, 11], [0, 10.4, 1, 11.4], [5, 5, 6, 6]]
    )
    given = [boxes, singles([0.9, 0.75, 0.6, 0.95, 0.5, 0.1]), ints(5), singles(0.5)]
    yield case("NonMaxSuppressionV2", *given)
    yield case("NonMaxSuppressionV3", *given, singles(0.2))
    yield case("NonMaxSuppressionV4", *given, singles(0.2), pad_to_max_output_size=True)
    yield from (case("NonMaxSuppressionV5", *given, singles(0.15), singles(sigma)) for sigma in [0, 0.5])


def answers() -> list[Answer]:
    return [each for family in [elementwise, products, windows, reductions, moves, indexing] for each in family()]
