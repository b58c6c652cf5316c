"""Resizing, warping and regions of interest."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
from torchvision.ops import deform_conv2d

from tests.makers.operator_cases.notation import Case, case, floats, integers, positive, sample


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
    doubled = torch.nn.Upsample(scale_factor=(2.0, 3.0))
    yield case("Upsample", x, version=6, height_scale=2.0, width_scale=3.0, pytorch=doubled)
    yield case("Upsample", x, version=7, scales=[1.0, 1.0, 2.0, 2.0])


def warps() -> Iterator[Case]:
    x, grid = sample(2, 2, 2, 3), sample(2, 1, 4, 2) * np.float32(0.57)
    for mode, padding, corners in product(("linear", "nearest", "cubic"), ("zeros", "border", "reflection"), (0, 1)):
        names = {"linear": "bilinear", "nearest": "nearest", "cubic": "bicubic"}
        answer = partial(
            torch.nn.functional.grid_sample, mode=names[mode], padding_mode=padding, align_corners=bool(corners)
        )
        wide = x.astype("float64"), grid.astype("float64")
        yield case("GridSample", *wide, mode=mode, padding_mode=padding, align_corners=corners, pytorch=answer)
    yield case("GridSample", x, grid, version=16, mode="bilinear")
    yield case("GridSample", sample(1, 1, 2, 3, 2), sample(1, 2, 1, 2, 3) * np.float32(0.3))
    yield case("AffineGrid", sample(2, 2, 3), integers([2, 1, 2, 3]))
    yield case("AffineGrid", sample(1, 3, 4), integers([1, 1, 2, 2, 3]), align_corners=1)
    x = sample(1, 4, 3, 3) / 2
    offsets = sample(1, 16, 2, 2) * np.float32(0.3)
    yield case("DeformConv", x, sample(2, 4, 2, 2) / 2, offsets[:, :8], version=22, reference=True)
    rest = offsets, sample(2), positive(1, 8, 2, 2) / 4
    window: dict[str, Any] = {"strides": [2, 1], "pads": [1, 0, 0, 1], "dilations": [1, 2]}
    yield case("DeformConv", x, sample(2, 2, 2, 2) / 2, *rest, group=2, offset_group=2, pytorch=deformed, **window)


def deformed(
    x: torch.Tensor, weight: torch.Tensor, offsets: torch.Tensor, bias: torch.Tensor, mask: torch.Tensor
) -> torch.Tensor:
    padded = torch.nn.functional.pad(x, (0, 1, 1, 0))
    return deform_conv2d(padded, offsets, weight, bias, stride=(2, 1), dilation=(1, 2), mask=mask)


def regions() -> Iterator[Case]:
    x, pictures = sample(2, 2, 4, 5), integers([1, 0, 1])
    boxes = floats([[0.6, 0.3, 8.2, 6.9], [-3.1, 1.2, 2.4, 2.1], [5.3, 0.7, 13.4, 7.7]])
    size: dict[str, Any] = {"output_height": 2, "output_width": 3, "spatial_scale": 0.5}
    for mode, ratio in product(("avg", "max"), (0, 2)):
        yield case("RoiAlign", x, boxes, pictures, mode=mode, sampling_ratio=ratio, **size)
    yield case("RoiAlign", x, boxes, pictures, version=10, **size)
    yield case("RoiAlign", x, floats([[2, 2, 2, 2]]), integers([0]), **size)
    yield case("MaxRoiPool", x, np.hstack([floats(pictures[:, None]), boxes]), pooled_shape=[2, 3], spatial_scale=0.5)
    corners = floats([[[0, 0, 2, 2], [2, 2.5, 0, 0.5], [1, 1, 4, 4], [5, 5, 6, 6]]] * 2)
    limits = integers([2]), floats([0.5]), floats([-1])
    for centred in (0, 1):
        yield case("NonMaxSuppression", corners, sample(2, 2, 4), *limits, center_point_box=centred)
    yield case("NonMaxSuppression", corners, floats([[[1, 1, 1, 1]]] * 2), integers([9]))
    yield case("NonMaxSuppression", corners, sample(2, 2, 4))
