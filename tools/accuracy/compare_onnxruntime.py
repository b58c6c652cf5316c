"""Compares tensorscope-cli with ONNX Runtime on the same seeded inputs.

Exits 1 if an output differs by more than 1e-3 of its largest value, or if a heavy layer ran on another backend
than the one asked for; 2 if a model could not be run. Needs numpy and onnxruntime.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from tools.command_line import CannotRunError, Engine

TOLERANCE = 1e-3
HEAVY_OPERATORS = ("Conv", "ConvTranspose", "MatMul", "Gemm")
DTYPES = {"float": "float32", "double": "float64"}
SEQUENCE_LENGTH = 128
ROUNDS = 3


def open_reference(model: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise CannotRunError(f"ONNX Runtime cannot load it: {error}") from error


def seeded_input(declared: onnxruntime.NodeArg, random: np.random.Generator) -> np.ndarray:
    element = declared.type.removeprefix("tensor(").removesuffix(")")
    dtype = np.dtype(DTYPES.get(element, element))
    shape = [
        size if isinstance(size, int) else SEQUENCE_LENGTH if axis else 1 for axis, size in enumerate(declared.shape)
    ]
    if dtype.kind == "f":
        return random.standard_normal(shape).astype(dtype)
    positions = np.broadcast_to(np.arange(shape[-1]) / shape[-1], shape) if shape else np.zeros(())
    if "mask" in declared.name or dtype.kind == "b":
        return (positions < 0.75).astype(dtype)  # The last quarter is padding.
    if "type" in declared.name:
        return (positions >= 0.5).astype(dtype)
    return random.integers(0, min(1000, np.iinfo(dtype).max), shape).astype(dtype)


def relative_error(actual: np.ndarray, expected: np.ndarray) -> float:
    """The largest difference over the largest expected value; infinite if shapes or non-finite values differ."""
    if actual.shape != expected.shape:
        return math.inf
    finite = np.isfinite(expected)
    if not np.isfinite(actual[finite]).all() or not np.array_equal(actual[~finite], expected[~finite], equal_nan=True):
        return math.inf
    reference = expected[finite].astype(np.float64)
    difference = float(np.abs(actual[finite] - reference).max(initial=0))
    return difference / (float(np.abs(reference).max(initial=0)) or 1.0)


def outputs_agree(results: Path, reference: onnxruntime.InferenceSession, inputs: dict[str, np.ndarray]) -> bool:
    agree = True
    with np.load(results) as actual:
        for output, expected in zip(reference.get_outputs(), reference.run(None, inputs), strict=True):
            error = relative_error(actual[output.name], expected) if output.name in actual else math.inf
            note = "" if np.isfinite(expected).all() else " (the reference is not finite)"
            print(f"  {output.name:<24} error {error:.1e}  {'ok' if error <= TOLERANCE else 'DIFFERENT'}{note}")
            agree &= error <= TOLERANCE
    return agree


def heavy_layers_ran_on(backend: str, report: Any) -> bool:
    heavy = [layer for layer in report["layers"] if layer["op"] in HEAVY_OPERATORS]
    strays = [layer for layer in heavy if layer["ran_on"] != backend]
    print(f"  {len(heavy) - len(strays)} of {len(heavy)} heavy layers ran on {backend} ({report['device']})")
    for layer in strays:
        print(f"    {layer['name']} ({layer['op']}) ran on {layer['ran_on']}")
    return not strays


def reference_median_ms(reference: onnxruntime.InferenceSession, inputs: dict[str, np.ndarray], runs: int) -> float:
    reference.run(None, inputs)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        reference.run(None, inputs)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def print_times(engine: Engine, model: Path, feed: Path, runs: int) -> None:
    """The sides take turns, so that whatever else the machine is doing slows them alike."""
    times: dict[str, list[float]] = {"reference": [], "forward": [], "inspect": []}
    for _ in range(ROUNDS):
        # The reference ends before our turn, because its idle threads spin.
        times["reference"].append(reference_median_ms(open_reference(model, engine.threads), dict(np.load(feed)), runs))
        for mode in ("forward", "inspect"):
            times[mode].append(
                engine.call("bench", model, "--input", feed, "--mode", mode, "--runs", str(runs))["median_ms"]
            )
    peer = min(times.pop("reference"))
    method = f"best of {ROUNDS} medians of {runs} runs, threads: {engine.threads}"
    print(f"  {'ONNX Runtime, CPU':<24} {peer:9.3f} ms  ({method})")
    for mode, medians in times.items():
        print(f"  {'Tensorscope, ' + mode:<24} {min(medians):9.3f} ms  {min(medians) / peer:.2f}×")


def compare(engine: Engine, model: Path, bench_runs: int) -> bool:
    reference = open_reference(model, engine.threads)
    random = np.random.default_rng(0)
    inputs = {declared.name: seeded_input(declared, random) for declared in reference.get_inputs()}
    with tempfile.TemporaryDirectory() as folder:
        feed, results = Path(folder, "inputs.npz"), Path(folder, "outputs.npz")
        np.savez(feed, **inputs)
        report = engine.call("run", model, "--input", feed, "--out", results)
        agree = outputs_agree(results, reference, inputs)
        placed = heavy_layers_ran_on(engine.backend.partition(":")[0], report)
        del reference
        if bench_runs:
            print_times(engine, model, feed, bench_runs)
    return agree and placed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", metavar="CLI", help="the tensorscope-cli program")
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--backend", default="cpu", help="cpu (default) or vulkan[:N]")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both sides")
    parser.add_argument("--bench", action="store_true", help="also time both sides")
    parser.add_argument("--runs", type=int, default=20, help="timed runs in each turn")
    arguments = parser.parse_intermixed_args()
    if arguments.backend.partition(":")[0] not in ("cpu", "vulkan"):
        parser.error("--backend must be cpu or vulkan[:N]")
    if min(arguments.threads, arguments.runs) < 1:
        parser.error("--threads and --runs must be at least 1")

    engine = Engine(arguments.cli, arguments.backend, arguments.threads)
    status = 0
    for model in arguments.models:
        print(model.name, flush=True)
        try:
            if not compare(engine, model, arguments.runs if arguments.bench else 0):
                status = max(status, 1)
        except CannotRunError as error:
            print(f"{model}: {error}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
