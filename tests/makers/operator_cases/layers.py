"""Products, pools and normalisations."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tests.makers.operator_cases.notation import Case, case, floats, integers, positive, sample


def products() -> Iterator[Case]:
    for a, b in (((2, 3), (3, 2)), ((2, 1, 2, 3), (2, 3, 1)), ((3,), (2, 3, 2)), ((2, 2, 3), (3,)), ((2, 0), (0, 2))):
        yield case("MatMul", sample(*a), sample(*b))
    yield case("MatMul", integers([[1, -2], [3, 4]]), integers([[5], [6]]))
    yield case("Gemm", sample(2, 3), sample(4, 3), sample(4), transB=1)
    yield case("Gemm", sample(3, 2), sample(3, 4), sample(2, 1), transA=1, alpha=0.5, beta=-2.0)
    yield case("Gemm", sample(2, 3, 2), sample(3, 4), sample(4), transA=1, version=29, reference=True)
    yield case("Gemm", sample(3), sample(4, 3), transA=1, transB=1, version=29, reference=True)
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
    x, weight = sample(2, 2, 3), sample(2, 1, 3)
    newest: dict[str, Any] = {"version": 29, "reference": True}
    yield case("CausalConvWithState", x, weight, outputs=2, activation="silu", **newest)
    yield case("CausalConvWithState", x, weight, sample(2), sample(2, 2, 4), outputs=2, dilation=2, **newest)
    groups = integers([[2, 0], [0, 0], [2, 1]])
    yield case("GroupedMatMul", sample(3, 2), sample(4, 2, 3), groups, sample(4, 3), **newest)
    yield case("GroupedMatMul", sample(3, 2), sample(4, 3, 2), groups, transB=1, **newest)
    yield from (case("Det", sample(*shape)) for shape in ((1, 1), (2, 3, 3), (4, 4)))
    yield case("Det", floats([[0, 1, 2], [0, 4, 1], [0, -2, 8]]))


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
    places = integers([[[[5, 3], [8, 15]], [[16, 23], [29, 26]]]])
    yield case("MaxUnpool", sample(1, 2, 2, 2), places, kernel_shape=[2, 2], strides=[2, 2])
    yield case("MaxUnpool", sample(1, 2, 2, 2), places, integers([1, 2, 5, 4]), kernel_shape=[2, 2], strides=[2, 2])
    yield case("MaxUnpool", sample(1, 1, 3), integers([[[0, 3, 4]]]), kernel_shape=[3], strides=[2], pads=[1, 1])


def normalizations() -> Iterator[Case]:
    x, scale, bias = sample(2, 4, 1, 2), sample(4), sample(4, seed=1)
    yield case("BatchNormalization", x, scale, bias, sample(4, seed=2), positive(4), epsilon=0.25)
    yield case("BatchNormalization", x, scale, bias, sample(4, seed=2), positive(4), training_mode=1, outputs=3)
    yield case("BatchNormalization", x, scale, bias, sample(4, seed=2), positive(4), version=9, outputs=5)
    yield case("InstanceNormalization", sample(1, 4, 3), scale, bias)
    yield case("GroupNormalization", x, scale, bias, num_groups=2)
    yield case("LayerNormalization", sample(2, 4), scale, bias)
    yield case("LayerNormalization", sample(2, 2, 3), sample(2, 3), axis=1, outputs=3)
    yield case("RMSNormalization", sample(2, 4), scale, version=23)
    yield from (case("LpNormalization", floats([[3, -4], [0, 0]]), p=p) for p in (1, 2))
    yield case("MeanVarianceNormalization", x)
    yield case("LRN", x, size=3, alpha=0.5, beta=0.75, bias=2.0)
    yield case("LRN", x, size=5)
    yield case("MeanVarianceNormalization", x, version=29, reference=True, epsilon=0.5)
    yield case("BatchNormalization", x, *(positive(4, 1, 2, seed=i) for i in range(4)), version=7, spatial=0)
