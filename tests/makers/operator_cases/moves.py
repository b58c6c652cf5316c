"""Shapes, slices and indexing."""

from collections.abc import Iterator
from typing import Any

from tests.makers.operator_cases.notation import Case, case, floats, integers, sample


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
    mean: dict[str, Any] = {"version": 29, "reference": True, "reduction": "mean"}
    yield case("ScatterND", x, integers([[1], [1]]), sample(2, 4), **mean)
    yield case("ScatterElements", integers([-1, 100], "int8"), integers([0, 1]), integers([-2, 101], "int8"), **mean)
    yield from (case("Trilu", x), case("Trilu", x, integers(-1), upper=0))
    yield case("NonZero", floats([[0, 2], [-1, 0]]))
    yield from (case("Compress", x, integers([0, 1, 1], "bool"), axis=1), case("Compress", x, integers([1], "bool")))
    yield case("ReverseSequence", x, integers([3, 1, 2, 2]))
    yield case("ReverseSequence", sample(2, 3, 2), integers([2, 3]), batch_axis=0, time_axis=1)
    yield case("Col2Im", sample(1, 8, 6), integers([3, 4]), integers([2, 2]))
    spread: dict[str, Any] = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 0, 1]}
    yield case("Col2Im", sample(2, 4, 6), integers([3, 4]), integers([2, 2]), **spread)
    cache, update = sample(2, 4, 2), sample(2, 2, 2)
    yield case("TensorScatter", cache, update, integers([2, 0]), version=24)
    yield case("TensorScatter", cache, update, integers([3, 5]), version=24, mode="circular", reference=True)
    yield from (case("Unique", integers([2, -1, 2, 0, -1, 2]), outputs=4, sorted=order) for order in (0, 1))
    yield case("Unique", floats([3, -1, 2, -2.5]), outputs=4)
    yield case("Unique", floats([2, 0, -1, -0.0, 2]).astype("float16"), outputs=4, reference=True)
    yield case("Unique", integers([[2**60 + 1, 2**60, 2**60 + 1], [0, 0, 0]]), outputs=4, axis=-1)


def packing() -> Iterator[Case]:
    newest: dict[str, Any] = {"version": 29, "reference": True}
    yield case("Pack", integers([[1, 2, 3], [31, 0, 16]], "uint8"), bits=5, **newest)
    yield case("Unpack", integers([[65, 31], [12, 64]], "uint8"), integers(3), bits=5, axis=0, **newest)
    yield case("Pack", integers([2, 0, 1] * 9, "uint8"), radix=3, group_size=4, output_type=12, **newest)
    yield case("Unpack", integers([0x8081442F, 2], "uint32"), integers(19), radix=3, group_size=4, **newest)
