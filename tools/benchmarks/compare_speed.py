"""Times tensorscope-cli beside its peers, on networks with seeded random weights, from each kind of file.

On the CPU the peers are ONNX Runtime, for a forward run's time and memory, and PyTorch. With `--backend vulkan` the
peer is PyTorch on CUDA without TF32, and a large matrix product is timed against cuBLAS. The sides take turns, and a
figure is the best of the turns' medians. Exits 1 if the sides' outputs differ, and 2 if something could not be run.
Needs torch, torchvision, transformers, onnx and onnxscript, and for the CPU onnxruntime.
"""

import argparse
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import onnx
import torch
import torchvision
from torch import Tensor, nn

from tools.benchmarks import networks, peer_jobs
from tools.command_line import CannotRunError, Engine, peak_megabytes
from tools.models import onnx_export

MODES = ("forward", "inspect", "backward")
EXTRAS = ("compiled", "layers", "memory", "batch", "start", "matmul")
TOLERANCES = {"f32": 1e-3, "f16": 5e-2}
LARGE_BATCH = 32
MATRIX_SIDE = 4096
CHAINED_PRODUCTS = 16

Measure = Callable[[], float]
Figures = dict[str, tuple[float, float]]
"""Ours and the other side's, by the title of the comparison."""


@dataclass(frozen=True)
class Contest:
    engine: Engine
    precision: str
    rounds: int
    runs: int
    folder: Path

    @property
    def device(self) -> str:
        return "cpu" if self.engine.backend == "cpu" else "cuda"

    def arguments(self, model: Path, image: Tensor) -> list[str | Path]:
        file = self.folder / f"input-{'x'.join(map(str, image.shape))}.npy"
        np.save(file, image.cpu().numpy())
        return [model, "--input", file, "--precision", self.precision]

    def ours(self, model: Path, image: Tensor, mode: str, runs: int = 0) -> float:
        options = ["--mode", mode, "--runs", str(runs or self.runs)]
        return float(self.engine.call("bench", *self.arguments(model, image), *options)["median_ms"])

    def theirs(self, prepare: Callable[..., AbstractContextManager[peer_jobs.Job]], *arguments: object) -> float:
        warm_ups = 2 if self.device == "cpu" else 10
        ends = []
        with prepare(*arguments) as job:
            for _ in range(warm_ups + self.runs):
                job()
                if self.device == "cuda":
                    torch.cuda.synchronize()
                ends.append(time.perf_counter())
        return 1000 * float(np.median(np.diff(ends[warm_ups - 1 :])))

    def best_of_turns(self, sides: Mapping[str, Measure]) -> dict[str, float]:
        """Whatever else the machine is doing then slows the sides alike."""
        turns = [{name: measure() for name, measure in sides.items()} for _ in range(self.rounds)]
        return {name: min(turn[name] for turn in turns) for name in sides}


@dataclass(frozen=True)
class Entrant:
    network: nn.Module
    file: Path
    image: Tensor
    onnx: Path  # What ONNX Runtime gets.


def entrants(arguments: argparse.Namespace, folder: Path, device: str) -> Iterator[tuple[str, Entrant]]:
    exports = dict.fromkeys([*arguments.export, *(["dynamo"] if device == "cpu" and "pt2" in arguments.export else [])])
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), multiprocessing.get_context("spawn")) as pool:
        files = {(x, y): pool.submit(networks.file_of, x, y, folder) for x in arguments.names for y in exports}
    for name in arguments.names:
        network, x = networks.build(name)
        for export in arguments.export:
            if failure := files[name, export].exception():
                print(f"{name}: PyTorch cannot write it by {export}: {str(failure)[:100]}")
                continue
            file = files[name, export].result()
            twin = files[name, "dynamo"].result() if device == "cpu" and export == "pt2" else file
            yield f"{name}, {export}", Entrant(network.to(device), file, x.to(device), twin)


def error_of(contest: Contest, given: Entrant) -> float:
    """The greatest difference from PyTorch, as a share of the largest output."""
    results = contest.folder / "outputs.npz"
    contest.engine.call("run", *contest.arguments(given.file, given.image), "--out", results)
    with torch.no_grad(), np.load(results) as ours:
        expected = given.network(given.image).cpu().numpy()
        return float(np.abs(ours[ours.files[0]] - expected).max() / np.abs(expected).max())


def times_of(contest: Contest, given: Entrant, mode: str) -> Figures:
    jobs = {"inspect": {"PyTorch's hooks": peer_jobs.hooked}, "backward": {"PyTorch": peer_jobs.with_gradients}}
    jobs["forward"] = {"PyTorch": peer_jobs.eager, "a CUDA graph": peer_jobs.cuda_graph}
    jobs["compiled"] = {"torch.compile": peer_jobs.compiled}
    sides = {peer: partial(contest.theirs, job, given.network, given.image) for peer, job in jobs[mode].items()}
    mode = "forward" if mode == "compiled" else mode
    if mode == "forward" and contest.device == "cpu":
        runtime = (peer_jobs.optimised_runtime, given.onnx, given.image, contest.engine.threads)
        sides = {"ONNX Runtime": partial(contest.theirs, *runtime)}
    best = contest.best_of_turns({**sides, "ours": partial(contest.ours, given.file, given.image, mode)})
    return {f"{mode} against {peer}, ms": (best["ours"], best[peer]) for peer in sides}


def layer_times_of(contest: Contest, given: Entrant) -> Figures:
    if contest.device == "cuda":
        timed = contest.engine.call("bench", *contest.arguments(given.file, given.image), "--runs", str(contest.runs))
        return {"the layers' times against a forward run's on the device, ms": (timed["layers_ms"], timed["device_ms"])}

    def total() -> float:
        report = contest.engine.call("run", *contest.arguments(given.file, given.image), "--runs", "10")
        return float(sum(layer["ms"] or 0 for layer in report["layers"]))

    best = contest.best_of_turns({"sum": total, "run": partial(contest.ours, given.file, given.image, "forward")})
    return {"the layers' times against a forward run, ms": (best["sum"], best["run"])}


def memory_of(contest: Contest, given: Entrant) -> Figures:
    arguments = contest.arguments(given.file, given.image)
    ours = peak_megabytes(contest.engine.command_line("bench", *arguments, "--mode", "forward", "--runs", "2"))
    theirs = peer_jobs.runtime_megabytes(given.onnx, Path(arguments[2]), contest.engine.threads)
    return {"peak memory against ONNX Runtime, MB": (ours, theirs)}


def batch_times_of(contest: Contest, given: Entrant) -> Figures:
    if not given.file.stem.endswith("torchscript"):
        return {}
    batch = given.image.repeat_interleave(LARGE_BATCH, 0)
    runs = max(contest.runs // 8, 1)
    best = contest.best_of_turns(
        {
            "many": partial(contest.ours, given.file, batch, "forward", runs),
            "one": partial(contest.ours, given.file, given.image, "forward"),
        }
    )
    return {f"an item in a batch of {LARGE_BATCH} against one alone, ms": (best["many"] / LARGE_BATCH, best["one"])}


def start_times_of(contest: Contest, given: Entrant) -> Figures:
    """Whole processes. The driver keeps no shaders, and Tensorscope's cache is at first an empty folder."""

    def seconds() -> float:
        start = time.perf_counter()
        contest.engine.call("run", *arguments)
        return time.perf_counter() - start

    arguments = contest.arguments(given.file, given.image)
    with tempfile.TemporaryDirectory() as caches:
        settings = {"XDG_CACHE_HOME": caches, "__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
        with mock.patch.dict(os.environ, settings):
            return {"a first run with empty caches against the next, s": (seconds(), seconds())}


def product_rates(contest: Contest) -> Figures:
    """Both sides chain several products between a number and a sum, so that no matrix is moved to or from the host."""
    matrix = torch.randn(MATRIX_SIDE, MATRIX_SIDE) * MATRIX_SIDE**-0.5
    make = onnx.helper
    nodes = [make.make_node("Mul", ["scale", "matrix"], ["x0"])]
    nodes += [make.make_node("MatMul", [f"x{i}", "matrix"], [f"x{i + 1}"]) for i in range(CHAINED_PRODUCTS)]
    nodes.append(make.make_node("ReduceSum", [f"x{CHAINED_PRODUCTS}"], ["sum"]))
    ends = [[make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 1])] for name in ("scale", "sum")]
    graph = make.make_graph(nodes, "products", *ends, [onnx.numpy_helper.from_array(matrix.numpy(), "matrix")])
    file = contest.folder / "products.onnx"
    onnx_export.save(make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=9), file, {})
    matrix = matrix.to(contest.device)

    def chain(scale: Tensor) -> Tensor:
        x = scale * matrix
        for _ in range(CHAINED_PRODUCTS):
            x = x @ matrix
        return x.sum()

    one = torch.ones(1, 1, device=contest.device)
    best = contest.best_of_turns(
        {
            "cuBLAS": partial(contest.theirs, peer_jobs.eager, chain, one),
            "ours": partial(contest.ours, file, one, "forward"),
        }
    )
    work = CHAINED_PRODUCTS * 2 * MATRIX_SIDE**3 / 1e9
    return {"a matrix product's rate against cuBLAS, TFLOP/s": (work / best["ours"], work / best["cuBLAS"])}


def print_tables(results: Mapping[str, Figures]) -> None:
    for title in dict.fromkeys(title for figures in results.values() for title in figures):
        rows = {name: figures[title] for name, figures in results.items() if title in figures}
        print(f"\n{title}")
        for name, (ours, theirs) in rows.items():
            print(f"  {name:<32} {ours:9.2f} {theirs:9.2f} {ours / theirs:7.2f}×")
        if len(rows) > 1:
            print(f"  {'geometric mean':<52} {statistics.geometric_mean(a / b for a, b in rows.values()):7.2f}×")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", metavar="CLI", help="the tensorscope-cli program")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(networks.NAMES)}, or torchvision's")
    parser.add_argument("--backend", default="cpu", help="cpu (default) or vulkan[:N]")
    parser.add_argument("--precision", choices=TOLERANCES, default="f32", help="Tensorscope's; the peers keep float32")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both sides")
    parser.add_argument("--only", action="append", choices=MODES + EXTRAS, help="a comparison to make; repeatable")
    parser.add_argument("--export", action="append", choices=networks.EXPORTS, help="a kind of file; repeatable")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side")
    parser.add_argument("--runs", type=int, help="timed runs in each turn (default: 9 on the CPU, else 40)")
    parser.add_argument("--keep", type=Path, help="a folder to leave the exported models in, and to take them from")
    arguments = parser.parse_intermixed_args()
    on_cpu = arguments.backend == "cpu"
    if not on_cpu and arguments.backend.partition(":")[0] != "vulkan":
        parser.error("--backend must be cpu or vulkan[:N]")
    if not on_cpu and not torch.cuda.is_available():
        parser.error("the peer of Vulkan is PyTorch on CUDA, which is not available")
    if unknown := set(arguments.names) - {*networks.NAMES, *torchvision.models.list_models(torchvision.models)}:
        parser.error(f"there is no network called {', '.join(sorted(unknown))}")
    arguments.names, arguments.export = arguments.names or networks.NAMES, arguments.export or networks.EXPORTS
    if arguments.runs is None:
        arguments.runs = 9 if on_cpu else 40
    if min(arguments.threads, arguments.rounds, arguments.runs) < 1:
        parser.error("--threads, --rounds and --runs must be at least 1")
    absent = {"compiled", "matmul", "start"} if on_cpu else {"memory"}
    if refused := absent.intersection(arguments.only or []):
        parser.error(f"{min(refused)} is not compared on {arguments.backend}")
    arguments.only = arguments.only or [each for each in MODES + EXTRAS if each not in absent]
    return arguments


def main() -> int:
    arguments = parse_arguments()
    peer_jobs.configure_pytorch(arguments.threads)
    comparisons: dict[str, Callable[[Contest, Entrant], Figures]] = {
        **{mode: partial(times_of, mode=mode) for mode in (*MODES, "compiled")},
        "layers": layer_times_of,
        "memory": memory_of,
        "batch": batch_times_of,
        "start": start_times_of,
    }
    chosen = [compare for name, compare in comparisons.items() if name in arguments.only]
    engine = Engine(arguments.cli, arguments.backend, arguments.threads)
    print(f"PyTorch {torch.__version__}, threads: {engine.threads}")
    print(f"The best of {arguments.rounds} medians of {arguments.runs} runs; Tensorscope's figure is the first.")
    results: dict[str, Figures] = {}
    status = 0
    with tempfile.TemporaryDirectory() as scratch:
        contest = Contest(engine, arguments.precision, arguments.rounds, arguments.runs, Path(scratch))
        try:
            for name, given in entrants(arguments, arguments.keep or contest.folder, contest.device) if chosen else ():
                error = error_of(contest, given)
                agrees = error <= TOLERANCES[arguments.precision]
                status = status if agrees else 1
                results[name] = {title: pair for each in chosen for title, pair in each(contest, given).items()}
                so_far = "".join(f"; {ours:.2f} against {theirs:.2f}" for ours, theirs in results[name].values())
                print(f"{name}: error {error:.1e}{'' if agrees else ', DIFFERENT'}{so_far}", flush=True)
            if "matmul" in arguments.only:
                results[f"{MATRIX_SIDE}×{MATRIX_SIDE}"] = product_rates(contest)
        except CannotRunError as failure:
            print(failure, file=sys.stderr)
            status = 2
    print_tables(results)
    return status


if __name__ == "__main__":
    sys.exit(main())
