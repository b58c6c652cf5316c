"""Trains small networks in PyTorch, and records their losses and final weights in tests/data/training.

Each is exported untrained and for a batch of one. Needs torch, onnx and onnxscript.
"""

import copy
import fnmatch
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from tools.models import onnx_export

FOLDER = Path(__file__).resolve().parents[2] / "tests/data/training"
EXAMPLES, BATCH, STEPS = 22, 8, 20


class Cnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            *(nn.Conv2d(2, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4, momentum=0.3), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(4, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4), nn.Tanh()),
        )
        self.fc = nn.Linear(36, 3)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.features(x).view(x.size(0), -1))


class Attending(nn.Module):
    """With a class token, whose Concat ties the export to one example."""

    def __init__(self, token: bool) -> None:
        super().__init__()
        self.token = nn.Parameter(torch.randn(1, 1, 6)) if token else None
        self.block = nn.TransformerEncoderLayer(6, 2, 8, 0, "gelu", batch_first=True)
        # The dynamo exporter removes a bias of zeros.
        nn.init.normal_(self.block.self_attn.out_proj.bias)
        self.fc = nn.Linear(6, 3)

    def forward(self, x: Tensor) -> Tensor:
        if self.token is not None:
            x = torch.cat([self.token.expand(len(x), 1, 6), x], 1)
        return self.fc(self.block(x).mean(1))


class Recurring(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.gru, self.fc = nn.BatchNorm1d(4), nn.GRU(6, 5, batch_first=True), nn.Linear(5, 3)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.gru(self.norm(x))[0][:, -1])


class Twice(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fc, self.norm, self.head = nn.Linear(5, 5, bias=False), nn.BatchNorm1d(5), nn.Linear(5, 3)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.norm(self.fc(self.norm(self.fc(x)).tanh())))


class OldSoftmax(nn.Module):
    """Over all the axes after the batch, as ONNX's is by default before opset 13. Its export needs its axis removed."""

    def forward(self, x: Tensor) -> Tensor:
        return x.softmax(3) if torch.onnx.is_in_onnx_export() else x.flatten(1).softmax(1).view_as(x)


class Normalising(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(nn.Linear(5, 5), nn.Tanh(), nn.BatchNorm1d(5), nn.Tanh(), nn.BatchNorm1d(5), nn.Linear(5, 3))


def perceptron(outputs: int, *ending: nn.Module) -> nn.Module:
    return nn.Sequential(nn.Linear(5, 7), nn.Tanh(), nn.Linear(7, outputs), *ending)


def classes(*shape: int, count: int = 3) -> Tensor:
    return torch.randint(count, (EXAMPLES, *shape))


def some_ignored(target: Tensor) -> Tensor:
    return target.masked_fill(torch.rand(target.shape) < 0.3, -100)


def without_softmax_axis(model: onnx.ModelProto) -> None:
    model.graph.node[-1].ClearField("attribute")


def into_branches(model: onnx.ModelProto) -> None:
    """Makes the whole network, with its weights, each branch of an If."""
    graph = model.graph
    graph.node[-1].output[0] = "inner"
    result = onnx.helper.make_tensor_value_info("inner", onnx.TensorProto.FLOAT, None)
    branch = onnx.helper.make_graph(graph.node, "branch", [], [result], graph.initializer)
    choice = onnx.helper.make_node("If", ["yes"], ["y"], "choice", then_branch=branch, else_branch=branch)
    yes = onnx.numpy_helper.from_array(np.array(True), "yes")
    graph.CopyFrom(onnx.helper.make_graph([choice], graph.name, graph.input, graph.output, [yes]))


def log_likelihood(probabilities: Tensor, target: Tensor) -> Tensor:
    return functional.nll_loss(probabilities.log(), target)


@dataclass(frozen=True)
class Case:
    network: Callable[[], nn.Module]
    shape: tuple[int, ...]
    target: Callable[[], Tensor] = classes
    criterion: Callable[[Tensor, Tensor], Tensor] = functional.cross_entropy
    adam: bool = False
    mode: str = "train"
    freeze: list[str] = field(default_factory=list)
    exporter: str = "torchscript"
    opset: int = 17
    rewrite: Callable[[onnx.ModelProto], None] = lambda _: None


CASES = {
    "cnn": Case(Cnn, (2, 6, 6)),
    "cnn-adam": Case(Cnn, (2, 6, 6), adam=True),
    "cnn-eval": Case(Cnn, (2, 6, 6), mode="eval"),
    "cnn-frozen": Case(Cnn, (2, 6, 6), freeze=["features.[01].*"]),
    "merged": Case(Normalising, (5,), exporter="dynamo"),
    "called-twice": Case(Twice, (5,)),
    "recurrent": Case(Recurring, (4, 6)),
    "attention": Case(lambda: Attending(False), (4, 6), exporter="dynamo"),
    "class-token": Case(lambda: Attending(True), (4, 6)),
    "regression": Case(lambda: perceptron(2), (5,), lambda: torch.randn(EXAMPLES, 2), functional.mse_loss, adam=True),
    "softmax": Case(lambda: perceptron(3, nn.Softmax(1)), (5,), criterion=log_likelihood),
    "soft-targets": Case(lambda: perceptron(3), (5,), lambda: torch.rand(EXAMPLES, 3).softmax(1)),
    "yes-or-no": Case(
        lambda: perceptron(1, nn.Sigmoid()),
        (5,),
        lambda: classes(count=2),
        lambda p, y: functional.binary_cross_entropy(p[:, 0], y.float()),
    ),
    "segments": Case(lambda: nn.Sequential(nn.Conv2d(2, 3, 3, padding=1)), (2, 4, 5), lambda: classes(4, 5)),
    "multi-label": Case(
        lambda: perceptron(3, nn.Sigmoid()), (5,), lambda: classes(3, count=2).float(), functional.binary_cross_entropy
    ),
    "multi-label-logits": Case(
        lambda: perceptron(3), (5,), lambda: classes(3, count=2).float(), functional.binary_cross_entropy_with_logits
    ),
    "sigmoid-classes": Case(
        lambda: perceptron(3, nn.Sigmoid()),
        (5,),
        criterion=lambda p, y: functional.binary_cross_entropy(p, functional.one_hot(y, 3).float()),
    ),
    "ignored": Case(
        lambda: nn.Sequential(nn.Conv2d(2, 3, 3, padding=1)), (2, 4, 5), lambda: some_ignored(classes(4, 5))
    ),
    "class-token-ignored": Case(lambda: Attending(True), (4, 6), lambda: some_ignored(classes())),
    "old-softmax": Case(
        lambda: nn.Sequential(nn.Conv2d(2, 3, 3), nn.AdaptiveAvgPool2d(1), OldSoftmax()),
        (2, 4, 5),
        criterion=lambda p, y: log_likelihood(p.flatten(1), y),
        opset=11,
        rewrite=without_softmax_axis,
    ),
    "old-softmax-wide": Case(
        lambda: nn.Sequential(nn.Conv2d(2, 3, 3), OldSoftmax()),
        (2, 4, 5),
        lambda: classes(count=18),
        lambda p, y: log_likelihood(p.flatten(1), y),
        opset=11,
        rewrite=without_softmax_axis,
    ),
    "transposed-softmax": Case(
        lambda: nn.Sequential(nn.Conv2d(2, 3, 3, padding=1), nn.Softmax(1)),
        (2, 4, 5),
        lambda: classes(4, 5),
        log_likelihood,
        opset=11,
    ),
    "branches": Case(
        lambda: nn.Sequential(Normalising(), nn.Softmax(1)), (5,), criterion=log_likelihood, rewrite=into_branches
    ),
}


def train(case: Case, network: nn.Module, x: Tensor, target: Tensor) -> list[float]:
    network.train(case.mode == "train")
    weights = [w for name, w in network.named_parameters() if not any(fnmatch.fnmatch(name, p) for p in case.freeze)]
    optimiser = torch.optim.Adam(weights, 0.01) if case.adam else torch.optim.SGD(weights, 0.01, 0.9)
    batches = list(zip(x.split(BATCH), target.split(BATCH), strict=True))
    losses = []
    for step in range(STEPS):
        given, wanted = batches[step % len(batches)]
        optimiser.zero_grad()
        loss = case.criterion(network(given), wanted)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def main() -> None:
    index = {}
    for name, case in CASES.items():
        torch.manual_seed(0)
        network, x, target = case.network(), torch.randn(EXAMPLES, *case.shape), case.target()
        model = onnx_export.export(
            copy.deepcopy(network), {"x": x[:1]}, ["y"], case.exporter, dynamic={}, fold=False, opset=case.opset
        )
        case.rewrite(model)
        onnx_export.save(model, FOLDER / f"{name}.onnx", {})
        losses = train(case, network, x, target)
        with torch.no_grad():
            after = network.eval()(x)
        answers = {"losses": losses, "first_output": after[:1], "final_loss": case.criterion(after, target)}
        np.savez(FOLDER / f"{name}.npz", x=x, target=target, **answers)
        loss = "mse" if case.criterion is functional.mse_loss else "cross-entropy"
        index[name] = {"loss": loss, "adam": case.adam, "mode": case.mode, "freeze": case.freeze}
    (FOLDER / "cases.json").write_text(json.dumps(index, indent=1) + "\n")


if __name__ == "__main__":
    main()
