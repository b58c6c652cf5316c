"""Runs many samples as one model, and says where the engine's results and gradients part from PyTorch's."""

import torch

import tensorscope
from tensorscope import capture, programs
from tests.python.support import RefusedError, saved_by

BATCH = 100


def operators_of(sample):
    """Those that a capture of it has, which are not all in the vocabulary if it will be refused."""
    recorder = capture.capture(lambda x: sample(x), ([x.detach() for x in sample.tensors()],), {}, None).recorder
    return {node["target"] for node in recorder.graph.nodes}


def is_in_vocabulary(target):
    space, name = target.split(".")[2:4]
    return (
        space in ("aten", "tensorscope") and (name if name.endswith("__") else name.rstrip("_")) in programs.operators()
    )


def difference(got, wanted, tolerance, rounding):
    if got.dtype != wanted.dtype or got.shape != wanted.shape:
        return f"is {got.dtype} {tuple(got.shape)}, not {wanted.dtype} {tuple(wanted.shape)}"
    finite = wanted[wanted.isfinite()].double().abs()
    margin = (
        tolerance * (float(finite.max()) if finite.numel() else 0) + 4 * rounding + 1e-6
        if wanted.is_floating_point()
        else 0
    )
    wrong = ~torch.isclose(got.double(), wanted.double(), 0, margin, equal_nan=True)
    return f"has {got[wrong][0].item()} for {wanted[wrong][0].item()}" if wrong.any() else None


def record(samples):
    def model(x):
        return {f"y_{i}_{j}": y for i, sample in enumerate(samples) for j, y in enumerate(sample(x[i]))}

    def loss(outputs):
        return sum(
            (outputs[f"y_{i}_{j}"] * seed).sum() for i, each in enumerate(samples) for j, seed in each.seeds.items()
        )

    inputs = [[x.contiguous() for x in sample.tensors()] for sample in samples]
    tensorscope.record("samples.tsrun", model, (inputs,), loss=loss if any(each.seeds for each in samples) else None)


def faults_in_batch(samples, backends, tolerance, ran):
    record(samples)
    for backend in backends:
        outputs, report = saved_by("run", "samples.tsrun", "--backend", backend)
        ran.update(layer["op"] for layer in report["layers"])
        gradients = saved_by("grad", "samples.tsrun", "--backend", backend)[0] if any(x.seeds for x in samples) else {}
        for i, sample in enumerate(samples):
            for (kind, j), wanted in sample.answers.items():
                got = outputs[f"y_{i}_{j}"] if kind == "output" else gradients[f"x_{i}_{j}"]
                if fault := difference(got, wanted, tolerance, sample.rounding.get((kind, j), 0)):
                    yield f"{sample.name}, on {backend}: {kind} {j} {fault}"
                    break


def faults_in(samples, backends, ran, tolerance=2e-4):
    """A refusal is a fault that begins with "refused". It adds the operators that ran to that set."""
    if len(samples) <= BATCH:
        try:
            return list(faults_in_batch(samples, backends, tolerance, ran))
        except RefusedError as error:
            if len(samples) == 1:
                return [f"refused {samples[0].name}: {str(error).strip()}"]
    half = len(samples) // 2
    return faults_in(samples[:half], backends, ran, tolerance) + faults_in(samples[half:], backends, ran, tolerance)
