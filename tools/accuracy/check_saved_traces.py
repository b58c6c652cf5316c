"""Saves traces of scripts as ONNX, checks the files, and compares ONNX Runtime's outputs with the scripts'.

A file is run on other inputs than it was traced with, so a value that was frozen into it shows as a difference.
"""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tools.command_line import CannotRunError, Engine

ROOT = Path(__file__).resolve().parents[2]
REFUSAL = "an output depends on a gradient"

PROGRAM = """
const f = (%(letters)s) => %(code)s;
const traced = [%(inputs)s].map(x => x.requiresGrad());
const named = list => Object.fromEntries(list.map((x, i) => ["abcdefgh"[i], x]));
const output = f(...traced);
save("whole.onnx", output);
if (%(has_inputs)s) {
    save("trace.onnx", {output}, {inputs: named(traced)});
    const others = traced.map(x => x.mul(0.9).add(0.013).requiresGrad());
    save("run.npz", Object.assign(named(others), {output: f(...others)}));
} else {
    save("trace.onnx", {output}, {inputs: {}});
    save("run.npz", {output});
}
"""


@dataclass(frozen=True)
class Trace:
    """`inputs` are expressions for the a, b, c… of `code`. `kind` is the `trace` of record_script_cases.py."""

    name: str
    inputs: list[str]
    code: str
    kind: str = ""


def recorded_traces() -> list[Trace]:
    cases = json.loads((ROOT / "tests/data/script/cases.json").read_text())
    return [
        Trace(case["name"], [f"tensor({values})" for values in case["inputs"]], case["code"], case.get("trace", ""))
        for case in cases
    ]


def further_traces() -> list[Trace]:
    images = ['load("sample:fashion-images.npy").slice(":2").div(255)']
    cnn, vae, transformer = (f'loadModel("sample:fashion-{name}.onnx")' for name in ["cnn", "vae", "transformer"])
    cube = 'withGradient("cube", x => x.mul(x).mul(x), (dy, y, x) => dy.mul(x.square()).mul(3))'
    network = "new Sequential(new Conv2d(1, 2, 3, 2), new BatchNorm(2), new ReLU(), new Flatten(), new Linear(338, 3))"
    return [
        Trace("a model alone", images, f"{cnn}.forward(a)"),
        Trace("a model among operations", images, f"{cnn}.forward(a.sqrt()).softmax().mean(0)"),
        Trace("a model with reductions", images, f"{transformer}.forward(a).gelu().max(1)"),
        Trace("an inner activation", images, f'{cnn}.run(a).get("pool.flatten").norm([1])'),
        Trace("a fed inner tensor", ["randn([2, 8])"], f'{vae}.run({{mean: a}}).get("reconstruction")'),
        Trace("two models", images, f"{cnn}.forward({vae}.forward(a).reconstruction)"),
        Trace("a model called twice", images, f"(m => m.forward(a).sub(m.forward(a.square())))({cnn})"),
        Trace("layers with their own weights", images, f"(seed(1), {network}.eval().forward(a))"),
        Trace("a rule used twice", ["randn([2, 3])"], f"(g => g(g(a).tanh()))({cube})"),
        Trace("a rule around a model", images, f'withGradient("f", x => {cnn}.forward(x), (dy, y, x) => x)(a)'),
        Trace("detach", ["randn([3])", "randn([3])"], "a.exp().detach().mul(b).detach()"),
    ]


def check(trace: Trace, engine: Engine, folder: Path) -> None:
    """Raises whatever is wrong."""
    program = PROGRAM % {
        "letters": ", ".join("abcdefgh"[: len(trace.inputs)]),
        "code": f"({trace.code})",
        "inputs": ", ".join(trace.inputs),
        "has_inputs": json.dumps(trace.kind != "cut" and bool(trace.inputs)),
    }
    (folder / "trace.js").write_text(program)
    try:
        engine.call("script", folder / "trace.js")
    except CannotRunError as error:
        if trace.kind == "gradient" and REFUSAL in str(error):
            return
        raise
    if trace.kind == "gradient":
        raise ValueError("it holds a gradient, and was not refused")
    for name in ["whole.onnx", "trace.onnx"]:
        onnx.checker.check_model(folder / name, full_check=True)
    with np.load(folder / "run.npz") as arrays:
        feeds = dict(arrays)
    wanted = feeds.pop("output")
    session = onnxruntime.InferenceSession(folder / "trace.onnx", providers=["CPUExecutionProvider"])
    (found,) = session.run(["output"], feeds)
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-5, equal_nan=False, strict=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", metavar="CLI", help="tensorscope-cli")
    parser.add_argument("--backend", default="cpu")
    arguments = parser.parse_args()
    engine = Engine(arguments.program, arguments.backend, threads=1)
    onnxruntime.set_default_logger_severity(4)

    traces = recorded_traces() + further_traces()
    passed = []
    for trace in traces:
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(trace, engine, Path(folder))
                passed.append(trace)
            except Exception as error:  # ONNX Runtime's errors have no common base
                print(f"{trace.name}: {' '.join(str(error).split())[:400]}")
    refused = sum(trace.kind == "gradient" for trace in passed)
    print(f"{len(passed)} of {len(traces)} traces pass; {refused} of those hold a gradient, and are rightly refused")
    return 0 if len(passed) == len(traces) else 1


if __name__ == "__main__":
    sys.exit(main())
