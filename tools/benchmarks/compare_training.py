"""Trains an untrained CNN on Fashion-MNIST with `tensorscope-cli train`, and times its steps beside PyTorch's.

Needs torch and onnx, and Debian's dataset-fashion-mnist. The same interpreter converts the model.
"""

import argparse
import copy
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.jit import _script, _serialization

from tools.command_line import Engine
from tools.samples.fashion_mnist import Split, read_split

BATCH, RATE, TIMED_STEPS, TURNS = 64, 0.001, 60, 3


def untrained(width: int, normalised: bool) -> nn.Module:
    def block(before: int, after: int) -> list[nn.Module]:
        norm = [nn.BatchNorm2d(after)] if normalised else []
        return [nn.Conv2d(before, after, 3, padding=1), *norm, nn.ReLU(), nn.MaxPool2d(2)]

    torch.manual_seed(0)
    head = [nn.Flatten(), nn.Dropout(0.25), nn.Linear(2 * width * 49, 128), nn.ReLU(), nn.Linear(128, 10)]
    return nn.Sequential(*block(1, width), *block(width, 2 * width), *head)


def pytorch_step_ms(network: nn.Module, data: Split, device: str) -> float:
    network = copy.deepcopy(network).train().to(device)
    optimiser = torch.optim.Adam(network.parameters(), RATE)
    times = []
    for positions in torch.randperm(len(data.classes)).split(BATCH)[:TIMED_STEPS]:
        start = time.perf_counter()
        optimiser.zero_grad()
        images, classes = data.images[positions].to(device), data.classes[positions].to(device)
        loss = nn.functional.cross_entropy(network(images), classes)
        loss.backward()
        optimiser.step()
        loss.item()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--backend", default="cpu", help="beside vulkan[:N], PyTorch runs on CUDA")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=3, help="for the accuracy; 0 only times")
    arguments = parser.parse_args()
    engine = Engine(arguments.cli, arguments.backend, arguments.threads)
    torch.set_num_threads(arguments.threads)
    device = "cpu" if arguments.backend == "cpu" else "cuda"
    torch.backends.cudnn.allow_tf32 = False
    os.environ["TENSORSCOPE_PYTHON"] = sys.executable

    passed = True
    print("| channels | BatchNorm | PyTorch | Tensorscope | ratio | test accuracy |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        splits = {prefix: read_split(arguments.data, prefix) for prefix in ("train", "t10k")}
        for prefix, split in splits.items():
            np.savez(folder / prefix, input=split.images, target=split.classes)
        train = ["train", f"{folder}/cnn.pt", "--data", f"{folder}/train.npz", "--out", f"{folder}/trained.onnx"]
        train += ["--loss", "cross-entropy", "--optimizer", "adam", "--lr", str(RATE), "--batch", str(BATCH)]
        train += ["--overwrite"]
        for width, normalised in [(16, True), (32, True), (32, False)]:
            network = untrained(width, normalised)
            _serialization.save(_script.script(copy.deepcopy(network)), str(folder / "cnn.pt"))
            turns = [
                (
                    pytorch_step_ms(network, splits["train"], device),
                    engine.call(*train, "--steps", str(TIMED_STEPS))["step_ms"],
                )
                for _ in range(TURNS)
            ]
            theirs, ours = map(min, zip(*turns, strict=True))
            test = ["--epochs", str(arguments.epochs), "--test", f"{folder}/t10k.npz"]
            accuracy = engine.call(*train, *test)["test_accuracy"] if arguments.epochs else None
            passed = passed and ours <= 2 * theirs and (accuracy is None or accuracy >= 0.88)
            cells = [f"{width}, {2 * width}", "yes" if normalised else "no", f"{theirs:.1f}", f"{ours:.1f}"]
            cells += [f"{ours / theirs:.2f}×", "" if accuracy is None else f"{accuracy:.1%}"]
            print(f"| {' | '.join(cells)} |", flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
