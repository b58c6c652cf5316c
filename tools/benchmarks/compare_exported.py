"""Times ResNet-50 as a .pt2 beside its ONNX exports, and ResNet-18's training with and without `watch`.

Needs torch, torchvision and onnx, and resources/python on the PYTHONPATH.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import torch
import torchvision

import tensorscope
from tools.command_line import Engine
from tools.models import onnx_export

TURNS = 5


def time_files(engine: Engine, folder: Path) -> None:
    network, x = torchvision.models.resnet50().eval(), torch.randn(1, 3, 224, 224)
    # An exporter drops what a fresh BatchNorm does not change.
    for parameter in network.parameters():
        parameter.data += torch.randn_like(parameter) * 1e-3
    files = [folder / name for name in ("exported.pt2", "unfolded.onnx", "folded.onnx")]
    torch.export.save(torch.export.export(network, (x,)), files[0])
    for file, folds in zip(files[1:], (False, True), strict=True):
        file.write_bytes(onnx_export.export(network, {"x": x}, ["y"], dynamic=(), fold=folds).SerializeToString())
    graphs: dict[Path, list[float]] = {file: [] for file in files}
    runs: dict[Path, list[float]] = {file: [] for file in files}
    for file in files * TURNS:
        start = time.perf_counter()
        subprocess.run([engine.program, "graph", file], check=True, capture_output=True)
        graphs[file].append((time.perf_counter() - start) * 1e3)
        runs[file].append(engine.call("bench", file, "--runs", "20")["median_ms"])
    for file in files:
        print(f"{file.name}: the graph in {min(graphs[file]):.0f} ms, forward in {min(runs[file]):.2f} ms")


def time_watching(device: str, batch: int, folder: Path) -> None:
    network = torchvision.models.resnet18().to(device)
    optimiser = torch.optim.SGD(network.parameters(), 1e-3, 0.9)
    x, target = torch.randn(batch, 3, 224, 224, device=device), torch.randint(1000, (batch,), device=device)
    # Short turns, as a shared processor's speed drifts.
    steps, turns = (1, 6 * TURNS) if device == "cpu" else (50, TURNS)
    times: dict[bool, list[float]] = {False: [], True: []}
    for watches in [False, True] * (turns + 1):
        with tensorscope.watch(network, folder / "nan.tsrun") if watches else nullcontext():
            start = time.perf_counter()
            for _ in range(steps):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(network(x), target).backward()
                optimiser.step()
            network.fc.bias.sum().item()
            times[watches].append((time.perf_counter() - start) * 1e3 / steps)
    plain, watched = (statistics.median(each[1:]) for each in times.values())
    print(f"a step of {batch} on {device}: {plain:.2f} ms, and {watched:.2f} watched ({watched / plain - 1:+.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--batch", type=int, default=16)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    with tempfile.TemporaryDirectory() as folder:
        time_files(Engine(arguments.cli, arguments.backend, arguments.threads), Path(folder))
        time_watching("cpu" if arguments.backend == "cpu" else "cuda", arguments.batch, Path(folder))


if __name__ == "__main__":
    main()
