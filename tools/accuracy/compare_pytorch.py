"""Compares the gradients of tensorscope-cli with PyTorch's, and its attributions with Captum's.

Each model is compared twice. First PyTorch runs by itself, and gradients are counted that lie within 1e-3 of their
largest value, or within PyTorch's own float32 error against float64. Then PyTorch runs in float64 and takes
Tensorscope's choice at every ReLU and max pool, which takes out the luck of rounding: now each gradient must be within
1e-3, unless it is exactly zero and so has no scale. Exits 1 if one is not, and 2 if a model could not be run.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from tools.command_line import CannotRunError, Engine
from tools.models import gradient_subjects
from tools.models.gradient_subjects import Subject

TOLERANCE = 1e-3
# The same place as a module and as a layer.
GRAD_CAM_LAYERS = {
    "resnet18": ("layer4", "/layer4/layer4.1/act2/Relu"),
    "fashion-cnn": ("block.relu", "/block/relu/Relu"),
}


def distance(a: np.ndarray, b: np.ndarray | float) -> float:
    return float(np.abs(a - b).max())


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
    errors = {name: min(distance(ours[name], single[name]), distance(ours[name], double[name])) for name in double}
    close = {name for name in double if errors[name] <= TOLERANCE * distance(double[name], 0)}
    coarse = {name for name in double if errors[name] <= distance(single[name], double[name])} - close
    print(f"  of {len(double)} gradients, {len(close)} are within 1e-3 and {len(coarse)} within PyTorch's own error")

    engine.call("run", *input_arguments(given, folder), "--keep", "all", "--out", folder / "tensors.npz")
    with gradient_subjects.deciding_as(given, np.load(folder / "tensors.npz")):
        exact = gradient_subjects.gradients(given, seed, torch.float64)
    # A key's bias has a gradient of zero, of which float64 leaves far less than float32.
    zeros = [name for name in exact if 0 < distance(exact[name], 0) < 1e-6 * distance(single[name], 0)]
    worst = max(distance(ours[name], g) / (distance(g, 0) or 1) for name, g in exact.items() if name not in zeros)
    print(f"  with the same choices, the greatest error is {worst:.1e}")
    if zeros:
        noise = [max(distance(side[name], 0) for name in zeros) for side in (ours, single)]
        print(f"  {len(zeros)} are exactly zero: rounding leaves up to {noise[0]:.1e}, and {noise[1]:.1e} in PyTorch")
    return worst <= TOLERANCE


def attributions_agree(engine: Engine, given: Subject, features: tuple[str, str], folder: Path) -> bool:
    index = int(given.network(given.inputs["image"]).argmax())
    arguments = [*input_arguments(given, folder), "--of", f"{given.output}[0,{index}]", "--out", folder / "ours.npy"]
    layer = given.network.get_submodule(features[0])
    agrees = True
    double = gradient_subjects.attributions(given, index, layer, torch.float64)
    for method, single in gradient_subjects.attributions(given, index, layer).items():
        options = ["--layer", features[1]] if method == "gradcam" else ["--samples", "50"]
        engine.call("explain", *arguments, "--method", method, *options)
        largest = distance(single, 0) or 1
        error = min(distance(np.load(folder / "ours.npy"), wanted) for wanted in (single, double[method])) / largest
        own_error = distance(single, double[method]) / largest
        print(f"  {method}: error {error:.1e}; Captum's float32 against float64 {own_error:.1e}")
        agrees = agrees and error <= max(TOLERANCE, own_error)
    report = engine.call("explain", *arguments, "--method", "integrated")
    print(f"  {report['samples']} points add up to {report['sum']:.4f}; the output changes by {report['change']:.4f}")
    return bool(agrees and abs(report["sum"] / report["change"] - 1) <= 0.01)


def time_backward(engine: Engine, given: Subject, folder: Path) -> None:
    arguments = input_arguments(given, folder)
    rounds = [
        [
            engine.call("bench", *arguments, "--mode", mode, "--runs", "10")["median_ms"]
            for mode in ("forward", "backward")
        ]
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
            last_features = GRAD_CAM_LAYERS.get(name)
            try:
                verdicts.append(gradients_agree(engine, given, folder))
                if arguments.captum and last_features:
                    verdicts.append(attributions_agree(engine, given, last_features, folder))
                if arguments.bench:
                    time_backward(engine, given, folder)
            except CannotRunError as error:
                parser.exit(2, f"{name}: {error}\n")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
