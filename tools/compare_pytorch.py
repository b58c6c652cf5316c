#!/usr/bin/env python3
"""Compares the gradients of tensorscope-cli with PyTorch's, and its attributions with Captum's.

A gradient agrees if it is within 1e-3 of its largest value, or within PyTorch's own float32 error against float64
where that is larger. Exits 1 if one does not, and 2 if a model could not be run.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

import gradient_subjects
from command_line import CannotRunError, Engine
from gradient_subjects import Subject

TOLERANCE = 1e-3


def input_arguments(given: Subject, folder: Path) -> list[str | Path]:
    np.savez(folder / "inputs.npz", **{name: x.numpy() for name, x in given.inputs.items()})
    return [given.file, "--input", folder / "inputs.npz"]


def gradients_agree(engine: Engine, given: Subject, folder: Path) -> bool:
    seed = torch.randn_like(gradient_subjects.first_output(given.network, *given.inputs.values()))
    np.save(folder / "seed.npy", seed.numpy())
    seeding = ["--seed", f"{given.output}={folder / 'seed.npy'}"]
    engine.call("grad", *input_arguments(given, folder), *seeding, "--out", folder / "ours.npz")
    ours = np.load(folder / "ours.npz")
    single = gradient_subjects.gradients(given, seed)
    double = gradient_subjects.gradients(given, seed, torch.float64)
    worst, coarse, wrong = 0.0, 0, 0
    for name, exact in double.items():
        largest = np.abs(exact).max()
        error = min(np.abs(ours[name] - reference).max() for reference in (single[name], exact))
        own_error = np.abs(single[name] - exact).max()
        if error <= TOLERANCE * largest:
            worst = max(worst, error / (largest or 1))
        elif error <= own_error:
            coarse += 1
        else:
            wrong += 1
            print(f"  {name}: off by {error:.1e} of {largest:.1e}; PyTorch's float32 by {own_error:.1e}")
    close = len(double) - coarse - wrong
    print(f"  {close} gradients within {worst:.1e}, {coarse} within PyTorch's own error, {wrong} beyond")
    return wrong == 0


def attributions_agree(engine: Engine, given: Subject, layer: torch.nn.Module, folder: Path) -> bool:
    index = int(given.network(given.inputs["image"]).argmax())
    arguments = [*input_arguments(given, folder), "--of", f"{given.output}[0,{index}]", "--out", folder / "ours.npy"]
    errors = []
    for method, wanted in gradient_subjects.attributions(given, index, layer).items():
        engine.call("explain", *arguments, "--method", method, "--samples", "50")
        errors.append(np.abs(np.load(folder / "ours.npy") - wanted).max() / np.abs(wanted).max())
        print(f"  {method}: error {errors[-1]:.1e}")
    report = engine.call("explain", *arguments, "--method", "integrated")
    print(f"  {report['samples']} points add up to {report['sum']:.4f}; the output changes by {report['change']:.4f}")
    return bool(max(errors) <= TOLERANCE and abs(report["sum"] / report["change"] - 1) <= 0.01)


def time_backward(engine: Engine, given: Subject, folder: Path) -> None:
    arguments = input_arguments(given, folder)
    rounds = [
        [engine.call("bench", *arguments, "--mode", mode, "--runs", "10")["median_ms"] for mode in ("forward", "backward")]
        for _ in range(3)
    ]
    forward, both = np.min(rounds, axis=0)
    print(f"  forward {forward:.2f} ms, with backward {both:.2f} ms: {both / forward:.1f}×")


def main() -> int:
    names = gradient_subjects.NAMES
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", metavar="CLI", help="the tensorscope-cli program")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(names)} (default: all)")
    parser.add_argument("--backend", default="cpu", help="cpu (default) or vulkan[:N]")
    parser.add_argument("--random", action="store_true", help="random weights for all; needs no network")
    parser.add_argument("--captum", action="store_true", help="also compare attributions")
    parser.add_argument("--bench", action="store_true", help="also time the backward pass against the forward one")
    parser.add_argument("--keep", type=Path, help="a folder to leave the exported models in")
    arguments = parser.parse_intermixed_args()
    engine = Engine(arguments.cli, arguments.backend, len(os.sched_getaffinity(0)))
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in arguments.names or names:
            print(name, flush=True)
            given = gradient_subjects.subject(name, arguments.keep or folder, not arguments.random)
            last_features = {"resnet18": "layer4", "fashion-cnn": "pool.relu"}.get(name)
            try:
                verdicts.append(gradients_agree(engine, given, folder))
                if arguments.captum and last_features:
                    verdicts.append(attributions_agree(engine, given, given.network.get_submodule(last_features), folder))
                if arguments.bench:
                    time_backward(engine, given, folder)
            except CannotRunError as error:
                parser.exit(2, f"{name}: {error}\n")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
