"""Arithmetic and activations."""

from collections.abc import Iterator

import torch

from tests.makers.operator_cases.notation import INF, NAN, Case, case, floats, integers, sample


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
        signed = integers([-100, -100, 100, 100], "int8"), integers([1, 9, 8, -1], "int8")
        yield case("BitShift", *signed, version=28, reference=True, direction=direction)
    yield case("Mod", floats([-7.5, 7.5, 1]), floats([2, -2, 4]), version=28, reference=True)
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
    yield case("CastLike", sample(3), floats([0]).astype("float64"))
    yield case("BitCast", floats([1, -0.5, INF]), version=26, to=6, pytorch=lambda x: x.view(torch.int32))
    yield case("BitCast", floats([1, -2]).astype("float16"), version=26, to=10, pytorch=lambda x: x)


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
    near_zero = floats([-1, -0.75, -0.25, -1e-6, 0, 1e-9, 0.4, 3])
    yield case("Log1p", near_zero, version=29, pytorch=torch.log1p)
    yield case("Expm1", near_zero, version=29, pytorch=torch.expm1)
    yield case("SwiGLU", sample(2, 3), sample(2, 3, seed=1), version=28, reference=True, alpha=0.5)
    yield case("GeGLU", sample(2, 3), sample(2, 3, seed=1), version=29, reference=True, approximate="tanh")


def withdrawn() -> Iterator[Case]:
    x = sample(1, 2, 3, 4)
    yield from (case(op, sample(5), version=8, alpha=0.5, beta=2.0) for op in ("Affine", "ScaledTanh"))
    yield case("ParametricSoftplus", sample(5), version=8, alpha=0.5, beta=2.0)
    yield case("ImageScaler", x, version=8, scale=0.5, bias=[1.0, -2.0])
    yield case("Crop", x, version=8, border=[1, 0, 1, 1])
    yield case("Crop", x, version=8, border=[2, 1, 0, 0], scale=[1, 2])
