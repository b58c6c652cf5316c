"""The uses of quantised operators whose results record_operator_cases.py records for the tests."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from tests.makers.microsoft_cases import microsoft
from tests.makers.operator_cases import INF, Case, case, floats, integers, positive, sample


def steps(dtype: str, *shape: int, seed: int = 0) -> np.ndarray:
    """Integers of a type's whole range."""
    random = np.random.default_rng(zlib.crc32(repr((shape, seed)).encode()))
    return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True), dtype)


def weight(*shape: int) -> np.ndarray:
    """Of seven bits, as ONNX Runtime's sums of two products saturate on some processors."""
    return steps("int8", *shape) // 2


def scaled(dtype: str, scale: Any, zero_point: Any) -> tuple[np.ndarray, np.ndarray]:
    return floats(scale), integers(zero_point, dtype)


def conversions() -> Iterator[Case]:
    line = floats([-INF, -1e6, -300, -1.25, -0.75, -0.25, 0, 0.25, 0.75, 1.3, 63.75, 300, 1e6, INF])
    for dtype in ("uint8", "int8", "uint16", "int16"):
        yield case("QuantizeLinear", line, *scaled(dtype, 0.5, 3))
        yield case("DequantizeLinear", steps(dtype, 6), *scaled(dtype, 0.01, 3))
    yield case("QuantizeLinear", line, floats([0.5]), version=10)
    yield case("QuantizeLinear", line, floats(0.5), output_dtype=3)
    yield case("QuantizeLinear", sample(6).astype("float16"), floats(0.03).astype("float16"), integers(1, "int8"))
    yield case("DequantizeLinear", steps("int8", 6), floats(0.25).astype("float16"))
    yield case("DequantizeLinear", integers([-70000, 5, 2**30], "int32"), floats([1e-3, 2, 1e-8]), axis=0)
    channels = scaled("int8", [0.01, 0.07, 0.3], [-4, 0, 9])
    blocks = positive(2, 3) / 64, steps("uint8", 2, 3)
    for op, x, y, z in (
        ("QuantizeLinear", sample(2, 3, 2), sample(2, 3), sample(2, 5)),
        ("DequantizeLinear", steps("int8", 2, 3, 2), steps("int8", 2, 3), steps("uint8", 2, 5)),
    ):
        yield from (case(op, x, *channels), case(op, y, *channels, axis=-1), microsoft(op, x, *channels, axis=1))
        yield case(op, z, *blocks, axis=1, block_size=2)
        yield case(op, z.T, *(part.T for part in blocks), axis=0, block_size=2)
    for x in (floats([[-1.3, 0.4, 2.9]]), floats([0.4, 1.9, 3.1]), floats([-0.4, -1.9]), floats([0, 0])):
        yield case("DynamicQuantizeLinear", x, outputs=3)


def products() -> Iterator[Case]:
    a, b = steps("uint8", 2, 2, 5), weight(5, 3)
    left, result = scaled("uint8", 0.02, 120), scaled("uint8", 0.11, 100)
    right, columns = scaled("int8", 0.03, 2), scaled("int8", [0.01, 0.03, 0.07], [0, 3, -2])
    yield from (case("MatMulInteger", a, b), case("MatMulInteger", a, b, left[1], columns[1]))
    # Sums that float32 cannot hold.
    yield case("MatMulInteger", steps("uint8", 1, 301) | 249, steps("uint8", 301, 1) | 249)
    yield from (case("QLinearMatMul", a, *left, b, *each, *result) for each in (right, columns))
    yield case("QLinearMatMul", steps("int8", 2, 5), *right, weight(2, 5, 3), *right, *scaled("int8", 0.2, -5))

    x, w, bias = steps("uint8", 1, 2, 4, 4), weight(3, 2, 2, 2), integers([500, -900, 0], "int32")
    yield case("ConvInteger", x, steps("uint8", 3, 2, 2, 2), left[1], integers(131, "uint8"), pads=[1, 0, 0, 1])
    yield case("ConvInteger", steps("uint8", 1, 35, 3, 3) | 249, steps("uint8", 1, 35, 3, 3, seed=1) | 249)
    yield case("ConvInteger", x, steps("uint8", 2, 1, 2, 2), group=2, dilations=[2, 1])
    filters = scaled("int8", [0.01, 0.03, 0.07], [0, 0, 0])
    yield case("QLinearConv", x, *left, w, *filters, *result, bias, pads=[1, 1, 1, 1], strides=[2, 2])
    yield case("QLinearConv", x[:, :, 0], *left, w[:, :, 0], *right, *result, auto_pad="SAME_UPPER")

    yield microsoft("QGemm", a[0], *left, b.T, *columns, bias, *result, transB=1)
    yield microsoft("QGemm", a[0].T, *left, b, *right, transA=1, alpha=0.5)
    yield microsoft("MatMulIntegerToFloat", a, b, left[0], columns[0], left[1], columns[1], sample(3))
    yield microsoft("MatMulIntegerToFloat", a, b, left[0], right[0])
    yield microsoft("DynamicQuantizeMatMul", np.sin(sample(2, 2, 5)), b, *columns, sample(3))
    packed = steps("uint8", 1, 3, 4), weight(4, 12), sample(12), floats(0.01), floats(0.01)
    yield microsoft("QAttention", *packed, integers([2], "int32"), left[1], right[1], num_heads=2)


def embeddings() -> Iterator[Case]:
    ids, segments, mask = (integers([row], "int32") for row in ([4, 0, 2], [0, 1, 1], [1, 1, 0]))
    stored = [steps("uint8", *shape, seed=seed) for seed, shape in enumerate([(5, 4), (3, 4), (2, 4), (4,), (4,)])]
    scales, zero_points = zip(*(scaled("uint8", 0.01 * i, 120 + i) for i in range(1, 6)), strict=True)
    yield microsoft("QEmbedLayerNormalization", ids, segments, *stored, mask, *scales, *zero_points, outputs=2)


def packed_weights() -> Iterator[Case]:
    a, scales = sample(2, 40) / 4, positive(2, 3) / 16
    sizes: dict[str, Any] = {"K": 40, "N": 2, "block_size": 16}
    for bits in (2, 4, 8):
        b, zero_points = steps("uint8", 2, 3, 2 * bits), steps("uint8", 2, -(-3 * bits // 8))
        yield microsoft("MatMulNBits", a, b, scales, bits=bits, **sizes)
        yield microsoft("MatMulNBits", a[None], b, scales.ravel(), zero_points, None, sample(2), bits=bits, **sizes)
    b = steps("uint8", 2, 3, 8)
    yield microsoft("MatMulNBits", a, b, scales, positive(2, 3) + 6, bits=4, **sizes)
    order = integers(np.arange(48) % 3, "int32")
    yield microsoft("MatMulNBits", sample(1, 48), b, scales, None, order, bits=4, K=48, N=2, block_size=16)


def on_real_values() -> Iterator[Case]:
    for dtype, zero in (("uint8", 128), ("int8", 0)):
        x = steps(dtype, 1, 2, 3, 4), *scaled(dtype, 0.0213, zero + 3)
        y = steps(dtype, 2, 1, 4), *scaled(dtype, 0.0171, zero - 9)
        result, shares = scaled(dtype, 0.0197, zero + 5), scaled(dtype, 1 / 256, zero - 128)
        yield from (microsoft(op, *x, *y, *result) for op in ("QLinearAdd", "QLinearMul"))
        yield microsoft("QLinearSigmoid", *x, *shares)
        yield microsoft("QLinearLeakyRelu", *x, *result, alpha=0.3)
        yield microsoft("QLinearSoftmax", *x, *shares, axis=2, opset=13 if zero else 12)
        yield microsoft("QLinearGlobalAveragePool", *x, *result, channels_last=int(zero == 0))
        window: dict[str, Any] = {"kernel_shape": [2, 2], "pads": [1, 0, 0, 1], "channels_last": int(zero == 0)}
        yield microsoft("QLinearAveragePool", *x, *result, count_include_pad=int(zero == 0), **window)
        yield microsoft("QLinearConcat", *result, *x, y[0][None], *y[1:], axis=2)
        yield microsoft("QLinearWhere", integers([1, 0, 0, 1], "bool"), *x, *y, *result)


def halfway() -> Iterator[Case]:
    """Results between two integers, where an odd zero point shows whether it is added before the rounding."""
    x, result = (integers([[[np.arange(120, 136)]]], "uint8"), *scaled("uint8", 0.25, 128)), scaled("uint8", 0.5, 101)
    one = integers(4, "uint8"), *scaled("uint8", 0.25, 0)
    yield from (microsoft(op, *x, *one, *result) for op in ("QLinearAdd", "QLinearMul"))
    yield microsoft("QLinearAveragePool", *x, *scaled("uint8", 0.25, 101), kernel_shape=[1, 2])
    yield microsoft("QLinearGlobalAveragePool", *x, *scaled("uint8", 0.25, 101))
    yield microsoft("QLinearLeakyRelu", *x, *result, alpha=0.5)
    yield microsoft("QLinearConcat", *result, *x, *x, axis=0)


def low_bit_layers() -> Iterator[Case]:
    ids = integers([[0, 2], [-1, 1]])
    for bits, zeros in ((4, None), (4, steps("uint8", 3, 1)), (2, steps("uint8", 3, 1)), (8, steps("uint8", 3, 2))):
        table = steps("uint8", 3, 4 * bits)
        yield microsoft("GatherBlockQuantized", table, ids, positive(3, 2), zeros, bits=bits, block_size=16)
    for direction, count, each in (("forward", 1, ()), ("bidirectional", 2, (12,))):
        parameters = positive(count, *each) / 64, np.zeros((count, *each), "int8")
        inputs = sample(4, 1, 2), weight(count, 2, 12), weight(count, 3, 12), sample(count, 24) / 4, *[None] * 4
        settings = {"hidden_size": 3, "direction": direction, "outputs": 3}
        yield microsoft("DynamicQuantizeLSTM", *inputs, *parameters, *parameters, **settings)


def all_cases() -> list[Case]:
    return [
        *conversions(),
        *products(),
        *embeddings(),
        *packed_weights(),
        *on_real_values(),
        *halfway(),
        *low_bit_layers(),
    ]
