"""Asks `diff` about pretrained networks, as both of PyTorch's exporters and ONNX Runtime's optimiser write them.

Each must be `same` as its .pt2 and its dump, and a fault that is planted in a module before the export must be named.
Needs torch, timm, transformers, onnx, onnxscript and onnxruntime, and downloads the networks.
"""

import argparse
import json
import logging
import subprocess
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import timm
import torch
import transformers

Inputs = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    load: Callable[[], Any]
    inputs: Callable[[], Inputs]
    module: str
    plant: Callable[[Any], object]


def giving_logits(network: Any, **settings: Any) -> Any:
    """It keeps its modules' names, which a wrapper would lengthen."""
    forward = network.forward

    def of_tokens(input_ids: Any, attention_mask: Any) -> Any:
        return forward(input_ids=input_ids, attention_mask=attention_mask, **settings).logits

    is_seeing = network.main_input_name == "pixel_values"
    network.forward = (lambda x: forward(pixel_values=x).logits) if is_seeing else of_tokens
    return network


def picture() -> Inputs:
    return {"x": torch.nn.functional.interpolate(torch.randn(1, 3, 28, 28), 224, mode="bilinear")}


def tokens() -> Inputs:
    return {"input_ids": torch.randint(1000, 20000, (1, 16)), "attention_mask": torch.ones(1, 16, dtype=torch.long)}


def use_tanh(module: Any) -> None:
    module.forward = partial(torch.nn.functional.gelu, approximate="tanh")


def swap_axes(module: Any) -> None:
    module.weight.data = module.weight.data.transpose(-1, -2).contiguous()


def pretrained(kind: Any, name: str, **settings: Any) -> Callable[[], Any]:
    return lambda: giving_logits(kind.from_pretrained(name, dtype=torch.float32), **settings)


SUBJECTS = {
    "resnet18": Subject(
        lambda: timm.create_model("resnet18.a1_in1k", pretrained=True), picture, "layer3.0.conv2", swap_axes
    ),
    "vit": Subject(
        pretrained(transformers.AutoModelForImageClassification, "google/vit-base-patch16-224"),
        picture,
        "GELUActivation 7",
        use_tanh,
    ),
    "distilbert": Subject(
        pretrained(
            transformers.AutoModelForSequenceClassification,
            "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        ),
        tokens,
        "distilbert.transformer.layer.3.attention.v_lin",
        swap_axes,
    ),
    "smollm2": Subject(
        pretrained(transformers.AutoModelForCausalLM, "HuggingFaceTB/SmolLM2-135M-Instruct", use_cache=False),
        tokens,
        "model.layers.2.input_layernorm",
        lambda module: setattr(module, "variance_epsilon", 1e-2),
    ),
}


def path_of(network: Any, module: str) -> str:
    """A module's path, or its class and which of that class it is."""
    kind, _, position = module.partition(" ")
    return (
        str([name for name, each in network.named_modules() if type(each).__name__ == kind][int(position)])
        if position
        else module
    )


def write_dump(network: Any, inputs: Inputs, file: Path) -> None:
    arrays, calls = {name: x.numpy() for name, x in inputs.items()}, Counter[str]()

    def keep(name: str, _module: Any, _given: Any, result: Any) -> None:
        if isinstance(result, torch.Tensor):
            arrays[f"{name}_{calls[name]}" if calls[name] else name] = result.detach().numpy().copy()
            calls[name] += 1

    hooks = [module.register_forward_hook(partial(keep, name or "output")) for name, module in network.named_modules()]
    network(*inputs.values())
    for hook in hooks:
        hook.remove()
    np.savez(file, **arrays)


def export(network: Any, inputs: Inputs, file: Path, dynamo: bool) -> None:
    names = {"input_names": list(inputs), "output_names": ["output"]}
    torch.onnx.export(network, tuple(inputs.values()), file, dynamo=dynamo, verbose=False, external_data=False, **names)


def make_files(subject: Subject, folder: Path) -> None:
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    network, inputs = subject.load().eval(), subject.inputs()
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "inputs.npz", **inputs)
    write_dump(network, inputs, folder / "dump.npz")
    torch.export.save(torch.export.export(network, tuple(inputs.values())), folder / "model.pt2")
    export(network, inputs, folder / "script.onnx", dynamo=False)
    export(network, inputs, folder / "dynamo.onnx", dynamo=True)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / "optimised.onnx")
    onnxruntime.InferenceSession(folder / "script.onnx", options, providers=["CPUExecutionProvider"])
    module = path_of(network, subject.module)
    subject.plant(network.get_submodule(module))
    export(network, inputs, folder / "faulty.onnx", dynamo=False)
    (folder / "module.txt").write_text(module)


def is_right(cli: str, backend: str, model: Path, reference: Path) -> bool:
    start = time.perf_counter()
    command = [
        cli,
        "diff",
        model,
        "--against",
        reference,
        "--input",
        model.with_name("inputs.npz"),
        "--backend",
        backend,
    ]
    report = json.loads(subprocess.run([*map(str, command), "--json"], capture_output=True, check=False).stdout)
    right = bool(report["outcome"] == "same")
    if model.stem == "faulty":
        scopes = iter((report["first_difference"] or "").replace(".", "/").split("/"))
        right = all(part in scopes for part in model.with_name("module.txt").read_text().split("."))
    words = f"{model.parent.name}, {model.name} against {reference.name}, {time.perf_counter() - start:.1f} s"
    print(f"{'right' if right else 'WRONG'}: {words}: {report['verdict']}", flush=True)
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("folder", type=Path, help="where the files are made, once")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--only", nargs="+", choices=SUBJECTS, default=list(SUBJECTS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    results = []
    for name in arguments.only:
        folder = arguments.folder / name
        if not (folder / "module.txt").exists():
            make_files(SUBJECTS[name], folder)
        for model in ("script", "dynamo", "optimised", "faulty"):
            for reference in ("model.pt2", "dump.npz"):
                results.append(is_right(arguments.cli, arguments.backend, folder / f"{model}.onnx", folder / reference))
    print(f"{sum(results)} of {len(results)} verdicts are right")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
