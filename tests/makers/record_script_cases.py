"""Records PyTorch's answers for the script API in tests/data/script/cases.json, which cases.js checks.

A case has a `name`, `inputs` as nested lists, and `code`: an expression over a, b, c… that gives `output`, of `shape`
and `dtype`. `gradients` are those of the sum of the output times `weights`. `trace` is "cut" where the code takes
values out of the trace, and "gradient" where the output is made of a gradient.
"""

import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as fn

ROOT = Path(__file__).resolve().parents[2]
Reference = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """`inputs` are shapes such as "2x3 3 +2": "+" is positive, "=" has ties and zeros, and "." is a scalar."""

    name: str
    inputs: str
    code: str
    reference: Reference
    trace: str = ""


def method(call: str, inputs: str, reference: Reference) -> Case:
    return Case(f"{call} of {inputs}", inputs, f"a.{call}", reference)


def function(code: str, inputs: str, reference: Reference) -> Case:
    return Case(f"{code} of {inputs}" if inputs else code, inputs, code, reference)


def cut(code: str, inputs: str, reference: Reference) -> Case:
    return Case(code, inputs, code, reference, "cut")


def elementwise() -> Iterator[Case]:
    for name in ["neg", "abs", "sign", "floor", "round", "square", "exp", "sin", "cos", "tan", "sigmoid", "tanh"]:
        yield method(f"{name}()", "2x3", getattr(torch, name))
    for name in ["relu", "elu", "gelu", "silu", "softplus"]:
        yield method(f"{name}()", "2x3", getattr(fn, name))
    for name in ["abs", "relu", "sign", "square"]:
        yield method(f"{name}()", "=2x4", getattr(torch, name))
    for name in ["sqrt", "log"]:
        yield method(f"{name}()", "+2x3", getattr(torch, name))
    for name in ["add", "sub", "mul", "div", "maximum", "minimum"]:
        yield method(f"{name}(b)", "2x1x3 2x1", getattr(torch, name))
        yield method(f"{name}(0.25)", "4", partial(getattr(torch, name), other=torch.tensor(0.25)))
    for name in ["eq", "lt", "le", "gt", "ge", "maximum", "minimum"]:
        yield method(f"{name}(b)", "=2x4 =4", getattr(torch, name))
    yield method("add(b, 1)", "2x3 2x1", torch.add)
    yield method("mul([1, 2, 3])", "2x3", lambda a: a * torch.tensor([1, 2, 3]))
    yield method("mul(b)", ". .", torch.mul)
    yield method("pow(3)", "4", lambda a: a**3)
    yield method("pow(-1.5)", "+4", lambda a: a**-1.5)
    yield method("pow(b)", "+2x3 3", torch.pow)
    yield method("div(2).round()", "=8", lambda a: (a / 2).round())
    yield method("clip(-0.5, 0.75)", "2x4", lambda a: a.clamp(-0.5, 0.75))
    yield method("clip(0)", "2x3", lambda a: a.clamp(0))
    yield method("clip(null, 0.5)", "2x3", lambda a: a.clamp(max=0.5))
    yield method("leakyRelu()", "2x3", fn.leaky_relu)
    yield method("leakyRelu(0.2)", "2x3", lambda a: fn.leaky_relu(a, 0.2))
    yield method("elu(2)", "2x3", lambda a: fn.elu(a, 2))
    yield method("mul(100).softplus()", "4", lambda a: fn.softplus(a * 100))
    yield method("mul(100).logSoftmax()", "4", lambda a: (a * 100).log_softmax(0))
    yield method('cast("int32")', "2x3", lambda a: a.int())
    yield method('cast("int64").div(2)', "=4", lambda a: a.long() / 2)
    yield method('cast("int32").mul(0.5)', "=4", lambda a: a.int() * 0.5)
    yield method('cast("int32").add(b)', "=4 4", lambda a, b: a.int() + b)
    yield method('cast("float64").exp().cast("float32")', "4", torch.exp)
    mixed = 'full([2], 200, {dtype: "uint8"}).add(full([2], 1, {dtype: "int8"}))'
    yield function(mixed, "", lambda: torch.full([2], 200).byte() + torch.ones(2).char())
    yield method('cast("float16").add(b.cast("bfloat16")).detach()', "=4 =4", lambda a, b: (a + b).detach())
    yield function("tensor(a).mul(a)", "4", lambda a: a.detach() * a)
    yield function('tensor(a, {dtype: "int32"})', "=4", lambda a: a.int())
    yield method("gt(0).mul(a)", "2x3", lambda a: (a > 0) * a)
    yield method('to("cpu").tanh().to(a.backend).mul(a)', "4", lambda a: a.tanh() * a)
    yield method("copy().mul(a)", "4", lambda a: a.clone() * a)
    yield method("detach().mul(a)", "4", lambda a: a.detach() * a)
    yield function("noGrad(() => a.exp()).mul(a)", "4", lambda a: a.detach().exp() * a)
    yield function("where(a.gt(0), a, b)", "2x3 3", lambda a, b: torch.where(a > 0, a, b))
    yield function("where(a.lt(0), 0.5, a)", "2x3", lambda a: torch.where(a < 0, 0.5, a))
    yield function('op("Erf", [a])', "4", torch.erf)
    yield function('op("HardSigmoid", [a], {alpha: 1 / 6, beta: 0.5})', "4", fn.hardsigmoid)
    yield function('op("Split", [a, [1, 3]], {axis: 1}, {outputs: 2})[1]', "2x4", lambda a: a.split([1, 3], 1)[1])


def reductions() -> Iterator[Case]:
    theirs: dict[str, Reference] = {"max": torch.amax, "min": torch.amin, "norm": torch.linalg.vector_norm}
    theirs |= {"sum": torch.sum, "mean": torch.mean, "variance": torch.var, "std": torch.std}
    for name, reference in theirs.items():
        last = "[-1]" if name == "norm" else "-1"
        keep = "{keepAxes: true}" if name == "std" else "true"
        yield method(f"{name}()", "2x3", reference)
        yield method(f"{name}({last})", "2x3", partial(reference, dim=-1))
        yield method(f"{name}([0, 2], {keep})", "2x2x2", partial(reference, dim=(0, 2), keepdim=True))
    yield method("norm(1, true)", "2x3", lambda a: a.norm(dim=1, keepdim=True))
    yield method("std(1, {correction: 0})", "2x3", lambda a: a.std(1, False))
    yield method("variance(null, {correction: 2})", "2x3", lambda a: a.var(correction=2))
    yield method("argmax(null)", "2x3", lambda a: a.argmax(None))
    yield method("max(1)", "=2x6", lambda a: a.amax(1))
    yield method("mul(0).norm()", "3", lambda a: (a * 0).norm())
    yield Case("sum of bytes", "", 'full([2], 200, {dtype: "uint8"}).sum()', lambda: torch.full([2], 200).byte().sum())
    yield method("prod()", "2x2", torch.prod)
    yield method("prod(1, true)", "=3x3", lambda a: a.prod(1, True))
    yield method("gt(0).mean()", "2x3", lambda a: (a > 0).double().mean())
    for name in ["argmax", "argmin"]:
        yield method(f"{name}()", "2x3", getattr(torch, name))
        yield method(f"{name}(-1)", "=3x4", partial(getattr(torch, name), dim=-1))
    for name, same in {"softmax": "softmax", "logSoftmax": "log_softmax", "cumsum": "cumsum"}.items():
        yield method(f"{name}()", "2x3", partial(getattr(torch, same), dim=-1))
        yield method(f"{name}(0)", "3x2", partial(getattr(torch, same), dim=0))
    yield method("topk(2).values", "2x4", lambda a: a.topk(2).values)
    yield method("topk(2, 0).indices", "4x2", lambda a: a.topk(2, 0).indices)
    for shapes in ["2x3 3x2", "3 3", "2x3 3", "3 3x2", "2x1x2x3 2x3x1"]:
        yield method("matmul(b)", shapes, torch.matmul)
    yield function('einsum("bij,kj->bki", a, b)', "2x2x3 2x3", partial(torch.einsum, "bij,kj->bki"))
    yield function('einsum("ii->", a)', "3x3", torch.trace)


def views() -> Iterator[Case]:
    yield method("reshape(3, -1)", "2x3", lambda a: a.reshape(3, -1))
    yield method("reshape([])", "1x1", lambda a: a.reshape(()))
    yield method("flatten()", "2x3", torch.flatten)
    yield method("flatten(1)", "2x2x2", lambda a: a.flatten(1))
    yield method("flatten(-2)", "2x2x2", lambda a: a.flatten(-2))
    yield method("transpose()", "2x2x3", lambda a: a.mT)
    yield method("transpose(0, 2)", "2x1x3", lambda a: a.transpose(0, 2))
    yield method("permute(2, 0, 1)", "2x2x3", lambda a: a.permute(2, 0, 1))
    yield method("unsqueeze(-1)", "3", lambda a: a.unsqueeze(-1))
    yield method("squeeze()", "1x3x1", torch.squeeze)
    yield method("squeeze(0)", "1x3x1", lambda a: a.squeeze(0))
    yield method("expand(2, 2, 3)", "2x1", lambda a: a.expand(2, 2, 3))
    yield method('slice("1, 1:3")', "2x4", lambda a: a[1, 1:3])
    yield method('slice("..., ::2")', "2x1x4", lambda a: a[..., ::2])
    yield method('slice(":, -1")', "2x3", lambda a: a[:, -1])
    yield method('slice("::-1, :-1")', "2x3", lambda a: a.flip(0)[:, :-1])
    yield method("narrow(1, 1, 2)", "2x4", lambda a: a.narrow(1, 1, 2))
    yield method("gather([2, 0, 2])", "3x2", lambda a: a[[2, 0, 2]])
    yield method("gather(-1, 1)", "2x3", lambda a: a[:, -1])
    yield method("gather(b.argmax(1), 1)", "2x3 2x3", lambda a, b: a[:, b.argmax(1)])
    yield method("pad(1)", "1x2x2", lambda a: fn.pad(a, [1, 1, 1, 1]))
    yield method("pad([[0, 1], [2, 0]], 0.5)", "1x2x2", lambda a: fn.pad(a, [2, 0, 0, 1], value=0.5))
    yield function("concat([a, b, a], 1)", "2x1 2x2", lambda a, b: torch.cat([a, b, a], 1))
    yield function("stack([a, b])", "3 3", lambda a, b: torch.stack([a, b]))
    yield function("stack([a, b], -1)", "3 3", lambda a, b: torch.stack([a, b], -1))


def moments(x: Tensor) -> Tensor:
    """To one decimal, on which any two generators agree."""
    return (torch.stack([x.mean(), x.std()]) * 10).round()


def creation() -> Iterator[Case]:
    for code in ["zeros([2, 3])", "new Tensor(2, 3)", "Tensor.zeros(2, 3)"]:
        yield function(code, "", lambda: torch.zeros(2, 3))
    for code in ["ones([2, 3])", "Tensor.ones(2, 3)"]:
        yield function(code, "", lambda: torch.ones(2, 3))
    yield function('full([2], 7, {dtype: "int32"})', "", lambda: torch.full([2], 7).int())
    yield function("tensor([1, 2, 3, 4], {shape: [2, 2]})", "", lambda: torch.arange(1.0, 5).view(2, 2))
    yield function("arange(4)", "", lambda: torch.arange(4.0))
    yield function("arange(2, -1, -0.75)", "", lambda: torch.arange(2, -1, -0.75))
    yield function("linspace(-1, 2, 5)", "", lambda: torch.linspace(-1, 2, 5))
    yield function("eye(3)", "", lambda: torch.eye(3))
    yield function("oneHot([2, 0], 3)", "", lambda: fn.one_hot(torch.tensor([2, 0]), 3).double())
    of = "(x => stack([x.mean(), x.std()]).mul(10).round())"
    yield function(f"{of}(randn([40000]))", "", lambda: moments(torch.randn(40000)))
    yield function(f"{of}(rand([40000], {{seed: 3}}))", "", lambda: moments(torch.rand(40000)))
    gaussian = "zeros([40000]).fill(() => randomGaussian(2, 0.5))"
    yield function(f"{of}({gaussian})", "", lambda: moments(torch.normal(2, 0.5, [40000])))
    yield function(
        f"{of}(new Dropout(0.2).forward(ones([40000])))", "", lambda: moments(fn.dropout(torch.ones(40000), 0.2))
    )
    yield function("(seed(5), randn([3])).sub((seed(5), randn([3])))", "", lambda: torch.zeros(3))
    facts = "tensor([a.rank, a.nElements, a.size(-1), ...a.shape, ...a.D, ...a.size()])"
    yield cut(facts, "2x3", lambda a: torch.tensor([a.ndim, a.numel(), a.size(-1), *a.shape * 3]).double())
    flags = "tensor([a.detach().needsGradient, a.detach().requiresGrad().exp().needsGradient])"
    yield cut(flags, "2", lambda a: torch.tensor([a.detach().requires_grad, a.exp().requires_grad]).double())
    yield cut("zeros([2], {dtype: a.argmax().dtype})", "2", lambda a: torch.zeros(2, dtype=a.argmax().dtype))
    yield cut("Tensor.fromArray([a.toArray(), a.value])", "2x2", lambda a: torch.stack([a, a]))
    yield cut("tensor([a.get(1, 0), a.get(-1, -1), a.sum().item()])", "2x2", lambda a: torch.stack([*a[1], a.sum()]))
    yield cut("tensor(a.transpose().T)", "2x3", lambda a: a.T.flatten())
    yield cut("a.copy().set(9, 1).add(a)", "3", lambda a: a.index_fill(0, torch.tensor(1), 9) + a)
    yield cut("a.fill(i => 2 * i).exp()", "3", lambda _: (2 * torch.arange(3.0)).exp())
    yield cut("(a.T = b.T.slice(), a.T[0] = 1, a.exp())", "3 3", lambda _, b: torch.cat([torch.ones(1), b[1:]]).exp())
    yield cut("a.assign(b).exp()", "3 3", lambda _, b: b.exp())


def lrn(x: Tensor, radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5) -> Tensor:
    """TensorFlow's: channels are last, and alpha is not divided by the size of the window."""
    size = 2 * radius + 1
    return fn.local_response_norm(x.reshape(-1, x.shape[-1], 1), size, alpha * size, beta, bias).view(x.shape)


def windows() -> Iterator[Case]:
    for name, reference, weight in [
        ("conv2d", fn.conv2d, "2x1x2x2"),
        ("convTranspose2d", fn.conv_transpose2d, "1x2x2x2"),
    ]:
        yield method(f"{name}(b)", f"1x3x3 {weight}", reference)
        options = "{bias: c, stride: [2, 1], padding: [1, 0], dilation: [1, 2]}"
        spread = partial(reference, stride=(2, 1), padding=(1, 0), dilation=(1, 2))
        yield method(f"{name}(b, {options})", f"2x1x3x3 {weight} 2", spread)
        yield method(f"{name}(b, {{groups: 2}})", "1x2x2x3 2x1x2x2", partial(reference, groups=2))
    padded = partial(fn.conv_transpose2d, stride=2, padding=1, output_padding=1)
    yield method("convTranspose2d(b, {stride: 2, padding: 1, outputPadding: 1})", "1x1x2x2 1x1x3x3", padded)
    for name, reference in [("maxPool2d", fn.max_pool2d), ("avgPool2d", fn.avg_pool2d)]:
        yield method(f"{name}(2)", "1x4x5", partial(reference, kernel_size=2))
        sliding = partial(reference, kernel_size=(3, 2), stride=2, padding=1)
        yield method(f"{name}([3, 2], {{stride: 2, padding: 1}})", "2x1x3x3", sliding)
    yield method("maxPool2d(2, {stride: 1, dilation: 2})", "1x1x4x4", lambda a: fn.max_pool2d(a, 2, 1, dilation=2))
    yield method("maxPool2d(2)", "=1x4x4", lambda a: fn.max_pool2d(a, 2))
    yield method("layerNorm()", "2x4", lambda a: fn.layer_norm(a, [4]))
    scaled = "{weight: b, bias: c, epsilon: 0.1}"
    yield method(f"layerNorm({scaled})", "2x3 3 3", lambda a, b, c: fn.layer_norm(a, [3], b, c, 0.1))
    yield method("batchNorm()", "4x2", lambda a: fn.batch_norm(a, None, None, training=True))
    yield method(f"batchNorm({scaled})", "2x2x3 2 2", lambda a, b, c: fn.batch_norm(a, None, None, b, c, True, eps=0.1))
    yield method("batchNorm({mean: b, variance: c})", "3x2 2 +2", lambda a, b, c: (a - b) / (c + 1e-5).sqrt())
    yield method("lrn()", "1x1x1x13", lrn)
    yield method("lrn({depthRadius: 2, bias: 1, alpha: 1, beta: 0.5})", "1x2x1x6", partial(lrn, radius=2))
    yield method("lrn({depthRadius: 1, bias: 2, alpha: 0.3, beta: 0.75})", "2x4", lambda a: lrn(a, 1, 2, 0.3, 0.75))
    yield method("lrn({depthRadius: 0})", "3", partial(lrn, radius=0))


def losses() -> Iterator[Case]:
    yield function("mse(a, b)", "2x3 2x3", fn.mse_loss)
    yield function("mse(a, 1)", "3", lambda a: fn.mse_loss(a, torch.ones(3)))
    yield function("mae(a, b)", "2x3 2x3", fn.l1_loss)
    labels = torch.tensor([2, 0, 1, 1])
    yield function("crossEntropy(a, [2, 0, 1, 1])", "4x3", lambda a: fn.cross_entropy(a, labels))
    yield function("crossEntropy(a, tensor([2, 0, 1, 1]))", "4x3", lambda a: fn.cross_entropy(a, labels))
    yield function("crossEntropy(a, [[2, 0], [1, 1]])", "2x2x3", lambda a: fn.cross_entropy(a.view(4, 3), labels))
    yield function("crossEntropy(a, 2)", "3", lambda a: fn.cross_entropy(a, labels[0]))
    yield function("crossEntropy(a, b.softmax())", "2x3 2x3", lambda a, b: fn.cross_entropy(a, b.softmax(1)))
    binary = fn.binary_cross_entropy_with_logits
    name = "binaryCrossEntropyWithLogits"
    yield function(f"{name}(a, b.sigmoid())", "2x3 2x3", lambda a, b: binary(a, b.sigmoid()))
    yield function(f"{name}(a.mul(60), [1, 1, 1, 1])", "4", lambda a: binary(a * 60, torch.ones(4)))


def layer(made: str, inputs: str, module: torch.nn.Module, call: str = "m.forward(a)") -> Case:
    """A layer whose weights are b, c…; assign() first holds them to the shapes that the layer chose."""
    weights = dict(zip((name for name, _ in module.named_parameters()), "bcde", strict=False))
    fills = "".join(f"m.{name}.assign({letter}), m.{name} = {letter}, " for name, letter in weights.items())
    shapes = ["x".join(map(str, weight.shape)) for weight in module.parameters()]

    def reference(a: Tensor, *given: Tensor) -> Any:
        return torch.func.functional_call(module, dict(zip(weights, given, strict=True)), (a,))

    return Case(f"{made} of {inputs}", " ".join([inputs, *shapes]), f"(m => ({fills}{call}))(new {made})", reference)


def evaluated_batch_norm(a: Tensor, b: Tensor) -> Any:
    module = torch.nn.BatchNorm1d(2, momentum=0.3)
    module(a)
    module.eval()(b)
    module.train()(b)
    return module.eval()(a)


def layers() -> Iterator[Case]:
    nn = torch.nn
    for shape in ["3", "2x3", "2x1x3"]:
        yield layer("Linear(3, 2)", shape, nn.Linear(3, 2))
    yield layer("Linear(3, 2, {bias: false})", "2x3", nn.Linear(3, 2, bias=False))
    for name in ["Conv2d", "ConvTranspose2d"]:
        theirs = getattr(nn, name)
        yield layer(f"{name}(1, 2, 2)", "1x3x3", theirs(1, 2, 2))
        spread = "2, 1, 2" if name == "Conv2d" else "{stride: 2, padding: 1, dilation: 2}"
        yield layer(f"{name}(2, 1, 2, {spread})", "2x2x3x3", theirs(2, 1, 2, 2, 1, dilation=2))
        grouped = theirs(2, 4, (1, 2), groups=2, bias=False)
        yield layer(f"{name}(2, 4, [1, 2], {{groups: 2, bias: false}})", "2x2x1x3", grouped)
    yield layer("BatchNorm(2)", "2x2x2x2", nn.BatchNorm2d(2))
    yield layer("LayerNorm(3, {epsilon: 0.01})", "2x3", nn.LayerNorm(3, 0.01))
    yield layer("MaxPool2d(2)", "1x1x4x4", nn.MaxPool2d(2))
    yield layer("AvgPool2d(2, 1, 1)", "1x1x2x2", nn.AvgPool2d(2, 1, 1))
    yield layer("LeakyReLU(0.3)", "2x3", nn.LeakyReLU(0.3))
    yield layer("Flatten(0)", "2x1x2", nn.Flatten(0))
    upsampling = "ConvTranspose2d(1, 1, 3, {stride: 2, padding: 1, outputPadding: 1})"
    yield layer(upsampling, "1x2x2", nn.ConvTranspose2d(1, 1, 3, 2, 1, 1))
    yield layer("Softmax(0)", "2x3", nn.Softmax(0))
    yield layer("Dropout(0.5).eval()", "4", nn.Dropout().eval())
    for name in ["ReLU", "Sigmoid", "Tanh", "GELU", "LeakyReLU", "Softmax", "Flatten"]:
        module = nn.Softmax(-1) if name == "Softmax" else getattr(nn, name)()
        yield layer(f"{name}()", "2x2" if name == "Softmax" else "2x1x2", module)
        yield function(f"{name}(a)", "2x1x2", module)
    table = "(m => (m.weight.assign(a), m.weight = a, m.forward([[2, 0], [2, 1]])))(new Embedding(3, 2))"
    yield Case("Embedding", "3x2", table, lambda a: fn.embedding(torch.tensor([[2, 0], [2, 1]]), a))
    chain = "new Sequential(Object.assign(new Linear(3, 2), {weight: b, bias: c}), new Tanh(), x => x.sum(0))"
    yield Case("Sequential", "2x3 2x3 2", f"{chain}.forward(a)", lambda a, b, c: fn.linear(a, b, c).tanh().sum(0))
    steps = "m.forward(a), m.eval().forward(b), m.train().forward(b), m.eval().forward(a)"
    code = f"(m => ({steps}))(new BatchNorm(2, {{momentum: 0.3}}))"
    yield Case("BatchNorm's running statistics", "3x2 4x2", code, evaluated_batch_norm, "cut")
    model = "Object.assign(new Model(), {fc: new Linear(3, 2), norm: new BatchNorm(2)})"
    code = f'(m => tensor([m.parameters().length, ...m.weights()["fc.weight"].shape]))({model})'
    both = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2))
    counts = [len(list(both.parameters())), *both.state_dict()["0.weight"].shape]
    yield Case("Model", "", code, lambda: torch.tensor(counts).double())


def derivative(f: Reference, order: int, a: Tensor, *others: Tensor) -> Any:
    y = f(a, *others)
    for _ in range(order):
        (y,) = torch.autograd.grad(y.sum(), a, create_graph=True)
    return y


def inner_gradient(f: Reference, a: Tensor) -> Any:
    inner = f(a)
    return torch.autograd.grad((inner * 2 + a * 3).sum(), inner)[0]


def derivatives() -> Iterator[Case]:
    """The output is a derivative, so the recorded gradients are of the next order."""
    bodies: list[tuple[str, str, Reference]] = [
        ("a.pow(4)", "3", lambda a: a**4),
        ("a.tanh().mul(b)", "2x2 2", lambda a, b: a.tanh() * b),
        ("a.sigmoid().log().div(b)", "3 3", lambda a, b: a.sigmoid().log() / b),
        ("a.gelu().add(a.softplus()).add(a.elu())", "4", lambda a: fn.gelu(a) + fn.softplus(a) + fn.elu(a)),
        ("a.matmul(b).sin()", "2x3 3x2", lambda a, b: (a @ b).sin()),
        ("a.softmax().square()", "2x3", lambda a: a.softmax(-1) ** 2),
        ("a.norm().mul(a.std())", "4", lambda a: a.norm() * a.std()),
        ('a.slice("1:").gather([0, 0, 1]).prod()', "3", lambda a: a[1:][[0, 0, 1]].prod()),
        ("crossEntropy(a, [2, 0])", "2x3", lambda a: fn.cross_entropy(a, torch.tensor([2, 0]))),
        ("a.conv2d(b).square()", "1x3x3 2x1x2x2", lambda a, b: fn.conv2d(a, b) ** 2),
        ("a.convTranspose2d(b).square()", "1x2x2 1x1x2x2", lambda a, b: fn.conv_transpose2d(a, b) ** 2),
        ("a.maxPool2d(2).mul(a.avgPool2d(2))", "1x2x4", lambda a: fn.max_pool2d(a, 2) * fn.avg_pool2d(a, 2)),
        ("a.layerNorm().mul(b)", "2x4 4", lambda a, b: fn.layer_norm(a, [4]) * b),
        ("a.batchNorm().sin()", "4x2", lambda a: fn.batch_norm(a, None, None, training=True).sin()),
        ("a.lrn({depthRadius: 1})", "4", partial(lrn, radius=1)),
        ('withGradient("sine", x => x.sin(), (dy, y, x) => dy.mul(x.cos()))(a)', "3", torch.sin),
    ]
    for body, inputs, f in bodies:
        yield Case(f"derivative of {body}", inputs, f"{body}.backward().wrt(a)", partial(derivative, f, 1), "gradient")
    for order in [2, 3]:
        code = "a.sin().mul(a)" + ".backward().wrt(a)" * order
        yield Case(f"derivative {order}", "3", code, partial(derivative, lambda a: a.sin() * a, order), "gradient")
    seeded = "a.sin().backward(b).wrt(a).detach()"
    yield Case("backward of a gradient", "3 3", seeded, lambda a, b: torch.autograd.grad(a.sin(), a, b)[0], "gradient")
    yield Case("grad", "3", "(a.exp().backward(), grad(a))", partial(derivative, torch.exp, 1), "gradient")
    inners: dict[str, Reference] = {"exp()": torch.exp, "copy()": torch.clone, "reshape(3)": lambda a: a.view(3)}
    for call, f in inners.items():
        code = f"(h => h.mul(2).add(a.mul(3)).backward().wrt(h))(a.{call})"
        yield Case(f"gradient of an inner {call}", "3", code, partial(inner_gradient, f), "gradient")


def own_rules() -> Iterator[Case]:
    code = 'withGradient("through", x => x.round(), dy => dy)(a)'
    yield Case("a straight-through rule", "4", code, lambda a: a + (a.round() - a).detach())
    code = 'withGradient("half", (x, w) => x.mul(w), (dy, y, x, w) => [dy.mul(w).div(2), null])(a, b)'
    yield Case("a rule of two inputs", "3 3", code, lambda a, b: (a * b.detach() + (a * b).detach()) / 2 + 0 * b)
    for factor in [2, 3]:
        code = f'tensor(checkGradient(withGradient("f", x => x.mul(x), (dy, y, x) => dy.mul(x).mul({factor})), [a]).ok)'
        yield Case(f"checkGradient of {factor}x for x²", "3", code, partial(passes_check, factor), "cut")


def passes_check(factor: int, a: Tensor) -> Tensor:
    def square(x: Tensor) -> Tensor:
        return x.detach() ** 2 + factor * x.detach() * (x - x.detach())

    return torch.tensor(float(torch.autograd.gradcheck(square, a, raise_exception=False)))


def trained(optimiser: Reference, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    descent = optimiser([b, c])
    for _ in range(5):
        descent.zero_grad()
        fn.linear(a, b, c).tanh().square().mean().backward()
        descent.step()
    return torch.cat([b.flatten(), c])


def optimisers() -> Iterator[Case]:
    theirs: dict[str, Reference] = {
        "SGD([b, c], 0.01)": partial(torch.optim.SGD, lr=0.01),
        "SGD(m, {lr: 0.3, momentum: 0.9})": partial(torch.optim.SGD, lr=0.3, momentum=0.9),
        "Adam(m)": torch.optim.Adam,
        "Adam([b, c], {lr: 0.1})": partial(torch.optim.Adam, lr=0.1),
    }
    for made, optimiser in theirs.items():
        code = (
            f"(m => {{ const o = new {made}; "
            "for (let i = 0; i < 5; i++) o.step(m.forward(a).tanh().square().mean().backward()); "
            "return concat([b.flatten(), c]); })(Object.assign(new Linear(3, 2), {weight: b, bias: c}))"
        )
        yield Case(f"five steps of {made}", "4x3 2x3 2", code, partial(trained, optimiser), "cut")


def drawn(spec: str) -> Tensor:
    """Without "=", no two values are equal, and none lies on a kink."""
    shape = [int(size) for size in re.findall(r"\d+", spec)]
    if spec.startswith("="):
        return torch.randint(-1, 2, shape).double()
    choices = torch.tensor([n / 100 for n in range(11, 190) if n % 25])
    values = choices[torch.randperm(len(choices))[: torch.Size(shape).numel()]].view(shape)
    return values if spec.startswith("+") else values * (2 * torch.randint(2, shape) - 1)


def listed(x: Tensor) -> Any:
    if x.ndim > 0:
        return [listed(row) for row in x]
    value = float(f"{float(x.detach()):.7g}")
    return int(value) if value.is_integer() else value


def recorded(case: Case) -> dict[str, Any]:
    torch.manual_seed(zlib.crc32(case.name.encode()))
    inputs = [drawn(spec).requires_grad_() for spec in case.inputs.split()]
    row = {"name": case.name, "inputs": [listed(x) for x in inputs], "code": case.code}
    output = case.reference(*inputs)
    dtype = "float32" if output.is_floating_point() else str(output.dtype).removeprefix("torch.")
    row |= {"shape": list(output.shape), "dtype": dtype, "output": listed(output)}
    if output.requires_grad and case.trace != "cut":
        weights = torch.randint(1, 10, output.shape) * (2 * torch.randint(2, output.shape) - 1)
        gradients = torch.autograd.grad((output * weights).sum(), inputs, materialize_grads=True)
        row |= {"weights": listed(weights), "gradients": [listed(gradient) for gradient in gradients]}
    return row | ({"trace": case.trace} if case.trace else {})


def uncovered(cases: Sequence[Case]) -> list[str]:
    """The public words for computing that no case uses."""
    files = ["tensor", "functions", "gradients", "layers"]
    source = "".join((ROOT / f"resources/script/{name}.js").read_text() for name in files)
    words = re.findall(r"(?m)^ */// .*\n *(?:function |class |const |static |get |\[\W)?(\w+)", source)
    return sorted(set(words) - set(re.findall(r"\w+", " ".join(case.code for case in cases))))


def main() -> None:
    torch.set_default_dtype(torch.float64)
    families = [elementwise, reductions, views, creation, windows, losses, layers, derivatives, own_rules, optimisers]
    cases = [case for family in families for case in family()]
    if words := uncovered(cases):
        sys.exit(f"no case uses {', '.join(words)}")
    rows = [json.dumps(recorded(case), separators=(",", ":"), allow_nan=False) for case in cases]
    (ROOT / "tests/data/script/cases.json").write_text("[\n" + ",\n".join(rows) + "\n]\n")
    print(f"recorded {len(rows)} cases")


if __name__ == "__main__":
    main()
